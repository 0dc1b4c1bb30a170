"""Two ways to keep what is shown up to date: on a timer, and when the engine tells of a change."""

from collections.abc import Callable
from typing import Generic

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from rlgui.client.console import Connected
from rlgui.errors import RlguiError
from rlgui.protocol.message import Reply, Request
from rlgui.ui.bridge import Bridge


class Polling(QObject):
    def __init__(
        self, page: QWidget, bridge: Bridge, ask: Callable[[], object], seconds: float = 3
    ) -> None:
        super().__init__(page)
        self._page, self._bridge, self._ask = page, bridge, ask
        self._timer = QTimer(self, interval=round(1000 * seconds))
        self._timer.timeout.connect(self.now)
        page.installEventFilter(self)
        bridge.on(Connected, self.now)

    def now(self, *_: object) -> None:
        if self._page.isVisible() and self._bridge.joined:
            self._ask()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._timer.start()
            self.now()
        elif event.type() == QEvent.Type.Hide:
            self._timer.stop()
        return False


class Refresher(QObject, Generic[Reply]):
    """Asks about the open session when told to, but once at a time and not within `seconds`."""

    def __init__(
        self,
        bridge: Bridge,
        request: Callable[[int], Request[Reply] | None],
        show: Callable[[Reply], object],
        seconds: float = 0,
    ) -> None:
        super().__init__(bridge)
        self._bridge, self._request, self._show, self.seconds = bridge, request, show, seconds
        self._wanted = self._busy = False
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._ask)

    def refresh(self, at_once: bool = False) -> None:
        if at_once:
            self._pause.stop()
        self._wanted = True
        self._ask()

    def _ask(self) -> None:
        if self._wanted and not (self._busy or self._pause.isActive()):
            self._wanted = False
            if request := self._request(self._bridge.session_id):
                self._busy = self._bridge.ask(request, self._take, self._take)
                if self.seconds:
                    self._pause.start(round(1000 * self.seconds))

    def _take(self, reply: Reply | RlguiError) -> None:
        """A refusal is no news, since the operator asked for nothing."""
        self._busy = False
        if not isinstance(reply, RlguiError):
            self._show(reply)
        self._ask()
