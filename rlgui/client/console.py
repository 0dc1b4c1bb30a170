"""A window's line to its engine: it sends without waiting, and joins anew after a break."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from rlgui.client import Client
from rlgui.errors import Cancelled, Forbidden, NotFound, RlguiError, Unauthorised
from rlgui.jobs import Progress, on_a_thread
from rlgui.protocol import events
from rlgui.protocol.message import Request
from rlgui.protocol.requests.consoles import (
    Join,
    Joined,
    Leave,
    ReadEvents,
    Serve,
    SetOperator,
    SetPace,
)
from rlgui.protocol.requests.sessions import WatchSession

_WAIT_SECONDS, _RETRY_SECONDS = 5.0, 0.5
# A request whose reply is this late no longer holds up those behind it.
PATIENCE_SECONDS = 10.0
_REMEMBERED = SetOperator, SetPace, Serve
_LOST = "The engine has stopped, or cannot be reached. Every answer shown as taken is saved."


@dataclass(frozen=True)
class Connected(events.Event):
    joined: Joined


@dataclass(frozen=True)
class Replied(events.Event):
    then: Callable[[Any], object]
    reply: Any  # or the refusal


class _Sent(NamedTuple):
    request: Request[Any]
    done: threading.Event


class ConsoleLink:
    """`deliver` is called on its own threads."""

    def __init__(
        self, connect: Callable[[], Client], deliver: Callable[[list[events.Event]], object]
    ) -> None:
        self._connect, self._deliver = connect, deliver
        self.client: Client | None = None
        self._console, self._session_id = "", 0
        self._choices: dict[type, Request[Any]] = {}  # to make again after a break
        self._queue: queue.SimpleQueue[_Sent | None] = queue.SimpleQueue()
        self._joined, self._closing = threading.Event(), threading.Event()
        self._lost = False
        self._unanswered: dict[threading.Event, tuple[Request[Any], Callable[[Any], object]]] = {}
        self._delivering = threading.Lock()
        self._reader = threading.Thread(target=self._read, name="rlgui-events", daemon=True)
        self._reader.start()
        threading.Thread(target=self._send, name="rlgui-requests", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._reader.is_alive()

    @property
    def joined(self) -> bool:
        """Says whether it has joined, and is in touch with the engine."""
        return bool(self._console) and self.alive and not self._lost

    def send(self, request: Request[Any], then: Callable[[Any], object]) -> None:
        """Requests go in order. `then` is delivered with the reply, or with the refusal."""
        if isinstance(request, _REMEMBERED):
            self._choices[type(request)] = request
        sent = _Sent(request, threading.Event())
        self._unanswered[sent.done] = request, then
        self._queue.put(sent)

    def close(self) -> None:
        """Answers that were sent are saved first."""
        self._closing.set()
        self._queue.put(None)
        if self._joined.is_set() and self.client:
            for done, (request, _) in list(self._unanswered.items()):
                if request.vital:
                    done.wait(_WAIT_SECONDS)
            with suppress(RlguiError):
                self.client.call(Leave(), self._console)
        # Here, since the window may be gone by the time that a late reply comes.
        for done in list(self._unanswered):
            self._reply(done, Cancelled("The console is closing."))
        self._joined.set()
        if self.client:
            self.client.close()
        self._reader.join(_WAIT_SECONDS)

    def _send(self) -> None:
        while sent := self._queue.get():
            self._joined.wait()
            on_a_thread(partial(self._call, sent))
            if not sent.request.slow:
                sent.done.wait(PATIENCE_SECONDS)

    def _call(self, sent: _Sent) -> None:
        try:
            if self.client and (sent.request.vital or not self._closing.is_set()):
                self._reply(sent.done, self.client.call(sent.request, self._console))
        except RlguiError as error:
            self._reply(sent.done, error)
        finally:
            sent.done.set()

    def _reply(self, done: threading.Event, reply: object) -> None:
        with self._delivering:
            if waiting := self._unanswered.pop(done, None):
                self._deliver([Replied(waiting[1], reply)])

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
                    ReadEvents(after, 0 if self._lost else _WAIT_SECONDS), self._console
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
                # Replies may have been lost, so the window is to ask for everything again.
                for request in self._watching():
                    self.send(request, lambda _: None)
            after, self._lost = batch.after, False
            for event in batch.events:
                if isinstance(event, events.SessionChanged):
                    self._session_id = event.session.id if event.session else 0
            self._deliver(list(batch.events))

    def _watching(self) -> list[WatchSession]:
        return [WatchSession(self._session_id)] if self._session_id else []

    def _join(self, client: Client) -> int:
        again, joined = bool(self._console), client.call(Join())
        self._console = joined.console
        self._deliver([events.Working(None), Connected(joined)])
        for request in [*self._choices.values(), *self._watching()] if again else ():
            try:
                client.call(request, self._console)
            except RlguiError as error:
                self._deliver([events.Notice(str(error))])
        self._joined.set()
        return 0
