"""What one console has open, and the events that keep it up to date."""

import secrets
import time
from collections.abc import Iterator

from rlgui.engine.outbox import Outbox
from rlgui.engine.pacing import Every
from rlgui.engine.session import Listing, Rows, Session
from rlgui.errors import NotFound, RlguiError
from rlgui.jobs import Job, Progress, Result
from rlgui.protocol import events
from rlgui.protocol.access import Caller
from rlgui.protocol.records import SessionRecord, operator_of
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.requests.consoles import (
    FASTEST,
    Adjust,
    GiveAnswer,
    Play,
    ReviewRequest,
    Select,
    SessionRequest,
    SetPace,
    Undo,
)
from rlgui.protocol.verify.cards import Inspection

_UNREAD_PAGES = 20


class Console:
    """A window, or a command that is given rows."""

    def __init__(self, caller: Caller) -> None:
        self.id, self.caller = secrets.token_hex(8), caller
        self.operator = operator_of(caller)
        self.outbox = Outbox(caller.owner)
        self.read_at = time.monotonic()
        self.pace = SetPace(FASTEST, pause_on_prompt=False)
        self.session: Session | None = None
        self._record: SessionRecord | None = None
        self._working = events.Working(None)
        self._progress_due = Every(0.05)

    def emit(self, event: events.Event) -> None:
        self.outbox.add(event)

    def open(self, session: Session | None) -> None:
        if earlier := self.session:
            earlier.viewers.remove(self)
            earlier.prompts.hold(self.id, None)
            earlier.used_at = time.monotonic()
        self.session, self._record = session, session.record if session else None
        self.emit(events.SessionChanged(self._record))
        if session:
            session.viewers.append(self)
            session.tell_viewers()

    def show_work(self, progress: Progress | None, cancellable: bool) -> None:
        shared = self.session.progress if self.session else None
        working = events.Working(progress or shared, cancellable)
        before, now = self._working.progress, working.progress
        same_task = before and now and before.task == now.task
        if working != self._working and (not same_task or self._progress_due()):
            self._working = working
            self.emit(working)

    def show_desk(self, desk: events.DeskShown) -> None:
        pass

    def handle(self, request: SessionRequest) -> Job[None]:
        raise RlguiError("A console that takes rows has no card.")

    def refresh(self) -> None:
        """Called when all of the log is on disk."""

    def answered(self, item: int) -> None:
        pass

    def show_everything(self) -> None:
        pass


class CommandConsole(Console):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self.finishing = False
        self._pages: Iterator[Rows] | None = None

    def open(self, session: Session | None) -> None:
        if self.session and self.session.dropped and not session:
            self.emit(events.Notice(f"Session {self.session.record.id} was deleted meanwhile."))
        # The run is this command's, unless a window is watching it too.
        if self.session and self.session.viewers == [self]:
            self.session.play(False)
        super().open(session)
        self._pages = session.rows() if session else None

    def show_work(self, progress: Progress | None, cancellable: bool) -> None:
        if not progress and self.session and (status := self.session.status()).per_second:
            progress = Progress("Verifying", status.total and status.tally.seen / status.total)
        super().show_work(progress, cancellable)

    def refresh(self) -> None:
        if self.session is None or self._pages is None:
            return
        if self.finishing and self.session.viewers == [self]:
            self.session.play(False)
        while len(self.outbox) < _UNREAD_PAGES:
            if rows := next(self._pages):
                self.emit(events.RowsMade(rows))
                continue
            if self.finishing or self.session.status().stream == "ended":
                self.emit(self.session.finished())
                self._pages = None
            return


class WindowConsole(Console):
    _listing: Listing

    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self.pace = SetPace(4.0, pause_on_prompt=False)
        self._card: Inspection | MatchView | None = None
        self._borrowed = self._acting = False
        self._status: events.Status | None = None
        self._desk: events.DeskShown | None = None

    def show_desk(self, desk: events.DeskShown) -> None:
        if desk != self._desk:
            self._desk = desk
            self.emit(desk)

    def open(self, session: Session | None) -> None:
        super().open(session)
        self._card = None
        if session:
            self._listing = session.listing(self.emit)
            self.show_everything()

    def handle(self, request: SessionRequest) -> Job[None]:
        if (session := self.session) is None:
            return
        yield from session.ready()
        session.commit()
        try:
            yield from self._handle(session, request)
        except RlguiError:
            # The window takes no answer until it has been shown a card.
            if self.session is session and isinstance(request, ReviewRequest):
                self._show_again()
            raise

    def _handle(self, session: Session, request: SessionRequest) -> Job[None]:
        match request:
            case Play(playing):
                session.play(playing)
            case Adjust(controls):
                session.adjust(controls)
            case Select(item, rank):
                self._show(item, rank)
            case GiveAnswer():
                # An answer for a card that has gone is a stray repeat.
                if self._card and self._card.subject == request.item:
                    answering = session.answer(self._card, request, self.operator)
                    self._show((yield from self._own(answering)))
            case Undo():
                if undone := (yield from self._own(session.undo(self.operator))):
                    self._show(*undone)
                else:
                    self.emit(events.Notice("You have no answer to undo.", "done"))
                    self._show_again()
            case _:
                if (item := (yield from self._listing.handle(request))) is not None:
                    self._show(item, self._card.rank if self._card else None)
        self._show_status()

    def refresh(self) -> None:
        if (session := self.session) is None or not session.usable:
            return
        if session.record != self._record:
            self._record = session.record
            self.emit(events.SessionChanged(session.record))
        self._listing.refresh(self._card)
        if self._acting:
            pass
        elif self._card is None:
            if session.prompts.first_free(self.id) is not None:
                self._show(None)
        elif self._borrowed and session.prompts.held_by(self.id) is None:
            self._move_on("That prompt lay unanswered, and went to another operator.")
        elif newer := session.outdated(self._card):
            self._show(*newer)
        self._show_status()

    def answered(self, item: int) -> None:
        self._listing.answered(item, mine=self._acting)
        if self._card and self._card.item == item and not self._acting:
            assert self.session
            if self._borrowed and item not in self.session.waiting():
                self._move_on("That prompt was closed by another operator, or by its deadline.")
            else:
                self._show_again()

    def show_everything(self) -> None:
        self._status = None
        self._listing.show_everything()
        self._show_again()
        self._show_status()

    def _own(self, job: Job[Result]) -> Job[Result]:
        self._acting = True
        try:
            return (yield from job)
        finally:
            self._acting = False

    def _move_on(self, why: str) -> None:
        self.emit(events.Notice(why, "done"))
        self._show(None)

    def _show_again(self) -> None:
        try:
            self._show(*((self._card.item, self._card.rank) if self._card else (None,)))
        except NotFound:
            self._show(None)

    def _show(self, item: int | None, rank: int | None = None) -> None:
        """With None, the first prompt that no other operator has."""
        if (session := self.session) is None:
            return
        first = session.prompts.first_free(self.id)
        item = first if item is None else item
        self._card = None if item is None else session.card(item, rank, item == first)
        session.prompts.hold(self.id, item)
        self._borrowed = session.prompts.held_by(self.id) is not None
        self.emit(events.CardShown(self._card))

    def _show_status(self) -> None:
        if self.session and (status := self.session.status()) != self._status:
            self._status = status
            self.emit(status)
