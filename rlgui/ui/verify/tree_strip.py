"""A row of marks, one for each tree, that opens a tree by click or by key."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlgui.ui.theme import colour

_MOVES: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_OPENERS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class TreeStrip(QWidget):
    chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(f"{name}. Click one to open the tree.")
        self.setFixedHeight(20)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.marks: list[tuple[str, str]] = []
        self._current = 0

    def show_marks(self, marks: list[tuple[str, str]]) -> None:
        """A sign and the name of a colour for each tree."""
        self.marks = marks
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.marks:
            at = int(event.position().x() / self.width() * len(self.marks))
            self._current = min(at, len(self.marks) - 1)
            self.chosen.emit(self._current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.marks and event.key() in _MOVES:
            self._current = (self._current + _MOVES[event.key()]) % len(self.marks)
            self.update()
        elif self.marks and event.key() in _OPENERS:
            self.chosen.emit(self._current)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / max(len(self.marks), 1)
        with QPainter(self) as painter:
            for index, (sign, tint) in enumerate(self.marks):
                cell = QRectF(index * width, 0, width, self.height())
                if index == self._current and self.hasFocus():
                    painter.fillRect(cell, colour("accent", 0.3))
                painter.setPen(colour(tint))
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, sign
                )
