"""A session that links the sightings of any number of cameras, and asks about the doubtful ones."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Self

import numpy as np
import torch

from rlgui.arrays import Ints
from rlgui.engine.cameras.adding import add_batches
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.ingest import Intake
from rlgui.engine.cameras.metric import SiteMetric
from rlgui.engine.cameras.numbering import identities_of, kept_apart
from rlgui.engine.cameras.session import AnswerableSession
from rlgui.engine.tasks import Turns
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, aside
from rlgui.protocol.records import Answer, SessionRecord
from rlgui.protocol.reid.records import EpisodeRecord, Reason
from rlgui.protocol.reid.settings import ERASED, ReidSettings
from rlgui.protocol.reid.steps import Action, Steps
from rlgui.protocol.requests.identities import SITE
from rlgui.reid.linking.affinity import seen_at_once, tie
from rlgui.reid.linking.constraints import Constraint
from rlgui.reid.linking.linker import Linker, Linking
from rlgui.reid.ranking import Ranking
from rlgui.store.reid.constraints import read_links
from rlgui.store.site.journal import SiteJournal
from rlgui.store.site.reading import SiteLog
from rlgui.store.workspace import Workspace

# Each answer changes which question is the best, so only a few are open at a time.
OPEN_PROMPTS = 3
_SHORTLIST, _TURNED_DOWN = 3, 0.8
_LEAST_WORTH = 1e-3
_LOGGED_AT_ONCE = 500


class SiteSession(AnswerableSession):
    """The log knows a sighting by its number, and the models by its place among those in use."""

    _journal: SiteJournal

    def __init__(
        self, workspace: Workspace, record: SessionRecord, features: Features, device: torch.device
    ) -> None:
        super().__init__(workspace, record, features, device)
        self.site, self._journal = SiteLog(workspace, record.id), SiteJournal(workspace, record.id)
        self.asked, self.outdated = self.log.prompt_count(), True
        self.metric: SiteMetric | None = None
        self._linker: Linker | None = None
        self._linking: Linking | None = None
        self._places: dict[int, int] = {}
        self._keys: dict[str, int] = {}  # places
        self._hidden: set[int] = set()  # sightings that are replaced, or are no people
        self._open = [at for at, query in self.queries.items() if query.waiting]
        self._turns = Turns()

    @classmethod
    def start(
        cls,
        workspace: Workspace,
        simulated: bool,
        settings: ReidSettings,
        features: Features,
        device: torch.device,
    ) -> Self:
        encoder, journal = (features.name, features.identity), SiteJournal(workspace)
        source = {SITE: True, "total": 0, "encoder": list(encoder), "model": None, "warnings": []}
        record = journal.start("Cameras", simulated, asdict(settings), source | {"watched": []})
        journal.commit()
        features.tracklets = []
        return cls(workspace, record, features, device)

    @property
    def journal(self) -> SiteJournal:
        return self._journal

    @property
    def waiting(self) -> list[int]:
        """Not those that other answers have settled meanwhile."""
        still = (self.queries[at].best for at in self._open if self.queries[at].waiting)
        return [best.query for best in still if self._worth_asking(best.query, best.gallery)]

    def add(self, intake: Intake) -> Job[list[list[int]]]:
        def job() -> Job[list[list[int]]]:
            yield Progress("Adding the footage")
            numbers = add_batches(intake.batches, self.features, self.site, self._journal)
            self.cameras, self.metric, self._linker = self.log.cameras(), None, None
            names = list(dict.fromkeys(each.camera for each in self.site.footage()))
            source = {"total": int((self.cameras != ERASED).sum()), "warnings": intake.warnings}
            title = self.record.title if self.record.source["total"] else ", ".join(names)[:200]
            self.record = replace(self.record, title=title, source=self.record.source | source)
            self._journal.revise(self.record)
            self._journal.commit()
            self.outdated = True
            return numbers

        return self._turns.alone(self, job())

    def link(self) -> Job[None]:
        """Brings the logged identities up to date with the footage, the answers and the edits."""
        return self._turns.alone(self, self._link())

    def ask(self, most: int = OPEN_PROMPTS) -> Job[None]:
        """The gate. It opens prompts until so many wait, as far as the budget goes."""
        return self._turns.alone(self, self._open_prompts(most))

    def answer(
        self, episode: EpisodeRecord, answer: Answer, operator: str, shown: Iterable[int] = ()
    ) -> None:
        super().answer(episode, answer, operator, shown)
        self.outdated = True

    def move_to(self, device: torch.device) -> None:
        super().move_to(device)
        self.outdated = True

    def centrality(self, number: int) -> float:
        place = self._places.get(number)
        return 0 if self._linking is None or place is None else self._linking.centrality[place]

    def _ask(self) -> None:
        self._journal.commit()
        self.outdated = True

    def _commit(self, changed: list[int]) -> None:
        super()._commit(changed)
        self._open = [
            at for at in dict.fromkeys([*self._open, *changed]) if self.queries[at].waiting
        ]

    def _link(self) -> Job[None]:
        if not self.outdated:
            return
        self.outdated = False
        try:
            played = yield from self._prepare()
            if not (self.metric and self._linker):
                return
            numbers, dismissed, linker = self.metric.numbers, self.site.dismissed(), self._linker
            anchors = {
                self._places[r.anchor]: r for r in self.site.anchors() if r.anchor in self._places
            }
            constraints = [*kept_apart(anchors), *self._constraints()]
            people = ~np.isin(numbers, list(dismissed))
            linking = yield from aside(linker.link(constraints, self.strictness, people))
        except BaseException:
            self.outdated, self._linker = True, None
            raise
        stored = self.site.rows("identity_id", "replaced")
        found = identities_of(
            linking.groups,
            linking.centrality,
            anchors,
            lambda at: self._journal.identity(int(numbers[at])),
        )
        now = dict(zip(numbers.tolist(), found.tolist(), strict=True))
        # One that was replaced keeps its last identity, by which an erasure finds it.
        self._journal.change(
            {at: {"identity_id": i} for at, i in now.items() if i != stored[at][0]}
        )
        self._journal.commit()
        self._linking, self._hidden = (
            linking,
            dismissed | {at for at, row in enumerate(stored) if row.replaced},
        )
        yield from self._log_rankings(played, linking.groups)

    def _prepare(self) -> Job[dict[int, dict[int, Steps]]]:
        """Ties the sightings, if footage was added. Returns the new episodes, by their places."""
        if self._linker or not len(numbers := self._in_use()):
            return {}
        logs = self.log, self.site
        metric = yield from SiteMetric.open(
            self.features, numbers, self.cameras[numbers], logs, self._journal
        )
        self.metric, self._linking = metric, None
        self._places = {number: at for at, number in enumerate(numbers.tolist())}
        self._keys = {
            self.features.tracklets[number].key: at for number, at in self._places.items()
        }
        rows = np.array(self.site.rows("footage_id", "start", "end", "replaced"), float)[numbers]
        videos = np.where(np.isnan(rows[:, 1]) | (rows[:, 3] == 1), -1, rows[:, 0]).astype(int)
        ties = yield from aside(
            tie(metric.points, metric.cameras, seen_at_once(videos, rows[:, 1], rows[:, 2]))
        )
        new = (at for number, at in self._places.items() if number not in self.queries)
        pairs = np.array(
            [(at, other) for at in new for other in ties.closest(at, _SHORTLIST)], np.intp
        ).reshape(-1, 2)
        played: dict[int, dict[int, Steps]] = {}
        for (at, other), steps in zip(pairs.tolist(), (yield from self._play(pairs)), strict=True):
            played.setdefault(at, {})[other] = steps
        denied = [
            (at, other)
            for at, each in played.items()
            for other, steps in each.items()
            if steps["action"][-1] == Action.DIFFERENT
        ]
        logged = (
            [self._places.get(end) for end in pair] for pair in self.log.turned_down().tolist()
        )
        pairs = np.array(
            [*denied, *(pair for pair in logged if None not in pair)], np.intp
        ).reshape(-1, 2)
        self._linker = Linker(ties.weakened(pairs, _TURNED_DOWN))
        return played

    def _in_use(self) -> Ints:
        """One that was replaced stays for as long as a name or a number goes with it."""
        anchors = {row.anchor for row in self.site.anchors()}
        kept = [
            not replaced or at in anchors
            for at, (replaced,) in enumerate(self.site.rows("replaced"))
        ]
        return np.flatnonzero(np.array(kept, bool) & (self.cameras != ERASED))

    def _constraints(self) -> list[Constraint]:
        """The answers of every session, and this site's edits, oldest first."""
        found = [
            (
                link.answer,
                Constraint.on_pair(
                    self._keys[link.first.key], self._keys[link.second.key], link.same
                ),
            )
            for link in read_links(self.workspace, self.record.simulated)
            if link.first.key in self._keys and link.second.key in self._keys
        ]
        for edit in self.site.edits():
            first, second = (
                [self._places[at] for at in side if at in self._places]
                for side in (edit.first, edit.second)
            )
            found.append((edit.id, Constraint(first, second)))
        return [constraint for _, constraint in sorted(found, key=lambda each: each[0])]

    def _play(self, pairs: Ints, at_least: int = 1) -> Job[list[Steps]]:
        assert self.metric
        settings = replace(self.settings, effort=self.effort)
        return (
            (yield from self.metric.play(pairs, at_least, settings, self.device))
            if len(pairs)
            else []
        )

    def _log_rankings(self, played: dict[int, dict[int, Steps]], groups: Ints) -> Job[None]:
        for done, (at, episodes) in enumerate(played.items(), 1):
            self._log_ranking(at, episodes, groups, 0, Reason.MARGIN)
            if done % _LOGGED_AT_ONCE == 0:
                self._journal.commit()
                yield Progress("Logging the episodes", done / len(played))
        if played:
            self._journal.commit()
            self.queries = self.log.queries()

    def _log_ranking(
        self, at: int, episodes: dict[int, Steps], groups: Ints, doubt: float, reason: Reason
    ) -> None:
        assert self.metric
        others, numbers = np.array(list(episodes)), self.metric.numbers
        decisions = np.where(groups[others] == groups[at], Action.SAME, Action.DIFFERENT)
        ranking = Ranking(
            int(numbers[at]), numbers[others], list(episodes.values()), decisions, None
        )
        self._journal.ranking(ranking, doubt, reason)

    def _open_prompts(self, most: int) -> Job[None]:
        linking, metric, waiting = self._linking, self.metric, self.waiting
        room = min(most - len(waiting), self.allowance(len(self._places)) - self.asked)
        if room <= 0 or self.outdated or not (linking and metric):
            return
        skipped = [q.best for q in self.queries.values() if q.outcome == Answer.SKIP]
        ends = [
            (self._places.get(e.query), self._places.get(e.gallery))
            for e in (*skipped, *(self.queries[at].best for at in waiting))
        ]
        groups = [frozenset(linking.groups[at] for at in pair if at is not None) for pair in ends]
        busy, passed = frozenset().union(*groups[len(skipped) :]), set(groups)
        yield Progress("Choosing what to ask")
        chosen = [
            each
            for each in linking.questions(room + 2 * len(groups) + len(self._hidden))
            if each.worth >= _LEAST_WORTH or not self.asked
            if (pair := frozenset(linking.groups[[each.first, each.second]])) not in passed
            if not pair & busy and self._worth_asking(*metric.numbers[[each.first, each.second]])
        ][:room]
        pairs = np.array([each[:2] for each in chosen], np.intp).reshape(-1, 2)
        for each, steps in zip(chosen, (yield from self._play(pairs)), strict=True):
            reason = Reason.SPLIT if each.joined else Reason.MERGE
            self._log_ranking(each.first, {each.second: steps}, linking.groups, each.worth, reason)
            self._journal.prompt(int(metric.numbers[each.first]))
        self.asked += len(chosen)
        self._commit(metric.numbers[pairs[:, 0]].tolist())

    def _worth_asking(self, first: int, second: int) -> bool:
        if {first, second} & self._hidden or ERASED in self.cameras[[first, second]]:
            return False
        places = [self._places[at] for at in (first, second) if at in self._places]
        return (
            self._linking is None
            or len(places) < 2
            or self._linking.settled.verdict(*places) is None
        )

    def _play_again(self, episode: EpisodeRecord, steps: int) -> Job[tuple[Steps, Action]]:
        yield from self.link()
        if not {episode.query, episode.gallery} <= self._places.keys():
            raise RlguiError("This footage has been cut anew since.")
        pair = np.array([[self._places[episode.query], self._places[episode.gallery]]])
        return (yield from self._play(pair, steps))[0], episode.decision
