"""Messages that float over a corner of the page, so that no button moves under the pointer."""

import re

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from rlgui.protocol.events import Notice
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets.basics import button, column, label, row

_MOST = 3
_WIDTH = 504
_DONE_MILLISECONDS = 6000
_SIGNS = {"done": "✓", "warning": "⚠", "error": "✕"}


class Notices(QWidget):
    def __init__(self, bridge: Bridge, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        over.installEventFilter(self)
        self._shown: dict[str, QFrame] = {}
        self._column = column(spacing=SMALL)
        self.setLayout(self._column)
        self.hide()
        bridge.on(Notice, self.add)

    @property
    def texts(self) -> list[str]:
        return list(self._shown)

    def add(self, notice: Notice) -> None:
        self._remove(notice.text)
        if len(self._shown) >= _MOST:
            self._remove(self.texts[0])
        # A long path may break after any slash.
        text = label(re.sub(r"([/\\])", "\\1\u200b", notice.text), wrap=True)
        text.setMinimumWidth(1)
        dismiss = button("Dismiss", lambda: self._remove(notice.text), "nav")
        frame = self._shown[notice.text] = QFrame()
        frame.setProperty("role", notice.level)
        frame.setAccessibleName(f"{notice.level}: {notice.text}")
        layout = row(label(_SIGNS[notice.level], "heading"), (text, 1), dismiss)
        layout.setContentsMargins(LARGE, SMALL, SMALL, SMALL)
        frame.setLayout(layout)
        self._column.addWidget(frame)
        frame.show()
        self._place()
        if notice.level == "done":
            QTimer.singleShot(_DONE_MILLISECONDS, frame, lambda: self._remove(notice.text))

    def clear(self) -> None:
        for text in self.texts:
            self._remove(text)

    def _remove(self, text: str) -> None:
        if frame := self._shown.pop(text, None):
            frame.hide()
            frame.deleteLater()
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        width = min(_WIDTH, self._over.width())
        height = self._column.totalHeightForWidth(width) if self._shown else 0
        self.setGeometry(0, self._over.height() - height, width, height)
        self.setVisible(bool(self._shown))
        self.raise_()
