"""A session of episodes in the engine: its cards, its background jobs, and a console's list."""

import time
from abc import abstractmethod
from collections.abc import Callable, Collection
from typing import Any, Generic, TypeVar

import torch

from rlgui.engine.cameras.contradictions import identity_views
from rlgui.engine.cameras.inspection import view_match
from rlgui.engine.cameras.session import AnswerableSession
from rlgui.engine.session import IDLE_SECONDS, Listing, Session
from rlgui.engine.tasks import SLICE_SECONDS, Turns
from rlgui.errors import NotFound
from rlgui.jobs import Job, Progress, Waiting
from rlgui.protocol import events
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.reid.records import QueryRecord
from rlgui.protocol.requests.consoles import ListPeople, MatchAgain, MoreFrames, SessionRequest
from rlgui.store.reid.constraints import read_identities
from rlgui.store.sessions import get_session

Inner = TypeVar("Inner", bound=AnswerableSession)


class RunningEpisodes(Session, Generic[Inner]):
    def __init__(self, session: Inner, turns: Turns) -> None:
        super().__init__(turns)
        self._take_up(session)

    def _take_up(self, session: Inner) -> None:
        self.session = session
        self._jobs: dict[str, Job[object]] = {}  # the last goes first
        self._progress: Progress | None = None

    @abstractmethod
    def match_again(self) -> None: ...

    @abstractmethod
    def _start_work(self) -> None:
        """Called while it plays and has no job."""

    @abstractmethod
    def _learn(self) -> None:
        """From the answers that stand now."""

    @property
    def record(self) -> SessionRecord:
        return self.session.record

    @property
    def progress(self) -> Progress | None:
        return self._progress

    def waiting(self) -> Collection[int]:
        return self.session.waiting

    def step(self, interrupted: Callable[[], bool]) -> float:
        if self.playing and not self._jobs:
            self._start_work()
        self._progress = None
        if not self._jobs:
            return IDLE_SECONDS
        (name, job), end = self._jobs.popitem(), time.monotonic() + SLICE_SECONDS
        for progress in job:
            if (waits := isinstance(progress, Waiting)) or time.monotonic() >= end or interrupted():
                self._jobs[name], self._progress = job, Progress(*progress)
                return SLICE_SECONDS * waits
        return 0

    def card(self, item: int, rank: int | None, is_next: bool) -> MatchView:
        if item not in self.session.queries:
            raise NotFound(f"Session {self.record.id} has not ranked a query {item}.")
        return view_match(self.session, item, rank, is_next)

    def undo(self, operator: str) -> Job[tuple[int, int] | None]:
        yield from ()
        if not (answer := self.session.undo(operator)):
            return None
        gallery = self.session.log.episode(answer.episode_id).gallery
        ranking = self.session.queries[answer.query].best.ranking_id
        self._learn()
        self._announce(answer.query)
        return answer.query, self.session.log.ranks(ranking, [gallery]).get(gallery, 1)

    def adjust(self, controls: Controls) -> None:
        self.session.adjust(controls)

    def listing(self, emit: events.Emit) -> Listing:
        return QueryListing(self, emit)

    def commit(self) -> None:
        """All that it logs is on disk at once."""

    def read_again(self, forgetting: bool = False) -> None:
        session = self.session
        session.record = get_session(session.workspace, self.record.id)
        if forgetting:
            self.drop_notices()
            self._take_up(session.resume(session.workspace, self.record.id, session.device))

    def move_to(self, device: torch.device) -> None:
        self._jobs.clear()
        self.session.move_to(device)


class QueryListing:
    def __init__(self, running: RunningEpisodes[Any], emit: events.Emit) -> None:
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

    def handle(self, request: SessionRequest) -> Job[int | None]:
        running, session = self._running, self._running.session
        match request:
            case MatchAgain():
                running.match_again()
            case MoreFrames(episode_id):
                episode = session.log.episode(episode_id)
                yield from running.turns.alone(session.record.id, session.more_frames(episode))
                return int(episode.query)
            case ListPeople():
                identities = read_identities(session.workspace, session.record.simulated)
                self._emit(events.IdentitiesListed(identity_views(identities)))
        return None
