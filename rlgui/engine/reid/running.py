"""A re-identification session in the engine: its matching, its answers, and a console's list."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator

import torch

from rlgui.engine.reid.contradictions import identity_views, objections
from rlgui.engine.reid.inspection import view_match
from rlgui.engine.reid.session import ReviewSession
from rlgui.engine.reid.watching import Watcher
from rlgui.engine.reviewed import IDLE_SECONDS, Listing, ReviewedSession, Rows
from rlgui.engine.tasks import SLICE_SECONDS, Turns
from rlgui.errors import NotFound
from rlgui.jobs import Job, Progress, reported_as
from rlgui.protocol import events, requests
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.reid.records import QueryRecord
from rlgui.protocol.reid.settings import QUERY
from rlgui.reid.feedback import TASK as LEARNING
from rlgui.store.reid.export import MATCH_COLUMNS, match_rows
from rlgui.store.reid.identities import read_identities
from rlgui.store.reid.log import review_tally
from rlgui.store.reports import get_session, summarise


class RunningReview(ReviewedSession):
    def __init__(self, session: ReviewSession, turns: Turns) -> None:
        super().__init__(turns)
        self._take_up(session)
        unseen = [] if session.queries else session.record.source["warnings"]
        self.notify_all([*session.upgrade_warnings, *unseen])

    def _take_up(self, session: ReviewSession) -> None:
        self.session, self._watcher = session, Watcher(session, self.notify)
        self._to_match = deque(session.unmatched)
        self._jobs: dict[str, Job[object]] = {}  # the last goes first
        self._progress: Progress | None = None

    @property
    def record(self) -> SessionRecord:
        return self.session.record

    @property
    def follows(self) -> bool:
        return bool(self._watcher)

    @property
    def progress(self) -> Progress | None:
        return self._progress

    def waiting(self) -> Collection[int]:
        return self.session.waiting

    def play(self, playing: bool) -> None:
        if playing != self.playing:
            self._jobs.pop("matching", None)
        self.playing = playing

    def match_again(self) -> None:
        unconfirmed = [n for n, query in self.session.queries.items() if not query.confirmed]
        self._to_match = deque(sorted(unconfirmed + self.session.unmatched))
        self._jobs.pop("matching", None)
        self.playing = True

    def step(self, interrupted: Callable[[], bool]) -> float:
        if self.playing and not self._jobs and (self._to_match or self._watcher_due()):
            self._jobs["matching"] = self._match()
        self._progress = None
        if not self._jobs:
            return IDLE_SECONDS
        (name, job), end = self._jobs.popitem(), time.monotonic() + SLICE_SECONDS
        for progress in job:
            if time.monotonic() >= end or interrupted():
                self._jobs[name], self._progress = job, progress
                break
        return 0

    def status(self) -> events.Status:
        session = self.session
        stream: events.Stream = "playing" if self._to_match else "watching"
        if not (self._to_match or self._watcher):
            stream = "ended"
        elif not self.playing:
            stream = "paused"
        return events.Status(
            review_tally(session.queries.values()),
            stream,
            total=int((session.cameras == QUERY).sum()),
            updates=session.updates,
            device=session.device.type,
            budget=session.budget,
            strictness=session.strictness,
            effort=session.effort,
            images_per_pair=session.images_per_pair,
            encoded=session.features.encoded,
        )

    def card(self, item: int, rank: int | None, is_next: bool) -> MatchView:
        if item not in self.session.queries:
            raise NotFound(f"Session {self.record.id} has not ranked a query {item}.")
        return view_match(self.session, item, rank, is_next)

    def outdated(self, card: MatchView) -> tuple[int, int | None] | None:
        """By matching again, or because the gate has asked about it since."""
        now = self.session.queries[card.item]
        if "matching" in self._jobs or now is card.query:
            return None
        return card.item, card.rank if now.best == card.query.best else None

    def answer(self, card: MatchView, given: requests.GiveAnswer, operator: str) -> Job[int | None]:
        yield from ()
        session, episode = self.session, card.view.episode
        before = read_identities(session.workspace, session.record.simulated)
        session.answer(
            episode, given.answer, operator, [c.episode.gallery for c in card.candidates]
        )
        after = read_identities(session.workspace, session.record.simulated)
        for objection in objections(before, after)[:1]:
            self.notify(f"{objection} Undo takes this answer back.")
        self._learn(episode.query)
        settled = session.queries[episode.query].outcome is not None
        return None if settled and session.waiting else episode.query

    def undo(self, operator: str) -> Job[tuple[int, int] | None]:
        yield from ()
        if not (answer := self.session.undo(operator)):
            return None
        gallery = self.session.log.episode(answer.episode_id).gallery
        ranking = self.session.queries[answer.query].best.ranking_id
        self._learn(answer.query)
        return answer.query, self.session.log.ranks(ranking, [gallery])[gallery]

    def adjust(self, controls: Controls) -> None:
        self.session.adjust(controls)

    def listing(self, emit: events.Emit) -> Listing:
        return QueryListing(self, emit)

    def rows(self) -> Iterator[Rows]:
        written: set[int] = set()
        while True:
            for number in [number for number in self.session.queries if number not in written]:
                written.add(number)
                # It may have been erased since the last page.
                if query := self.session.queries.get(number):
                    rows = match_rows(self.session.log, query)
                    yield [list(row[: len(MATCH_COLUMNS)]) for row in rows]
            if written >= self.session.queries.keys():
                yield []

    def finished(self) -> events.Finished:
        session = self.session
        unsure = [query for query in session.queries.values() if query.unsure]
        counts = len(unsure), sum(not query.asked for query in unsure)
        frames = sum(each.length for each in session.features.tracklets)
        summary = summarise(session.workspace, self.record)
        return events.Finished(summary, self.status(), *counts, frames)

    def commit(self) -> None:
        """All that it logs is on disk at once."""

    def read_again(self, forgetting: bool = False) -> None:
        session = self.session
        session.record = get_session(session.workspace, self.record.id)
        if forgetting:
            self.drop_notices()
            self._take_up(ReviewSession.resume(session.workspace, self.record.id, session.device))

    def move_to(self, device: torch.device) -> None:
        self._jobs.clear()
        self.session.move_to(device)

    def _watcher_due(self) -> bool:
        return bool(self._watcher) and self._watcher.due()

    def _match(self) -> Job[None]:
        if not self._to_match:
            yield from self._watcher.take_in()
            self._to_match.extend(self.session.unmatched)
        total = len(self._to_match)
        while self._to_match:
            progress = Progress("Matching", 1 - len(self._to_match) / total)
            yield from reported_as(progress, self.session.match(self._to_match[0]))
            self._to_match.popleft()

    def _learn(self, query: int) -> None:
        self._jobs.pop("learning", None)
        self._jobs["learning"] = reported_as(Progress(LEARNING, 0.5), self.session.matcher())
        self._announce(query)


class QueryListing:
    def __init__(self, running: RunningReview, emit: events.Emit) -> None:
        self._running, self._emit = running, emit
        self._listed: dict[int, QueryRecord] = {}

    def show_everything(self) -> None:
        self._listed = dict(self._running.session.queries)
        self._emit(events.QueriesChanged(tuple(self._listed.values()), whole=True))

    def refresh(self, card: object) -> None:
        queries = self._running.session.queries
        if changed := [query for at, query in queries.items() if self._listed.get(at) is not query]:
            self._listed = dict(queries)
            self._emit(events.QueriesChanged(tuple(changed)))

    def answered(self, item: int, mine: bool) -> None:
        self.refresh(True)

    def handle(self, request: requests.SessionRequest) -> Job[int | None]:
        running, session = self._running, self._running.session
        match request:
            case requests.MatchAgain():
                running.match_again()
            case requests.MoreFrames(episode_id):
                episode = session.log.episode(episode_id)
                yield from running.turns.alone(session.record.id, session.more_frames(episode))
                return episode.query
            case requests.ListPeople():
                identities = read_identities(session.workspace, session.record.simulated)
                self._emit(events.IdentitiesListed(identity_views(identities)))
        return None
