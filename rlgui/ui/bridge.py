"""The window's only contact with the engine."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from rlgui.client import Client
from rlgui.client.console import Connected, ConsoleLink, Replied
from rlgui.protocol.access import TokenRole
from rlgui.protocol.dqn import Device
from rlgui.protocol.events import Event, Notice, SessionChanged, Snapshot
from rlgui.protocol.message import ConsoleRequest, Reply, Request
from rlgui.protocol.requests.people import Done
from rlgui.ui.launch import Remote

SomeEvent = TypeVar("SomeEvent", bound=Event)


def connect(place: Path | Remote, device: Device) -> Client:
    """On the link's thread, so that the window waits for none of these imports."""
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
        self._links: dict[Path | Remote, ConsoleLink] = {}  # with one that is yet to connect
        self._listeners: dict[type[Event], list[Callable[[Any], object]]] = defaultdict(list)
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def remote(self) -> bool:
        return isinstance(self.place, Remote)

    def open(self, place: Path | Remote, device: Device, first: list[Request[Any]]) -> None:
        """The engine that it has now stays, unless the new one can be joined."""
        if place not in self._links or not self._links[place].alive:
            deliver = partial(self._arrived.emit, place)
            self._links[place] = ConsoleLink(partial(connect, place, device), deliver)
        for request in first:
            self._links[place].send(request)
        if self.link is None or not self.link.alive:
            self.place, self.link = place, self._links[place]

    def stop(self) -> None:
        self.link = None
        while self._links:
            self._links.popitem()[1].close()

    def allows(self, request: type[Request[Any]] | Request[Any]) -> bool:
        return self.role in request.roles and not (self.remote and request.names_files)

    def send(self, request: Request[Reply], then: Callable[[Reply], object] | None = None) -> bool:
        """Never waits. `then` is given the reply; a refusal becomes a notice."""
        if self.link is None or not self.link.alive:
            # What a page asks for by itself, as it is shown, is no cause for a message.
            if not isinstance(request, ConsoleRequest) or request.names_files:
                self.announce(Notice("No workspace is open. Choose one on the start page."))
            return False
        if not self.allows(request):
            whose = "the service's own machine" if request.names_files else "an admin's token"
            self.announce(Notice(f"That needs {whose}."))
            return False
        self.link.send(request, then)
        return True

    def tell(self, done: Done) -> None:
        self.announce(Notice(done.text, "done"))
        for warning in done.warnings:
            self.announce(Notice(warning, "warning"))

    def on(self, kind: type[SomeEvent], listener: Callable[[SomeEvent], object]) -> None:
        self._listeners[kind].append(listener)

    def _deliver(self, place: Path | Remote, events: list[Event]) -> None:
        latest = {type(event): event for event in events}
        for event in events if place in self._links else ():
            if isinstance(event, Connected):
                self._switch_to(place, event)
            if isinstance(event, Replied):
                event.then(event.reply)
            elif not isinstance(event, Snapshot) or latest[type(event)] is event:
                self.announce(event)

    def _switch_to(self, place: Path | Remote, event: Connected) -> None:
        if self.link is not self._links[place]:
            self.announce(SessionChanged(None))
        self.place, self.link, self.role = place, self._links[place], event.joined.role
        for other in set(self._links) - {place}:
            self._links.pop(other).close()

    def announce(self, event: Event) -> None:
        for listener in self._listeners[type(event)]:
            listener(event)
