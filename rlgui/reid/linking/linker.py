"""Links a site's tracklets by the agent's log odds, under what operators have settled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.settings import FRAMES
from rlgui.reid.constraints import Constraints
from rlgui.reid.context import Context, context_of
from rlgui.reid.default_agent import DefaultAgent
from rlgui.reid.lineup import FOCUS_AT_ONCE, MOST_MEMBERS, Crowd, Lineup
from rlgui.reid.linking.grouping import Graph, group
from rlgui.reid.linking.questions import doubts

FREE = -1  # in place of the group of a tracklet that is to be linked
SHORTLIST = 3
_COMPARED = 40  # others for each tracklet, at a large site
_LEAST_CHANCES = 0.2, 0.5
_CLEAR_FRAMES, _CELLS_AT_ONCE = 6, 4_000_000


class Question(NamedTuple):
    """Two sets of tracklets, each with its best pictures first. The first of each is shown."""

    first: Ints
    second: Ints
    worth: float  # the sightings that the answer is expected to put right


@dataclass(frozen=True)
class Linking:
    crowd: Crowd
    groups: Ints
    settled: Constraints
    graph: Graph  # of single tracklets
    # The likeliest others of each tracklet that was compared, with the agent's context for those.
    shortlists: dict[int, tuple[Ints, Floats]] = field(repr=False)

    @cached_property
    def merit(self) -> Floats:
        """Returns how well each stands for its group: by being surely in it, and by its length."""
        cells = self.graph.chances.tocoo()
        inner = self.groups[cells.row] == self.groups[cells.col]
        ties = np.bincount(cells.row[inner], cells.data[inner], len(self.groups))
        return np.asarray(
            (1 + ties) * self._clarity * self.crowd.lengths.clip(max=4 * FRAMES) ** 0.1
        )

    def sureness(self) -> dict[int, float]:
        """Returns for each that was compared the mean chance that it is its group's others."""
        sums = []
        for table in (self.graph.chances, self.graph.compared):
            cells = table.tocoo()
            inner = self.groups[cells.row] == self.groups[cells.col]
            sums.append(np.bincount(cells.row[inner], cells.data[inner], len(self.groups)))
        chances, counts = sums
        return {at: chances[at] / counts[at] if counts[at] else 1.0 for at in self.shortlists}

    def best_first(self, tracklets: Ints) -> Ints:
        return tracklets[np.argsort(-self.merit[tracklets], kind="stable")]

    def questions(self, most: int) -> list[Question]:
        """Returns the worthiest first. What the eye could hardly answer is worth less."""
        units, found = self.settled.units, []
        groups = np.zeros(units.max() + 1, np.intp)
        groups[units] = self.groups
        for doubt in doubts(self.graph.pooled(units), groups, most):
            first, second = (
                self.best_first(np.flatnonzero(np.isin(units, each))) for each in doubt[1:]
            )
            if self.is_open(first[0], second[0]):
                clarity = self._clarity[[first[0], second[0]]].min()
                found.append(Question(first, second, float(doubt.worth * clarity)))
        return sorted(found, key=lambda question: -question.worth)

    def is_open(self, first: int, second: int) -> bool:
        return self.settled.verdict(first, second) is None and not self.crowd.at_once(first, second)

    @cached_property
    def _clarity(self) -> Floats:
        return np.asarray((self.crowd.lengths / _CLEAR_FRAMES).clip(max=1))


