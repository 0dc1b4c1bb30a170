"""The window's only contact with the engine."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from rlgui.client import Client
from rlgui.client.console import Connected, ConsoleLink, Replied
from rlgui.errors import Cancelled, RlguiError
from rlgui.protocol.access import TokenRole
from rlgui.protocol.controls import Controls
from rlgui.protocol.dqn import Device
from rlgui.protocol.events import Event, Notice, SessionChanged, Snapshot
from rlgui.protocol.message import Done, Reply, Request
from rlgui.protocol.requests.sessions import AdjustSession, WatchSession
from rlgui.ui.launch import Remote

SomeEvent = TypeVar("SomeEvent", bound=Event)


def connect(place: Path | Remote, device: Device) -> Client:
    """Runs on the link's thread, so that the window waits for none of these imports."""
    from rlgui.client.http import HttpClient
    from rlgui.client.workspace import WorkspaceClient

    if isinstance(place, Remote):
        return HttpClient(*place)
    return WorkspaceClient(place, device, in_child=True)


class Bridge(QObject):
    """Hands the engine's events out on the window's thread."""

    _arrived = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.place: Path | Remote | None = None  # of the engine that it sends to
        self.role = TokenRole.ADMIN
        self.link: ConsoleLink | None = None
        self.session_id = 0  # of the session that the console watches
        self._links: dict[Path | Remote, ConsoleLink] = {}  # with one that is yet to connect
        self._listeners: dict[type[Event], list[Callable[[Any], object]]] = defaultdict(list)
        self._wanted: tuple[int, Callable[[], object]] | None = None
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def remote(self) -> bool:
        return isinstance(self.place, Remote)

    @property
    def joined(self) -> bool:
        return self.link is not None and self.link.joined

    def open(self, place: Path | Remote, device: Device, first: list[Request[Any]]) -> None:
        """The engine that it has now stays, unless the new one can be joined."""
        if place not in self._links or not self._links[place].alive:
            deliver = partial(self._arrived.emit, place)
            self._links[place] = ConsoleLink(partial(connect, place, device), deliver)
        for request in first:
            self._links[place].send(request, partial(_hand_over, None, self.refuse))
        if self.link is None or not self.link.alive:
            self.place, self.link = place, self._links[place]

    def stop(self) -> None:
        self.link = None
        while self._links:
            self._links.popitem()[1].close()

    def allows(self, request: type[Request[Any]] | Request[Any]) -> bool:
        return self.role in request.roles and not (self.remote and request.names_files)

    def send(
        self,
        request: Request[Reply],
        then: Callable[[Reply], object] | None = None,
        refused: Callable[[RlguiError], object] | None = None,
    ) -> bool:
        """Never waits. `then` is given the reply. Without `refused`, a refusal becomes a notice."""
        if self.link is None or not self.link.alive:
            self.announce(Notice("No workspace is open. Choose one on the start page."))
            return False
        if not self.allows(request):
            whose = "the service's own machine" if request.names_files else "an admin's token"
            self.announce(Notice(f"That needs {whose}."))
            return False
        self.link.send(request, partial(_hand_over, then, refused or self.refuse))
        return True

    def ask(
        self,
        request: Request[Reply],
        then: Callable[[Reply], object] | None = None,
        refused: Callable[[RlguiError], object] | None = None,
    ) -> bool:
        """Sends a request about the open session.

        If another is open by then, it counts as cancelled.
        """

        def replied(reply: Any) -> None:
            if (self.place, self.session_id) != asked_in:
                reply = Cancelled("Another session is open.")
            _hand_over(then, refused or self.refuse, reply)

        asked_in = self.place, self.session_id
        return bool(self.session_id) and self.send(request, replied, replied)

    def watch(self, session: int, then: Callable[[], object]) -> None:
        """Opens a session, unless it is open. `then` is called once the window shows it."""
        self._wanted = session, then
        if session == self.session_id:
            self._go_on()
        else:
            self.send(WatchSession(session))

    def _go_on(self) -> None:
        if self._wanted and self._wanted[0] == self.session_id:
            then, self._wanted = self._wanted[1], None
            then()

    def adjust(self, controls: Controls) -> None:
        self.ask(AdjustSession(self.session_id, controls))

    def refuse(self, error: RlguiError) -> None:
        if not isinstance(error, Cancelled):
            self.announce(Notice(str(error)))

    def tell(self, done: Done) -> None:
        self.announce(Notice(done.text, "done"))
        for warning in done.warnings:
            self.announce(Notice(warning, "warning"))

    def on(self, kind: type[SomeEvent], listener: Callable[[SomeEvent], object]) -> None:
        self._listeners[kind].append(listener)

    def _deliver(self, place: Path | Remote, events: list[Event]) -> None:
        latest = {type(event): event for event in events}
        for event in events:
            if isinstance(event, Replied):
                event.then(event.reply if place in self._links else Cancelled("It was closed."))
            elif place in self._links:
                if isinstance(event, Connected):
                    self._switch_to(place, event)
                if not isinstance(event, Snapshot) or latest[type(event)] is event:
                    self.announce(event)

    def _switch_to(self, place: Path | Remote, event: Connected) -> None:
        if self.link is not self._links[place]:
            self.announce(SessionChanged(None))
        self.place, self.link, self.role = place, self._links[place], event.joined.role
        for other in set(self._links) - {place}:
            self._links.pop(other).close()

    def announce(self, event: Event) -> None:
        if isinstance(event, SessionChanged):
            self.session_id = event.session.id if event.session else 0
        for listener in self._listeners[type(event)]:
            listener(event)
        if isinstance(event, SessionChanged):
            self._go_on()


def _hand_over(then: Any, refused: Any, reply: Any) -> None:
    if listener := refused if isinstance(reply, RlguiError) else then:
        listener(reply)
