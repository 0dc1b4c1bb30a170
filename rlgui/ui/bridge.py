"""The window's only contact with the worker thread."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractEventDispatcher, QObject, Qt, QTimer, Signal

from rlgui.engine.loop import Worker
from rlgui.protocol.events import Event, Notice, Snapshot
from rlgui.protocol.requests import Command

_FRAME_MILLISECONDS = 16

SomeEvent = TypeVar("SomeEvent", bound=Event)


class Bridge(QObject):
    """Collects the worker's events once a frame, and hands them out on the window's thread."""

    _answered = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker()
        self._listeners: dict[type[Event], list[Callable[[Any], object]]] = defaultdict(list)
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._deliver)
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._worker.on_answered = self._answered.emit

    def take_turns(self) -> None:
        """For an application that runs its event loop, and so says when it is idle."""
        loop, idle = QAbstractEventDispatcher.instance(), self._worker.window_idle
        loop.awake.connect(idle.clear)
        loop.aboutToBlock.connect(idle.set)

    def start(self) -> None:
        self._worker.start()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._worker.stop()

    def send(self, command: Command) -> bool:
        if not (taken := self._worker.send(command)):
            self.announce(Notice("rlgui is busy and did not take that. Try again in a moment."))
        return taken

    def on(self, kind: type[SomeEvent], listener: Callable[[SomeEvent], object]) -> None:
        self._listeners[kind].append(listener)

    def _deliver(self) -> None:
        events = self._worker.take_events()
        latest = {type(event): event for event in events}
        for event in events:
            if not isinstance(event, Snapshot) or latest[type(event)] is event:
                self.announce(event)

    def announce(self, event: Event) -> None:
        for listener in self._listeners[type(event)]:
            listener(event)
