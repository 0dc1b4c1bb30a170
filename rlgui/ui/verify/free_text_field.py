"""The field that times any text. The keys stay in it: only their features leave."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence

from rlgui.features.free_text import KEYS, text_features
from rlgui.features.keystrokes import BACKSPACE, Stroke, key_name
from rlgui.ui.verify.typing_field import TimedField, identity, milliseconds

_SHOWN = 200  # characters


class FreeTextField(TimedField):
    """Typos, Backspace and pauses are part of how someone types, and so spoil nothing."""

    counted = Signal()

    def __init__(self) -> None:
        super().__init__("Type anything here")
        self.hop = KEYS  # keys from the start of one sample to that of the next

    @property
    def keys(self) -> int:
        return len(self._strokes)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        erases = event.key() == Qt.Key.Key_Backspace
        if event.matches(QKeySequence.StandardKey.Paste):
            self.spoiled.emit("Pasted text has no rhythm. Type it.")
        elif erases or self._is_character(event):
            self.setText(self.text()[:-1] if erases else (self.text() + event.text())[-_SHOWN:])
            if not event.isAutoRepeat() and identity(event) not in self._held:
                stroke = Stroke(
                    BACKSPACE if erases else key_name(event.text()), milliseconds(event)
                )
                self._strokes.append(stroke)
                self._held[identity(event)] = stroke

    def _released(self, stroke: Stroke) -> None:
        while self.keys >= KEYS and self._strokes[KEYS - 1].up is not None:
            entry = tuple(text_features(self._strokes[:KEYS], 1e-3).values())
            del self._strokes[: self.hop]
            self.typed.emit(entry)
        self.counted.emit()

    def _lost_keyboard(self) -> None:
        self._held.clear()
        self._strokes = [stroke for stroke in self._strokes if stroke.up is not None]
