"""Keys are timed only in a field of this kind. This one takes a fixed phrase."""

import time

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from rlgui.features.free_text import KEYS, text_features
from rlgui.features.keystrokes import BACKSPACE, Stroke, key_name, timings
from rlgui.ui.keys import LETTERS

_LONGEST_PAUSE_MS = 5000
_RESTARTS = (Qt.Key.Key_Backspace, Qt.Key.Key_Delete, Qt.Key.Key_Escape)
_ENTERS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_Modifier = Qt.KeyboardModifier
_SHOWN = 200  # characters


class TimedField(QLineEdit):
    typed = Signal(object)  # one sample's values
    spoiled = Signal(str)  # why

    def __init__(self, name: str) -> None:
        # Read-only, so that only keys put text in: no paste, drop or input method.
        super().__init__(readOnly=True)
        self.setAccessibleName(name)
        self.setProperty("role", "typing")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.phrase = ""
        self._strokes: list[Stroke] = []
        self._held: dict[int, Stroke] = {}

    def restart(self, why: str = "") -> None:
        if why and self.text():
            self.spoiled.emit(why)
        self._strokes, self._held = [], {}
        self.clear()

    def event(self, event: QEvent) -> bool:
        # Y, N and P belong to the text here, and are not the page's shortcuts.
        if event.type() == QEvent.Type.ShortcutOverride:
            assert isinstance(event, QKeyEvent)
            event.setAccepted(self._is_character(event) or event.key() in _RESTARTS)
            return True
        return super().event(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and (stroke := self._held.pop(identity(event), None)):
            stroke.up = milliseconds(event)
            self._released(stroke)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._lost_keyboard()
        super().focusOutEvent(event)

    def _released(self, stroke: Stroke) -> None:
        raise NotImplementedError

    def _lost_keyboard(self) -> None:
        raise NotImplementedError

    def _is_character(self, event: QKeyEvent) -> bool:
        held, text = event.modifiers(), event.text()
        # Windows reports AltGr as Ctrl with Alt, and on macOS Option types characters of its own.
        control, alt = bool(held & _Modifier.ControlModifier), bool(held & _Modifier.AltModifier)
        by_option = text in self.phrase and text.lower() not in LETTERS
        command = control != alt and (control or not by_option)
        return len(text) == 1 and text.isprintable() and not command


class TypingField(TimedField):
    """An entry ends when its last key comes up. Only one typed straight through is kept."""

    def __init__(self) -> None:
        super().__init__("Type the phrase here")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        if event.matches(QKeySequence.StandardKey.Paste):
            self.restart()
            self.spoiled.emit("Pasted text has no rhythm. Type it.")
        elif event.key() in _RESTARTS:
            self.restart("Cleared: a corrected entry has another rhythm. Start again.")
        elif event.key() in _ENTERS and self.text() != self.phrase:
            self.restart("That was not the phrase. Start again.")
        elif self._is_character(event):
            self._press(event)

    def _released(self, stroke: Stroke) -> None:
        if stroke.up is not None and stroke.up < stroke.down:
            self.restart("The keyboard's clock jumped. Start again.")
        elif self.text() == self.phrase and not self._held:
            entry = tuple(timings(self._strokes, 1e-3))
            self.restart()
            self.typed.emit(entry)

    def _lost_keyboard(self) -> None:
        self.restart("The field lost the keyboard in the middle of an entry. Start again.")

    def _press(self, event: QKeyEvent) -> None:
        stroke = Stroke(key_name(event.text()), milliseconds(event))
        # Some systems repeat a held key without saying so.
        if identity(event) in self._held:
            return
        if self._strokes and not 0 <= stroke.down - self._strokes[-1].down <= _LONGEST_PAUSE_MS:
            self.restart("That pause was too long. Start again.")
        self._strokes.append(stroke)
        self._held[identity(event)] = stroke
        self.setText(self.text() + event.text())
        if not self.phrase.startswith(self.text()):
            self.spoiled.emit("A typo. Press Backspace, and start again.")


def identity(event: QKeyEvent) -> int:
    """Returns the physical key: with Shift let go first, ! comes up as 1."""
    return (
        event.nativeScanCode()
        if event.nativeScanCode() > 1
        else event.nativeVirtualKey() or event.key()
    )


def milliseconds(event: QKeyEvent) -> float:
    """The system's stamp, which a busy window does not delay. A synthetic event has none."""
    return event.timestamp() or 1000 * time.monotonic()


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
