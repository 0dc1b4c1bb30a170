"""A re-identification session as the window sees it: a list of queries, and a card."""

from collections import deque
from typing import Literal

import torch

from rlgui.engine.job_queue import JobQueue
from rlgui.engine.pacing import Every
from rlgui.engine.reid.contradictions import identity_views, objections
from rlgui.engine.reid.inspection import view_match
from rlgui.engine.reid.session import ReviewSession
from rlgui.engine.reid.watching import Watcher
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, reported_as
from rlgui.protocol import events, requests
from rlgui.protocol.records import OPERATOR, Answer
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.reid.records import QueryRecord
from rlgui.protocol.reid.settings import QUERY
from rlgui.reid.feedback import TASK as LEARNING
from rlgui.store.reid.identities import read_identities
from rlgui.store.reid.log import review_tally

_IDLE_SECONDS = 0.1


class LiveReview:
    def __init__(self, session: ReviewSession, emit: events.Emit, playing: bool) -> None:
        self.session = session
        unseen = [] if session.queries else session.record.source["warnings"]
        self.warnings = [*session.upgrade_warnings, *unseen]
        self.operator = OPERATOR
        self._emit = emit
        self._to_match = deque(session.unmatched)
        self._matching, self._learning = JobQueue(), JobQueue()
        self._card: MatchView | None = None
        self._listed: dict[int, QueryRecord] = {}
        self._status: events.ReviewStatus | None = None
        self._refresh_due = Every(0.1)
        self._watcher = Watcher(session, lambda text: emit(events.Notice(text, "warning")))
        self._playing = False
        self._play(playing)

    def handle(self, command: requests.SessionCommand) -> Job[None]:
        session, card = self.session, self._card
        shown = card and card.view.episode
        match command:
            case requests.Play(playing):
                self._play(playing)
            case requests.MatchAgain():
                unconfirmed = [n for n, query in session.queries.items() if not query.confirmed]
                self._to_match = deque(sorted(unconfirmed + session.unmatched))
                self._play(True)
            case requests.SetBudget(budget):
                session.set_budget(budget)
            case requests.SetEffort(effort):
                session.set_effort(effort)
            case requests.SetStrictness(strictness):
                session.set_strictness(strictness)
            case requests.ShowMatch(query, rank):
                self._show(query, rank)
            # An answer for a card that has gone is a stray repeat.
            case requests.Review(episode_id, answer) if card and episode_id == card.view.episode.id:
                self._answer(card, answer)
            case requests.MoreFrames(episode_id) if shown and episode_id == shown.id:
                yield from session.more_frames(shown)
                self._show(shown.query, shown.rank)
            case requests.Undo():
                self._undo()
            case requests.ListPeople():
                identities = read_identities(session.workspace, session.record.simulated)
                self._emit(events.IdentitiesListed(identity_views(identities)))
        self.refresh()

    def idle_seconds(self) -> float:
        return 0 if self._learning or self._matching else _IDLE_SECONDS

    def advance(self) -> Progress | None:
        if self._playing and self._watcher and not self._matching and self._watcher.due():
            self._matching.start(self._take_in())
        try:
            progress = (self._learning or self._matching).advance()
        except RlguiError:
            self._playing = False
            raise
        if progress is None or self._refresh_due():
            self.refresh()
        return progress

    def put_aside(self) -> Job[None]:
        """All is on disk already."""
        yield from ()

    def close(self) -> None:
        self._matching.clear()
        self._learning.clear()

    def move_to(self, device: torch.device) -> Job[None]:
        self._learning.clear()
        self.session.move_to(device)
        self._play(self._playing)
        yield from ()

    def show_everything(self) -> None:
        self._status = None
        shown = self._card and self._card.view.episode
        self._show(*((shown.query, shown.rank) if shown else (None,)))
        self.refresh()

    def refresh(self) -> None:
        session, card = self.session, self._card
        if changed := [q for n, q in session.queries.items() if self._listed.get(n) is not q]:
            self._listed = dict(session.queries)
            self._emit(events.QueriesChanged(tuple(changed)))
            if card is None and session.waiting:
                self._show(None)
        if card and not self._matching and card.query is not session.queries[card.query.best.query]:
            # Matching again has outdated the card, or the gate has asked about it since.
            again = card.query.best != session.queries[card.query.best.query].best
            self._show(card.query.best.query, None if again else card.view.episode.rank)
        status = events.ReviewStatus(
            review_tally(session.queries.values()),
            self._state(),
            int((session.cameras == QUERY).sum()),
            session.images_per_pair,
            session.features.encoded,
            session.updates,
            session.device.type,
            session.budget,
            session.effort,
            session.strictness,
        )
        if status != self._status:
            self._status = status
            self._emit(status)

    def _state(self) -> Literal["playing", "paused", "watching", "ended"]:
        if self._to_match:
            return "playing" if self._matching else "paused"
        if self._watcher:
            return "watching" if self._playing else "paused"
        return "ended"

    def _take_in(self) -> Job[None]:
        yield from self._watcher.take_in()
        self._to_match.extend(self.session.unmatched)
        yield from self._match()

    def _play(self, playing: bool) -> None:
        self._playing = playing
        self._matching.clear()
        if playing and self._to_match:
            self._matching.start(self._match())

    def _match(self) -> Job[None]:
        total = len(self._to_match)
        while self._to_match:
            progress = Progress("Matching", 1 - len(self._to_match) / total)
            yield from reported_as(progress, self.session.match(self._to_match[0]))
            self._to_match.popleft()

    def _learn(self) -> None:
        def job() -> Job[None]:
            yield from reported_as(Progress(LEARNING, 0.5), self.session.matcher())

        self._learning.clear()
        self._learning.start(job())

    def _show(self, query: int | None, rank: int | None = None) -> None:
        """With None, the most doubtful waiting prompt if there is one."""
        query = next(iter(self.session.waiting), None) if query is None else query
        self._card = None if query is None else view_match(self.session, query, rank)
        self._emit(events.MatchShown(self._card))

    def _answer(self, card: MatchView, answer: Answer) -> None:
        session, episode = self.session, card.view.episode
        before = read_identities(session.workspace, session.record.simulated)
        session.answer(episode, answer, self.operator, [c.episode.gallery for c in card.candidates])
        after = read_identities(session.workspace, session.record.simulated)
        for objection in objections(before, after)[:1]:
            self._emit(events.Notice(f"{objection} Undo takes this answer back.", "warning"))
        self._learn()
        settled = session.queries[episode.query].outcome is not None
        self._show(None if settled and session.waiting else episode.query)

    def _undo(self) -> None:
        if answer := self.session.undo():
            gallery = self.session.log.episode(answer.episode_id).gallery
            ranking = self.session.queries[answer.query].best.ranking_id
            self._learn()
            self._show(answer.query, self.session.log.ranks(ranking, [gallery])[gallery])
        else:
            self._emit(events.Notice("There is no answer to undo.", "done"))
            self.show_everything()
