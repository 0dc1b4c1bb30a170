"""Links the sightings of any number of cameras into identities, and asks about doubtful ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from operator import attrgetter

import numpy as np

from rlgui.arrays import Bools, Ints
from rlgui.engine.cameras.descriptions import DescriptionIndex
from rlgui.engine.cameras.ingest import Batch, Intake, add_batches
from rlgui.engine.cameras.logged_site import LoggedSite
from rlgui.engine.cameras.metric import SiteMetric
from rlgui.engine.cameras.naming import kept_apart
from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.cameras.site_gate import choose, choose_names
from rlgui.engine.session import Rows, Session
from rlgui.engine.tasks import Turns
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, Waiting, aside, in_thread, reported_as
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import SIMULATED_OPERATOR, Answer, Tally
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.case import Change
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord, Reason
from rlgui.protocol.reid.settings import ERASED, FRAMES
from rlgui.protocol.reid.steps import Steps
from rlgui.reid import feedback
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.context import Context
from rlgui.reid.default_agent import pretrained_agent
from rlgui.reid.lineup import MOST_MEMBERS
from rlgui.reid.linking.linker import FREE, Linker, Linking
from rlgui.reid.player import Player
from rlgui.reid.ranking import Ranking
from rlgui.store.reid.site_log import SiteLog

# Each answer changes which question is the best, so only a few are open at a time.
OPEN_PROMPTS = 3
_LOGGED_AT_ONCE = 500
# A simulated operator answers in about this many rounds, so that a large site is not linked anew
# for each answer.
_ROUNDS, _PAGE = 12, 2000
_FEW_QUERIES = 300
_ASKED_AGAIN = timedelta(minutes=10)  # after "Can't tell" about a name on a live camera


class SiteLinker:
    """It links what is new or in doubt, and leaves the other identities as the log has them."""

    def __init__(self, session: CameraSession) -> None:
        self.session, self.site = session, SiteLog(session.workspace, session.record.id)
        self._keys, self._cameras = self._numbers_by_key(), dict[str, int]()
        self.asked, self.outdated = session.log.prompt_count(), True
        self.metric: SiteMetric | None = None
        self._linker: Linker | None = None
        self._linking: Linking | None = None
        self._logged: LoggedSite | None = None
        self._suggested: Bools = np.zeros(0, bool)
        # What the logged identities rest on. The log is taken to be up to date when it is opened.
        self._linked_under, self._strictness = self._constraints(), session.settings.strictness
        self.descriptions = DescriptionIndex(session)
        self._open = [at for at, query in session.queries.items() if query.asked]
        self._turns = Turns()
        self._added: list[tuple[Batch, list[int]]] = []  # whose rows their command gets
        self._truth: dict[int, str] = {}  # from which an operator is simulated

    @property
    def pending(self) -> bool:
        return self.outdated or bool(self.session.jobs)

    def waiting(self) -> list[int]:
        """Suggested names come first. Those that other answers have settled are left out."""
        asked = (self.session.queries[at] for at in dict.fromkeys(self._open))
        ordered = sorted(asked, key=lambda query: query.reason != Reason.NAME)
        still = (query.best for query in ordered if query.waiting)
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
            unnamed = session.record.title == self.site.usual_title()
            cameras, site = self.site.camera_numbers(), self.site
            numbers = add_batches(intake.batches, session.features, cameras, site, session.journal)
            self._follow_footage(unnamed)
            session.revise(
                total=int((session.cameras != ERASED).sum()), warnings=tuple(intake.warnings)
            )
            self._added = list(zip(intake.batches, numbers, strict=True))
            self._truth = dict(zip(chain(*numbers), chain(*people or ()), strict=False))
            self.learn()

        return self._turns.alone(self, job())

    def add_live(self, batches: list[Batch]) -> Job[None]:
        """It reads only what is new, and yields nothing once that is in the log."""
        session = self.session

        def job() -> Job[None]:
            yield Progress("")
            cameras = self._cameras = self._cameras or self.site.camera_numbers()
            add_batches(batches, session.features, cameras, self.site, session.journal)
            first, tracklets = len(session.cameras), session.features.tracklets
            self._keys |= {each.key: at for at, each in enumerate(tracklets[first:], first)}
            session.cameras = np.r_[session.cameras, session.log.cameras(first)]
            session.revise(total=int((session.cameras != ERASED).sum()))
            self.learn()

        return self._turns.alone(self, job())

    def tracklet_with(self, key: str) -> Tracklet | None:
        return self.session.features.tracklets[self._keys[key]] if key in self._keys else None

    def rename_camera(self, footage_id: int, camera: str) -> Job[None]:
        session = self.session

        def job() -> Job[None]:
            yield Progress("Renaming the camera")
            unnamed = session.record.title == self.site.usual_title()
            known = self.site.camera_numbers()
            number = known.get(camera, max(known.values(), default=-1) + 1)
            owners = enumerate(self.site.rows("footage_id"))
            theirs = (at for at, (its,) in owners if its == footage_id)
            moves = {at: (session.features.tracklets[at], number) for at in theirs}
            session.journal.moved(
                {at: m for at, m in moves.items() if session.cameras[at] != ERASED}
            )
            session.journal.footage(footage_id, camera=camera)
            self._follow_footage(unnamed)
            session.revise()
            session.refresh()
            self.learn()

        return self._turns.alone(self, job())

    def _follow_footage(self, unnamed: bool) -> None:
        """A case that is `unnamed` is called after its cameras."""
        session = self.session
        session.cameras, self.metric = session.log.cameras(), None
        self._keys, self._cameras, self._linker = self._numbers_by_key(), {}, None
        if unnamed:
            session.record = replace(session.record, title=self.site.usual_title())

    def link(self) -> Job[None]:
        """Brings the logged identities up to date with the footage, the answers and the edits."""
        return self._turns.alone(self, self._link())

    def rows(self) -> Iterator[Rows]:
        return self._rows_of(self._added)

    def _rows_of(self, added: list[tuple[Batch, list[int]]]) -> Iterator[Rows]:
        while self.session.method.pending:
            yield []
        wanted = [number for _, numbers in added for number in numbers]
        seen = {each.number: each for each in self.site.numbered(wanted)}
        names, suggested, rows = self.site.names(), self.site.suggested_names(), []
        for batch, numbers in added:
            for tracklet, number in zip(batch.tracklets, numbers, strict=True):
                if each := seen.get(number):
                    who = each.camera, tracklet.name, each.identity, names.get(each.identity)
                    where = each.start, each.end, each.began, str(batch.source)
                    rows.append([*who, *where, suggested.get(each.identity)])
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

    def merit(self, number: int) -> float:
        places = self._placed([number])
        return self._linking.merit[places[0]] if self._linking and places else 0

    def _link(self) -> Job[None]:
        if not self.outdated:
            return
        self.outdated = False
        try:
            if len((logged := LoggedSite(self.site, self.session.cameras)).numbers):
                yield from self._log_rankings((yield from self._regroup(logged)))
        except BaseException:
            self.outdated = True
            raise

    def _regroup(self, logged: LoggedSite) -> Job[Linking]:
        session, numbers = self.session, logged.numbers
        if self.metric is None or not np.array_equal(self.metric.numbers, numbers):
            before, logs = self.metric, (session.log, self.site)
            self._linker = self.metric = None
            self.metric = yield from SiteMetric.open(
                session.features, numbers, session.cameras[numbers], logs, session.journal, before
            )
        constraints, strictness = self._constraints(), session.settings.strictness
        given, (videos, spans) = logged.by_place(constraints), logged.timing
        settled = Constraints(len(numbers), [*kept_apart(logged.anchors), *given])
        crowd = replace(self.metric.crowd, videos=videos, spans=spans)
        lessons = [each for each in given if each.event not in logged.dismissals]
        agent = pretrained_agent(session.settings, session.device)
        linker = yield from aside(
            feedback.taught_linker(crowd, agent, lessons, settled, strictness)
        )
        events = {each.event for each in constraints} ^ {each.event for each in self._linked_under}
        changed = [each for each in (*constraints, *self._linked_under) if each.event in events]
        earlier = logged.groups(settled, changed)
        if session.record.source.live and (earlier == FREE).any():
            earlier[logged.unsettled()] = FREE
        if strictness != self._strictness:
            earlier[:] = FREE
        # With nothing to link, the newest are compared, so that there is something to ask.
        also = () if (earlier == FREE).any() else range(len(numbers))[-MOST_MEMBERS:]
        linking = yield from aside(linker.link(earlier, also, logged.people))
        confirmed = list(session.log.confirmed_sides().values())
        self._suggested = logged.write(linking, session.journal, constraints, confirmed)
        self._linked_under, self._strictness = constraints, strictness
        self._linker, self._linking, self._logged = linker, linking, logged
        session.updates += linker.agent.learner.updates
        return linking

    def _numbers_by_key(self) -> dict[str, int]:
        seen = enumerate(zip(self.session.features.tracklets, self.session.cameras, strict=True))
        return {each.key: number for number, (each, camera) in seen if camera != ERASED}

    def _constraints(self) -> list[Constraint]:
        """Returns the workspace's, oldest first and by the sightings' numbers.

        What was marked as no person stays together.
        """
        found = self.session.constraints().among(self._keys)
        dismissals = (each for each in self.site.edits() if each.kind == Change.DISMISS)
        found += [Constraint(edit.first, event=edit.id) for edit in dismissals]
        return sorted(found, key=attrgetter("event"))

    def _placed(self, numbers: Iterable[int]) -> list[int]:
        return self._logged.placed(numbers) if self._logged else []

    def _play(self, pairs: Ints, context: Context, at_least: int) -> Job[list[Steps]]:
        assert self.metric and self._linker
        settings, (places, local) = self.session.settings, np.unique(pairs, return_inverse=True)
        bank = self.metric.bank(places, max(at_least, FRAMES))
        player = Player(
            bank, context.crowd.whitening, self._linker.agent, settings.effort, settings.strictness
        )
        first, second = local.reshape(-1, 2).T
        return (yield from player.play(first, second, context, np.full(len(pairs), at_least)))

    def _log_rankings(self, linking: Linking) -> Job[None]:
        """Each new sighting gets episodes with its likeliest others, for the operator to see."""
        assert self.metric
        session, numbers = self.session, self.metric.numbers
        new = [at for at in linking.shortlists if numbers[at] not in session.queries]
        for start in range(0, len(new), _LOGGED_AT_ONCE):
            some = new[start : start + _LOGGED_AT_ONCE]
            others, rows = map(np.array, zip(*(linking.shortlists[at] for at in some), strict=True))
            pairs = np.column_stack([np.repeat(some, others.shape[1]), others.ravel()])
            playing = self._play(pairs, Context(linking.crowd, rows.reshape(len(pairs), -1)), 1)
            episodes = iter(
                (yield from reported_as(Progress("Playing episodes", start / len(new)), playing))
            )
            for at, theirs in zip(some, others, strict=True):
                ranking = Ranking(
                    int(numbers[at]), numbers[theirs], list(islice(episodes, len(theirs)))
                )
                session.journal.ranking(ranking, 0, Reason.MARGIN)
            session.journal.commit()
        session.refresh(numbers[new].tolist() if len(new) <= _FEW_QUERIES else [None])

    def _open_prompts(self, most: int) -> Job[None]:
        session = self.session
        linker, linking, metric, waiting = self._linker, self._linking, self.metric, self.waiting()
        if self.outdated or not (linker and linking and metric and self._logged):
            return
        room = min(most - len(waiting), session.allowance(session.record.source.total) - self.asked)
        is_live = session.record.source.live and session.settings.budget > 0
        if room <= 0 and not is_live:
            return

        def ends(queries: Iterable[QueryRecord]) -> list[tuple[int, int]]:
            pairs = (self._placed((each.best.query, each.best.gallery)) for each in queries)
            return [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]

        asked = [session.queries[at] for at in dict.fromkeys(self._open)]
        still = [session.queries[at] for at in waiting]
        skipped = [each for each in asked if each.outcome == Answer.SKIP]
        site, chosen = (linking, self._suggested, self._logged.hidden), []
        yield Progress("Choosing what to ask")
        if is_live:
            # Someone who is in view now waits for no budget, and behind no other kind of prompt.
            lately = log_time(datetime.now(UTC) - _ASKED_AGAIN)
            names = ends(each for each in still if each.reason == Reason.NAME)
            passed = ends(e for e in skipped if e.reason == Reason.NAME and e.best.at > lately)
            chosen = list(choose_names(*site, names, passed))
        if room > 0 and not chosen:
            chosen = list(islice(choose(*site, ends(still), ends(skipped), not self.asked), room))
        if not chosen:
            return
        pairs = np.array([(question.first[0], question.second[0]) for question, _ in chosen])
        context = yield from in_thread(lambda: linker.context(*pairs.T), lambda: Waiting(""))
        episodes = yield from self._play(pairs, context, FRAMES)
        for (question, reason), steps in zip(chosen, episodes, strict=True):
            first, second = (metric.numbers[side] for side in question[:2])
            session.journal.ranking(
                Ranking(int(first[0]), second[:1], [steps]), question.worth, reason
            )
            session.journal.prompt(int(first[0]), [first.tolist(), second.tolist()])
        self.asked += len(chosen)
        session.refresh(opened := metric.numbers[pairs[:, 0]].tolist())
        self._open += opened

    def _worth_asking(self, first: int, second: int) -> bool:
        if ERASED in self.session.cameras[[first, second]]:
            return False
        if not (self._linking and self._logged):
            return True
        places = self._placed((first, second))
        shown = len(places) == 2 and not self._logged.hidden[places].any()
        return shown and self._linking.settled.verdict(*places) is None

    def play_again(self, episode: EpisodeRecord, steps: int) -> Job[Steps]:
        yield from self.link()
        if not (self._linker and len(self._placed((episode.query, episode.gallery))) == 2):
            raise RlguiError("This footage has been cut anew since.")
        pair = np.array([self._placed((episode.query, episode.gallery))])
        return (yield from self._play(pair, self._linker.context(*pair.T), steps))[0]


def linker_of(session: Session) -> SiteLinker:
    assert isinstance(session, CameraSession) and isinstance(session.method, SiteLinker)
    return session.method