class Linker:
    def __init__(
        self, crowd: Crowd, agent: DefaultAgent, settled: Constraints, strictness: float = 0.0
    ) -> None:
        self.crowd, self.agent, self.settled = crowd, agent, settled
        self._strictness, self._count = strictness, len(crowd.points)

    def link(
        self, earlier: Ints | None = None, also: Sequence[int] = (), people: Bools | None = None
    ) -> Job[Linking]:
        """Links the tracklets that are `FREE` in the `earlier` groups. The others stay together.

        Those and `also` are compared with their lookalikes. What is not `people` joins nobody.
        """
        earlier = np.full(self._count, FREE) if earlier is None else earlier
        free = np.flatnonzero(earlier == FREE)
        graph, shortlists = yield from self._compare(np.union1d(free, also).astype(np.intp), people)
        start = self._start(earlier)
        fixed = np.bincount(start, earlier != FREE) > 0
        groups = yield from group(graph.pooled(start), _least_chance(graph), fixed)
        return Linking(self.crowd, groups[start], self.settled, graph, shortlists)

    def context(self, first: Ints, second: Ints) -> Context:
        """Returns what the agent knows of some pairs before it reads them."""
        rows, step = [], FOCUS_AT_ONCE // 2 if self._count > MOST_MEMBERS else len(first)
        for start in range(0, len(first), step):
            pairs = np.array([first[start : start + step], second[start : start + step]])
            members = self.crowd.around(np.unique(pairs))
            lineup = Lineup(self.crowd, members, self.settled)
            rows.append(context_of(lineup, *np.searchsorted(members, pairs)).rows)
        return Context(self.crowd, np.concatenate(rows))

    def _start(self, earlier: Ints) -> Ints:
        """Returns the sets that are together whatever the agent says."""
        units, kept = self.settled.units, np.flatnonzero(earlier != FREE)
        homes = self._count + np.unique(earlier[kept], return_inverse=True)[1]
        ties = coo_array((np.ones(len(kept)), (units[kept], homes)), (2 * self._count,) * 2)
        return np.unique(connected_components(ties, False)[1][units], return_inverse=True)[1]

    def _compare(
        self, focus: Ints, people: Bools | None
    ) -> Job[tuple[Graph, dict[int, tuple[Ints, Floats]]]]:
        whole = self._count <= MOST_MEMBERS
        blocks: list[Ints] = (
            [np.arange(self._count)]
            if whole
            else np.split(focus, range(FOCUS_AT_ONCE, len(focus), FOCUS_AT_ONCE))
        )
        edges: list[tuple[Ints, Ints, Floats]] = [(focus[:0], focus[:0], np.zeros(0))]
        shortlists = {}
        for done, block in enumerate(blocks if self._count > 1 and len(blocks[0]) else []):
            yield Progress("Comparing tracklets", done / len(blocks))
            others, chances, rows = self._compare_block(block, self._count if whole else _COMPARED)
            best = np.argsort(-chances, 1, kind="stable")[:, :SHORTLIST]
            for at, tracklet in enumerate(block.tolist()):
                shortlists[tracklet] = others[at, best[at]], rows[at, best[at]]
            edges.append((block.repeat(others.shape[1]), others.ravel(), chances.ravel()))
        first, second, chances = map(np.concatenate, zip(*edges, strict=True))
        if people is not None:
            chances = chances * people[first] * people[second]
        compared, summed = (self._symmetric(first, second, each) for each in (1.0, chances))
        means = csr_array(summed.multiply(compared.power(-1)))
        return Graph(means, compared.sign(), self._barred(blocks), np.ones(self._count)), shortlists

    def _compare_block(self, block: Ints, most: int) -> tuple[Ints, Floats, Floats]:
        """Returns for each the others most like it, the chance of each, and the agent's context."""
        crowd, members = self.crowd, self.crowd.around(block)
        lineup, places = Lineup(crowd, members, self.settled), np.searchsorted(members, block)
        alike = crowd.directions[block] @ crowd.directions[members].T
        alike[np.arange(len(block)), places] = -np.inf
        second = np.argsort(-alike, 1, kind="stable")[:, : min(most, len(members) - 1)]
        first = np.broadcast_to(places[:, None], second.shape)
        context = context_of(lineup, first.ravel(), second.ravel())
        states = self.agent.final_states(context, members[first].ravel(), members[second].ravel())
        table: Floats = np.zeros((len(members),) * 2)
        table[first, second] = expit(self.agent.log_odds(states) - self._strictness).reshape(
            first.shape
        )
        table = _through_answers(np.maximum(table, table.T), self.settled.units[members])
        table[lineup.settled[1] | crowd.at_once(members[:, None], members)] = 0
        return members[second], table[first, second], context.rows.reshape(*second.shape, -1)

    def _barred(self, blocks: list[Ints]) -> csr_array:
        units, apart = self.settled.units, self.settled.apart
        pairs = [np.unique(units, return_index=True)[1][apart]]
        focus = np.concatenate(blocks)
        for video in np.unique(self.crowd.videos[focus]).tolist():
            if video >= 0:
                everyone = np.flatnonzero(self.crowd.videos == video)
                theirs = focus[self.crowd.videos[focus] == video]
                for some in np.array_split(
                    theirs, len(theirs) * len(everyone) // _CELLS_AT_ONCE + 1
                ):
                    rows, columns = np.nonzero(self.crowd.at_once(some[:, None], everyone))
                    pairs.append(np.column_stack([some[rows], everyone[columns]]))
        first, second = np.concatenate(pairs).T
        return self._symmetric(first, second, 1.0)

    def _symmetric(self, first: Ints, second: Ints, values: Floats | float) -> csr_array:
        cells = np.broadcast_to(values, len(first)), (first, second)
        one_way = coo_array(cells, (self._count, self._count)).tocsr()
        return csr_array(one_way + one_way.T)


def _through_answers(chances: Floats, units: Ints) -> Floats:
    """A Yes on two tracklets joins whoever is likely the one to whoever is likely the other."""
    for unit in np.flatnonzero(np.bincount(units) > 1):
        towards = np.where(units == unit, 1, chances[:, units == unit].max(1))
        chances = np.maximum(chances, towards[:, None] * towards)
    return chances


def _least_chance(graph: Graph) -> float:
    """Returns the chance above which joining raises the expected F1, which is half of that F1."""
    chances = np.sort(graph.chances.data)[::-1]
    expected = 2 * chances.cumsum() / (np.arange(len(chances)) + 1 + chances.sum())
    return float(np.clip(expected.max(initial=0) / 2, *_LEAST_CHANCES))
