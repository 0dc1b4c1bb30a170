"""Makes one press give one answer, to the card that the operator was reading."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton, QWidget

from rlgui.protocol.events import Notice
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import USUAL, button, shortcut

# Nobody reads a card this fast, so a press that comes sooner was meant for the one before.
READING_SECONDS = 0.25


class _AnswerButton(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Qt would count the second half of a double click as another press."""


class AnswerButtons:
    def __init__(self, bridge: Bridge, card: QWidget, undo: Callable[[], bool]) -> None:
        self._card = card
        self._sent = False
        self._shown_at = 0.0
        # The card is about to change, so an answer given meanwhile would be for the wrong one.
        self.undo = button("Undo", lambda: self._act(undo), tip="The last answer (Ctrl+Z)")
        shortcut(card, "Ctrl+Z", self.undo.click)
        bridge.on(Notice, lambda notice: self.card_shown() if notice.level == "error" else None)

    @property
    def ready(self) -> bool:
        return not self._sent and time.monotonic() - self._shown_at >= READING_SECONDS

    def card_shown(self) -> None:
        self._sent, self._shown_at = False, time.monotonic()

    def _act(self, action: Callable[[], bool]) -> None:
        """If it sent something, answers are ignored until the next card, or a refusal."""
        self._sent = action()

    def button(self, text: str, key: str, role: str, action: Callable[[], bool]) -> QPushButton:
        made = _AnswerButton()
        made.setProperty("role", role)
        made.setProperty(USUAL, key)
        relabel(made, text, key)
        made.setMinimumWidth(88)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        made.clicked.connect(lambda: self._act(action) if self.ready else None)
        # The second form works while a field has the keyboard.
        for keys in (key, f"Alt+{key}"):
            shortcut(self._card, keys, made.click)
        return made


def relabel(made: QPushButton, text: str | None = None, key: str | None = None) -> None:
    """An answer's button shows its text and its key; either may change."""
    if text is not None:
        made.setAccessibleName(text)
    made.setProperty("key", key or made.property("key"))
    made.setText(f"{made.accessibleName()}   {made.property('key')}".replace("&", "&&"))
