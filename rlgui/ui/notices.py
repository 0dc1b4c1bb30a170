"""Messages above the page. They never take the keyboard or stop the stream."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from rlgui.session.events import Notice
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets.basics import button, column, label, row

_MOST = 3
_DONE_MILLISECONDS = 6000
_SIGNS = {"done": "✓", "warning": "⚠", "error": "✕"}


class Notices(QWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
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
        text = label(notice.text, wrap=True)
        text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = button("Dismiss", lambda: self._remove(notice.text), "nav")
        frame = self._shown[notice.text] = QFrame()
        frame.setProperty("role", notice.level)
        frame.setAccessibleName(f"{notice.level}: {notice.text}")
        layout = row(label(_SIGNS[notice.level], "heading"), (text, 1), dismiss)
        layout.setContentsMargins(LARGE, 0, SMALL, 0)
        frame.setLayout(layout)
        self._column.addWidget(frame)
        self.show()
        if notice.level == "done":
            QTimer.singleShot(_DONE_MILLISECONDS, frame, lambda: self._remove(notice.text))

    def clear(self) -> None:
        for text in self.texts:
            self._remove(text)

    def _remove(self, text: str) -> None:
        if frame := self._shown.pop(text, None):
            frame.hide()
            frame.deleteLater()
        self.setVisible(bool(self._shown))
