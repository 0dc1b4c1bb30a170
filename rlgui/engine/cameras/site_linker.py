"""Links the sightings of any number of cameras into identities, and asks about doubtful ones."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from operator import attrgetter

import numpy as np

from rlgui.arrays import Ints
from rlgui.engine.cameras.ingest import Batch, Intake, add_batches
from rlgui.engine.cameras.metric import SiteMetric
from rlgui.engine.cameras.numbering import identities_of, kept_apart
from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.session import Rows, Session
from rlgui.engine.tasks import Turns
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, aside
from rlgui.protocol.records import SIMULATED_OPERATOR, Answer, Tally
from rlgui.protocol.reid.records import EpisodeRecord, Reason
from rlgui.protocol.reid.settings import ERASED
from rlgui.protocol.reid.steps import Action, Steps
from rlgui.protocol.requests.identities import Change
from rlgui.reid.linking.affinity import measure_affinities, seen_at_once
from rlgui.reid.linking.constraints import Constraint
from rlgui.reid.linking.linker import Linker, Linking
from rlgui.reid.ranking import Ranking
from rlgui.store.reid.site_log import SiteLog

# Each answer changes which question is the best, so only a few are open at a time.
OPEN_PROMPTS = 3
_SHORTLIST, _TURNED_DOWN = 3, 0.8
_LEAST_WORTH = 1e-3
_LOGGED_AT_ONCE = 500
# A simulated operator answers in about this many rounds, so that a large site is not linked anew
# for each answer.
_ROUNDS, _PAGE = 12, 2000


class SiteLinker:
    """The log knows a sighting by its number, and the models by its place among those in use."""

    def __init__(self, session: CameraSession) -> None:
        self.session, self.site = session, SiteLog(session.workspace, session.record.id)
        self.asked, self.outdated = session.log.prompt_count(), True
        self.metric: SiteMetric | None = None
        self._linker: Linker | None = None
        self._linking: Linking | None = None
        self._places: dict[int, int] = {}
        self._keys: dict[str, int] = {}  # places
        self._hidden: set[int] = set()  # sightings that are replaced, or are no people
        self._open = [at for at, query in session.queries.items() if query.asked]
        self._turns = Turns()
        self._added: list[tuple[Batch, list[int]]] = []  # whose rows their command gets
        self._truth: dict[int, str] = {}  # from which an operator is simulated

    @property
    def pending(self) -> bool:
        return self.outdated or bool(self.session.jobs)

    def waiting(self) -> list[int]:
        """Not those that other answers have settled meanwhile."""
        queries = self.session.queries
        still = (queries[at].best for at in dict.fromkeys(self._open) if queries[at].waiting)
        return [best.query for best in still if self._worth_asking(best.query, best.gallery)]

    def counted(self, tally: Tally) -> Tally:
        return tally._replace(asked=self.asked, waiting=len(self.waiting()))

    def learn(self) -> None:
        self.session.journal.commit()
        self.outdated = self.session.playing = True

    # Each is done by linking anew, after which the gate looks again.
    start_over = ask = learn

    def next_job(self) -> Job[None] | None:
        return self._link_and_ask() if self.outdated else None

    def add(self, intake: Intake, people: list[list[str]] | None = None) -> Job[None]:
        """With the true `people` of each batch's tracklets, its prompts are answered from those."""
        session = self.session

        def job() -> Job[None]:
            yield Progress("Adding the footage")
            numbers = add_batches(intake.batches, session.features, self.site, session.journal)
            session.cameras, self.metric, self._linker = session.log.cameras(), None, None
            if not session.record.source.total:
                names = dict.fromkeys(each.camera for each in self.site.footage())
                session.record = replace(session.record, title=", ".join(names)[:200])
            session.revise(
                total=int((session.cameras != ERASED).sum()), warnings=tuple(intake.warnings)
            )
            self._added = list(zip(intake.batches, numbers, strict=True))
            self._truth = dict(zip(chain(*numbers), chain(*people or ()), strict=False))
            self.learn()

        return self._turns.alone(self, job())

    def link(self) -> Job[None]:
        """Brings the logged identities up to date with the footage, the answers and the edits."""
        return self._turns.alone(self, self._link())

    def rows(self) -> Iterator[Rows]:
        return self._rows_of(self._added)

    def _rows_of(self, added: list[tuple[Batch, list[int]]]) -> Iterator[Rows]:
        while self.session.method.pending:
            yield []
        seen, names = {each.number: each for each in self.site.sightings()}, self.site.names()
        rows = []
        for batch, numbers in added:
            for tracklet, number in zip(batch.tracklets, numbers, strict=True):
                if each := seen.get(number):
                    who = batch.camera, tracklet.name, each.identity, names.get(each.identity)
                    rows.append([*who, each.start, each.end, each.began, str(batch.source)])
        yield from (rows[start : start + _PAGE] for start in range(0, len(rows), _PAGE))

    def _link_and_ask(self) -> Job[None]:
        session = self.session
        yield from self.link()
        rounds = session.allowance(session.record.source.total) // _ROUNDS if self._truth else 0
        yield from self._turns.alone(self, self._open_prompts(max(rounds, OPEN_PROMPTS)))
        for episode in [session.queries[at].best for at in self.waiting() if self._truth]:
            people = {self._truth.get(at) for at in (episode.query, episode.gallery)}
            said = Answer.SKIP if None in people else Answer.YES if len(people) == 1 else Answer.NO
            session.answer(episode, said, SIMULATED_OPERATOR)
        if not self.outdated:
            self._truth = {}

    def centrality(self, number: int) -> float:
        place = self._places.get(number)
        return 0 if self._linking is None or place is None else self._linking.centrality[place]

    def _link(self) -> Job[None]:
        session = self.session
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
            constraints = [*kept_apart(anchors), *self._logged_constraints()]
            people = ~np.isin(numbers, list(dismissed))
            linking = yield from aside(
                linker.link(constraints, session.settings.strictness, people)
            )
        except BaseException:
            self.outdated, self._linker = True, None
            raise
        stored = self.site.rows("identity_id", "replaced")
        found = identities_of(
            linking.groups,
            linking.centrality,
            anchors,
            lambda at: session.journal.identity(int(numbers[at])),
        )
        now = dict(zip(numbers.tolist(), found.tolist(), strict=True))
        # One that was replaced keeps its last identity, by which an erasure finds it.
        session.journal.change(
            {at: {"identity_id": i} for at, i in now.items() if i != stored[at][0]}
        )
        session.journal.commit()
        self._linking = linking
        self._hidden = dismissed | {at for at, row in enumerate(stored) if row.replaced}
        yield from self._log_rankings(played, linking.groups)

    def _prepare(self) -> Job[dict[int, dict[int, Steps]]]:
        """Ties the sightings, if footage was added. Returns the new episodes, by their places."""
        session = self.session
        if self._linker or not len(numbers := self._in_use()):
            return {}
        logs = session.log, self.site
        metric = yield from SiteMetric.open(
            session.features, numbers, session.cameras[numbers], logs, session.journal
        )
        self.metric, self._linking = metric, None
        self._places = {number: at for at, number in enumerate(numbers.tolist())}
        self._keys = {
            session.features.tracklets[number].key: at for number, at in self._places.items()
        }
        rows = np.array(self.site.rows("footage_id", "start", "end", "replaced"), float)[numbers]
        videos = np.where(np.isnan(rows[:, 1]) | (rows[:, 3] == 1), -1, rows[:, 0]).astype(int)
        affinities = yield from aside(
            measure_affinities(
                metric.points, metric.cameras, seen_at_once(videos, rows[:, 1], rows[:, 2])
            )
        )
        new = (at for number, at in self._places.items() if number not in session.queries)
        pairs = np.array(
            [(at, other) for at in new for other in affinities.closest(at, _SHORTLIST)], np.intp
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
            [self._places.get(end) for end in pair] for pair in session.log.turned_down().tolist()
        )
        pairs = np.array(
            [*denied, *(pair for pair in logged if None not in pair)], np.intp
        ).reshape(-1, 2)
        self._linker = Linker(affinities.weakened(pairs, _TURNED_DOWN))
        return played

    def _in_use(self) -> Ints:
        """One that was replaced stays for as long as a name or a number goes with it."""
        anchors = {row.anchor for row in self.site.anchors()}
        kept = [
            not replaced or at in anchors
            for at, (replaced,) in enumerate(self.site.rows("replaced"))
        ]
        return np.flatnonzero(np.array(kept, bool) & (self.session.cameras != ERASED))

    def _logged_constraints(self) -> list[Constraint]:
        """Returns the workspace's, oldest first. What was marked as no person stays together."""
        found = self.session.constraints().among(self._keys)
        for edit in (each for each in self.site.edits() if each.kind == Change.DISMISS):
            together = [self._places[at] for at in edit.first if at in self._places]
            found.append(Constraint(together, event=edit.id))
        return sorted(found, key=attrgetter("event"))

    def _play(self, pairs: Ints, at_least: int = 1) -> Job[list[Steps]]:
        assert self.metric
        return (
            (
                yield from self.metric.play(
                    pairs, at_least, self.session.settings, self.session.device
                )
            )
            if len(pairs)
            else []
        )

    def _log_rankings(self, played: dict[int, dict[int, Steps]], groups: Ints) -> Job[None]:
        for done, (at, episodes) in enumerate(played.items(), 1):
            self._log_ranking(at, episodes, groups, 0, Reason.MARGIN)
            if done % _LOGGED_AT_ONCE == 0:
                self.session.journal.commit()
                yield Progress("Logging the episodes", done / len(played))
        if played:
            self.session.refresh()

    def _log_ranking(
        self, at: int, episodes: dict[int, Steps], groups: Ints, doubt: float, reason: Reason
    ) -> None:
        assert self.metric
        others, numbers = np.array(list(episodes)), self.metric.numbers
        decisions = np.where(groups[others] == groups[at], Action.SAME, Action.DIFFERENT)
        ranking = Ranking(
            int(numbers[at]), numbers[others], list(episodes.values()), decisions, None
        )
        self.session.journal.ranking(ranking, doubt, reason)

    def _open_prompts(self, most: int) -> Job[None]:
        session = self.session
        linking, metric, waiting = self._linking, self.metric, self.waiting()
        room = min(most - len(waiting), session.allowance(len(self._places)) - self.asked)
        if room <= 0 or self.outdated or not (linking and metric):
            return
        skipped = [q.best for q in session.queries.values() if q.outcome == Answer.SKIP]
        ends = [
            (self._places.get(e.query), self._places.get(e.gallery))
            for e in (*skipped, *(session.queries[at].best for at in waiting))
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
            session.journal.prompt(int(metric.numbers[each.first]))
        self.asked += len(chosen)
        session.refresh(opened := metric.numbers[pairs[:, 0]].tolist())
        self._open += opened

    def _worth_asking(self, first: int, second: int) -> bool:
        if {first, second} & self._hidden or ERASED in self.session.cameras[[first, second]]:
            return False
        places = [self._places[at] for at in (first, second) if at in self._places]
        return (
            self._linking is None
            or len(places) < 2
            or self._linking.settled.verdict(*places) is None
        )

    def play_again(self, episode: EpisodeRecord, steps: int) -> Job[tuple[Steps, Action]]:
        yield from self.link()
        if not {episode.query, episode.gallery} <= self._places.keys():
            raise RlguiError("This footage has been cut anew since.")
        pair = np.array([[self._places[episode.query], self._places[episode.gallery]]])
        return (yield from self._play(pair, steps))[0], episode.decision


def linker_of(session: Session) -> SiteLinker:
    assert isinstance(session, CameraSession) and isinstance(session.method, SiteLinker)
    return session.method
