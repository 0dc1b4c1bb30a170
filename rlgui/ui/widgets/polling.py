"""Keeps a page up to date while it is in view."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from rlgui.client.console import Connected
from rlgui.ui.bridge import Bridge

_MILLISECONDS = 3000


class Polling(QObject):
    def __init__(self, page: QWidget, bridge: Bridge, ask: Callable[[], object]) -> None:
        super().__init__(page)
        self._page, self._bridge, self._ask = page, bridge, ask
        self._timer = QTimer(self, interval=_MILLISECONDS)
        self._timer.timeout.connect(self.now)
        page.installEventFilter(self)
        bridge.on(Connected, self.now)

    def now(self, *_: object) -> None:
        if self._page.isVisible() and self._bridge.link and self._bridge.link.joined:
            self._ask()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._timer.start()
            self.now()
        elif event.type() == QEvent.Type.Hide:
            self._timer.stop()
        return False
