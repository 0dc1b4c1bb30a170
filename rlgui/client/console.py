"""A window's line to its engine: it sends without waiting, and joins anew after a break."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rlgui.client import Client
from rlgui.errors import Forbidden, NotFound, RlguiError, Unauthorised
from rlgui.jobs import Progress
from rlgui.protocol import events
from rlgui.protocol.message import Request
from rlgui.protocol.requests.claims import Join, Joined, Leave, ReadEvents
from rlgui.protocol.requests.consoles import (
    GiveAnswer,
    Serve,
    SetOperator,
    SetPace,
    Undo,
    WatchSession,
)

_WAIT_SECONDS, _RETRY_SECONDS = 5.0, 0.5
_VITAL = GiveAnswer, Undo
_REMEMBERED = SetOperator, SetPace, Serve
_LOST = "The engine has stopped, or cannot be reached. Every answer shown as taken is saved."


@dataclass(frozen=True)
class Connected(events.Event):
    joined: Joined


@dataclass(frozen=True)
class Replied(events.Event):
    then: Callable[[Any], object]
    reply: Any


class ConsoleLink:
    """`deliver` is called on its own threads."""

    def __init__(
        self, connect: Callable[[], Client], deliver: Callable[[list[events.Event]], object]
    ) -> None:
        self._connect, self._deliver = connect, deliver
        self.client: Client | None = None
        self._console, self._session_id = "", 0
        self._choices: dict[type, Request[Any]] = {}  # to make again after a break
        self._queue: queue.SimpleQueue[tuple[Request[Any], Any] | None] = queue.SimpleQueue()
        self._joined, self._closing = threading.Event(), threading.Event()
        self._lost = False
        self._last_vital: threading.Event | None = None
        self._reader = threading.Thread(target=self._read, name="rlgui-events", daemon=True)
        self._reader.start()
        threading.Thread(target=self._send, name="rlgui-requests", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._reader.is_alive()

    @property
    def joined(self) -> bool:
        """And in touch with the engine."""
        return bool(self._console) and self.alive and not self._lost

    def send(self, request: Request[Any], then: Callable[[Any], object] | None = None) -> None:
        if isinstance(request, _REMEMBERED):
            self._choices[type(request)] = request
        if isinstance(request, _VITAL):
            then = self._last_vital = threading.Event()  # type: ignore[assignment]
        self._queue.put((request, then))

    def close(self) -> None:
        """Answers that were sent are saved first."""
        self._closing.set()
        self._queue.put(None)
        if self._joined.is_set() and self.client:
            if self._last_vital:
                self._last_vital.wait(_WAIT_SECONDS)
            with suppress(RlguiError):
                self.client.call(Leave(self._console))
        self._joined.set()
        if self.client:
            self.client.close()
        self._reader.join(_WAIT_SECONDS)

    def _send(self) -> None:
        while sent := self._queue.get():
            request, then = sent
            self._joined.wait()
            if request.slow:
                threading.Thread(
                    target=self._call, args=sent, name="rlgui-job", daemon=True
                ).start()
            else:
                self._call(request, then)

    def _call(self, request: Request[Any], then: Any) -> None:
        try:
            if self.client and (isinstance(request, _VITAL) or not self._closing.is_set()):
                reply = self.client.call(request, self._console)
                if callable(then):
                    self._deliver([Replied(then, reply)])
        except RlguiError as error:
            self._deliver([events.Notice(str(error))])
        finally:
            if isinstance(then, threading.Event):
                then.set()

    def _read(self) -> None:
        self._deliver([events.Working(Progress("Starting"))])
        try:
            self.client = client = self._connect()
            if self._closing.is_set():
                client.close()
            self._follow(client)
        except RlguiError as error:
            if not self._closing.is_set():
                self._deliver([events.Working(None), events.Notice(str(error))])
                if self.client:
                    self.client.close()

    def _follow(self, client: Client) -> None:
        after = 0
        while not self._closing.is_set():
            try:
                if not self._joined.is_set():
                    after = self._join(client)
                batch = client.call(
                    ReadEvents(self._console, after, _WAIT_SECONDS * (not self._lost))
                )
            except NotFound:
                self._joined.clear()
                continue
            except RlguiError as error:
                if not self._console or isinstance(error, Unauthorised | Forbidden):
                    raise
                if not self._lost and not self._closing.is_set():
                    self._deliver([events.Notice(_LOST), events.Working(Progress("Reconnecting"))])
                self._lost = not self._closing.wait(_RETRY_SECONDS)
                continue
            if self._lost:
                self._deliver([events.Working(None), events.Notice("The engine is back.", "done")])
            after, self._lost = batch.after, False
            for event in batch.events:
                if isinstance(event, events.SessionChanged):
                    self._session_id = event.session.id if event.session else 0
            self._deliver(list(batch.events))

    def _join(self, client: Client) -> int:
        again, joined = bool(self._console), client.call(Join())
        self._console = joined.console
        self._deliver([events.Working(None), Connected(joined)])
        resume = [WatchSession(self._session_id)] * bool(self._session_id)
        for request in [*self._choices.values(), *resume] if again else ():
            try:
                client.call(request, self._console)
            except RlguiError as error:
                self._deliver([events.Notice(str(error))])
        self._joined.set()
        return 0
