"""Plays a query's episodes across the gallery, and ranks the candidates by how they ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.jobs import Job, Progress
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ERASED, FRAMES, GALLERY
from rlgui.protocol.reid.steps import Steps
from rlgui.reid.agent import Agent
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.context import Context, context_of
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.lineup import MOST_MEMBERS, Crowd, Lineup
from rlgui.reid.player import Player
from rlgui.reid.ranking import Ranking

# In a large gallery, a tracklet that is like no query is known by this many frames alone.
_GLIMPSE = 2
_LEADERS = 3  # a query's best candidates, whose own rivals join its lineup


@dataclass
class _Sight:
    """It holds the crowd as it was first seen, and each tracklet's place in that."""

    crowd: Crowd
    numbers: Ints
    places: Ints
    constraints: Constraints
    table: Floats | None = None  # the context of every query and candidate, where they are few


@dataclass(frozen=True)
class TrackletMatcher:
    bank: FramePoints
    whitening: Floats
    agent: Agent
    verdicts: Mapping[tuple[int, int], bool] = field(default_factory=dict)
    # A query that is in the gallery too, as in MARS's protocol, must not be its own rival.
    originals: Mapping[int, int] = field(default_factory=dict)  # of the gallery's copies
    _sights: dict[int, _Sight] = field(default_factory=dict, init=False)

    def rank(self, query: int, effort: float, strictness: float = 0.0) -> Job[Ranking]:
        gallery = np.flatnonzero(self.bank.cameras == GALLERY)
        steps = self.bank.lengths.max() if self.agent.settings.all_frames else 1
        episodes = yield from self.play(query, gallery, steps, effort, strictness)
        order = np.argsort([-each["score"][-1] for each in episodes], kind="stable")
        return Ranking(query, gallery[order], [episodes[at] for at in order])

    def play(
        self, query: int, candidates: Ints, at_least: int, effort: float, strictness: float = 0.0
    ) -> Job[list[Steps]]:
        context = None
        if self.agent.settings.profile == Profile.DEFAULT:
            context = yield from self.context(query, candidates)
        player = Player(self.bank, self.whitening, self.agent, effort, strictness)
        return (
            yield from player.play(query, candidates, context, np.full_like(candidates, at_least))
        )

    def context(self, query: int, candidates: Ints) -> Job[Context]:
        sight = yield from self._sight()
        place, crowd = int(sight.places[query]), sight.crowd
        gallery = np.unique(sight.places[self.bank.cameras == GALLERY])
        if len(crowd.points) <= MOST_MEMBERS:
            rows = self._table(sight, gallery)[place]
        else:
            crowd, members = yield from self._lineup_for(sight, place, gallery)
            gallery = np.intersect1d(gallery, members)
            first, second = np.searchsorted(members, np.broadcast_arrays(place, gallery))
            rows = context_of(Lineup(crowd, members, sight.constraints), first, second).rows
        alike = np.where(
            gallery == place, np.nan, crowd.directions[gallery] @ crowd.directions[place]
        )
        wanted = sight.places[candidates]
        at = np.searchsorted(gallery, wanted).clip(max=len(gallery) - 1)
        # One who is not in the lineup stands like its last, and the query's copy like its best.
        at[gallery[at] != wanted] = np.nan_to_num(alike, nan=np.inf).argmin()
        at[wanted == place] = np.nan_to_num(alike, nan=-np.inf).argmax()
        return Context(crowd, rows[at])

    def places(self, tracklets: Ints) -> Job[Ints]:
        """Returns where they are in the crowd of a context."""
        return (yield from self._sight()).places[tracklets]

    def _sight(self) -> Job[_Sight]:
        bank, count = self.bank, len(self.bank.cameras)
        if count not in self._sights:
            copies = list(self.originals)
            numbers = np.setdiff1d(np.flatnonzero(bank.cameras != ERASED), copies)
            places = np.searchsorted(numbers, [self.originals.get(at, at) for at in range(count)])
            cameras = bank.cameras[numbers]
            few = len(numbers) <= MOST_MEMBERS
            means = yield from bank.means(numbers, FRAMES if few else _GLIMPSE)
            crowd = Crowd.of(means, bank.lengths[numbers], cameras, bank.space, self.whitening)
            said = self.verdicts.items()
            given = (Constraint.on_pair(places[q], places[g], same) for (q, g), same in said)
            sight = _Sight(crowd, numbers, places, Constraints(len(numbers), given))
            sight.crowd = yield from self._read_fully(sight, crowd.sample)
            self._sights.clear()
            self._sights[count] = sight
        return self._sights[count]

    def _table(self, sight: _Sight, gallery: Ints) -> Floats:
        if sight.table is None:
            everyone = np.arange(len(sight.numbers))
            first, second = everyone.repeat(len(gallery)), np.tile(gallery, len(everyone))
            rows = context_of(Lineup(sight.crowd, everyone, sight.constraints), first, second).rows
            sight.table = rows.reshape(len(everyone), len(gallery), -1)
        return sight.table

    def _lineup_for(self, sight: _Sight, place: int, gallery: Ints) -> Job[tuple[Crowd, Ints]]:
        """A glimpse picks the query's lookalikes, and their whole means pick the leaders."""
        near = np.array([place])
        for _ in range(2):
            crowd = yield from self._read_fully(sight, near)
            alike = crowd.directions[gallery] @ crowd.directions[place]
            leaders = gallery[np.argsort(-alike, kind="stable")[:_LEADERS]]
            near = np.union1d(near, np.r_[leaders, crowd.around(np.array([place]))])
        members = np.union1d(near, crowd.around(np.r_[place, leaders]))
        yield Progress("Matching")
        return (yield from self._read_fully(sight, members)), members

    def _read_fully(self, sight: _Sight, places: Sequence[int] | Ints) -> Job[Crowd]:
        points = sight.crowd.points.copy()
        points[places] = (
            yield from self.bank.means(sight.numbers[places], FRAMES)
        ) @ self.whitening
        return replace(sight.crowd, points=points)
