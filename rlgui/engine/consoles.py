"""A console as the engine knows it: its operator, the session that it watches, and its events."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from rlgui.engine.pacing import Every
from rlgui.engine.session import Rows, Session
from rlgui.engine.tasks import Task
from rlgui.names import without_folders
from rlgui.notices import Pending
from rlgui.protocol.access import Caller
from rlgui.protocol.events import (
    DeskChanged,
    EngineEvent,
    Notice,
    SessionChanged,
    Snapshot,
    Status,
    Working,
)
from rlgui.protocol.records import operator_of
from rlgui.protocol.requests.consoles import FASTEST, EventBatch, SetPace
from rlgui.protocol.sessions import SessionRecord, without_paths

MOST_EVENTS = 1000


class Console:
    """Its events are kept until it has shown that it has them."""

    def __init__(self, caller: Caller, is_command: bool) -> None:
        self.id, self.caller, self.is_command = secrets.token_hex(8), caller, is_command
        self.operator = operator_of(caller)
        self.read_at = time.monotonic()
        self.pace = SetPace(FASTEST if is_command else 4.0, pause_on_prompt=False)
        self.session: Session | None = None
        self.pages: Iterator[Rows] = iter(())  # of a command's output
        self._events: list[tuple[int, EngineEvent]] = []
        self._count = self._announced = 0
        self._latest: dict[type, Snapshot] = {Working: Working(None)}
        self._record: SessionRecord | None = None
        self._progress_due = Every(0.05)

    @property
    def is_far_behind(self) -> bool:
        return len(self._events) > MOST_EVENTS

    def cares_about(self, notice: Pending) -> bool:
        record = self._record
        return (
            notice.concerns(record.id, record.gallery_id) if record else notice.concerns(None, None)
        )

    def emit(self, event: EngineEvent) -> None:
        if isinstance(event, Snapshot):
            if self._latest.get(type(event)) == event:
                return
            self._latest[type(event)] = event
            self._events = [held for held in self._events if type(held[1]) is not type(event)]
        elif isinstance(event, Notice) and not self.caller.owner:
            event = replace(event, text=without_folders(event.text))
        self._count += 1
        self._events.append((self._count, event))

    def take_news(self) -> bool:
        """Says whether it has had an event since the last call."""
        before, self._announced = self._announced, self._count
        return before < self._count

    def events_after(self, number: int) -> EventBatch:
        self._events = [held for held in self._events if held[0] > number]
        return EventBatch(tuple(event for _, event in self._events), self._count)

    def watch(self, session: Session | None) -> None:
        if earlier := self.session:
            earlier.watchers.remove(self)
            earlier.prompts.give_back(self.id)
            earlier.used_at = time.monotonic()
            # The run is this command's, unless a window is watching it too.
            if self.is_command and not earlier.watchers:
                earlier.play(False)
        self.session = session
        if session:
            session.watchers.append(self)
            self.pages = session.rows()
        self.show_session()

    def apply_pace(self) -> None:
        if self.session:
            self.session.set_pace(self.pace, watched=not self.is_command)

    def take_up(self, session: Session, goes_on: bool) -> None:
        """Watches and plays a session that it has started, or that `goes_on` from before."""
        self.watch(session)
        self.apply_pace()
        session.play(True)
        if goes_on:
            status = session.status()
            text = (
                f"Going on with session {session.record.id} after its {status.tally.seen:,} "
                f"results, with its method, at strictness {status.strictness:g} and budget "
                f"{status.budget:g}; --fresh starts a new one."
            )
            self.emit(Notice(text, "done"))

    def show_session(self, reload: bool = True) -> None:
        self._record = record = self.session.record if self.session else None
        self._latest.pop(Status, None)
        self.emit(
            SessionChanged(
                record if self.caller.owner or not record else without_paths(record), reload
            )
        )

    def show_state(self, desk: DeskChanged | None) -> None:
        if desk:
            self.emit(desk)
        if (session := self.session) and session.usable:
            if session.record != self._record:
                self.show_session(reload=False)
            free = session.prompts.first_free(self.id) is not None
            self.emit(replace(session.status(), prompt_free=free))

    def show_work(self, task: Task | None) -> None:
        progress = task.progress if task else self.session.progress if self.session else None
        before = cast(Working, self._latest[Working]).progress
        if not (before and progress and before.task == progress.task) or self._progress_due():
            self.emit(Working(progress, bool(task and task.cancellable)))
