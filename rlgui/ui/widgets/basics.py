"""Short ways to build the plain parts of a page. Users' text is never taken for markup."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QTextBrowser,
    QWidget,
)
from shiboken6 import isValid

from rlgui.protocol.message import Reply
from rlgui.ui.theme import LARGE, MEDIUM, colour

STRETCH = None
TYPING_MILLISECONDS = 250
USUAL = "usual key"  # a property of whatever has a key that can be changed
Item: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


class Line(QLabel):
    """This is one line of text that is cut short with an ellipsis, and so cannot widen the window.

    It holds the text itself, because a label lays its whole page out again at each change.
    """

    def __init__(self, role: str = "") -> None:
        super().__init__(" ", textFormat=Qt.TextFormat.PlainText)
        self._text = ""
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if (line := text.replace("\n", " ")) != self._text:
            self._text = line
            self.setAccessibleName(line)
            self.setToolTip(plain_tip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Facts(QTextBrowser):
    """Lines of text that wrap and scroll, so that none is ever cut off."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.document().setDocumentMargin(0)
        self._lines: list[tuple[str, str]] = []

    def text(self) -> str:
        return "\n".join(text for text, _ in self._lines)

    def show_lines(self, lines: Iterable[tuple[str, str]]) -> None:
        """Each is its text and the name of its colour. An empty one is left out."""
        if (wanted := [line for line in lines if line[0]]) != self._lines:
            self._lines = wanted
            self._write()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_lines"):
            self._write()

    def _write(self) -> None:
        style = "white-space: pre-wrap; margin-bottom: 2px; color: "
        self.setHtml(
            "".join(
                f'<div style="{style}{colour(tint).name()}">{html.escape(text)}</div>'
                for text, tint in self._lines
            )
        )


class Choice(QComboBox):
    """It fits into a table's cell: the wheel scrolls the table, and never changes the choice."""

    def __init__(self, name: str, options: Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(options)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def plain_tip(text: str) -> str:
    """A tooltip guesses whether it is HTML, so it is always given escaped HTML."""
    return text and f"<qt>{html.escape(text)}</qt>"


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def button(text: str, action: Callable[..., object], role: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return made


def sign_button(
    owner: QWidget, sign: str, name: str, action: Callable[[], object], key: str = ""
) -> QPushButton:
    """It is one of a player's controls. Its key repeats when held, unless that plays or pauses."""
    made = button(sign, action, "sign", f"{name} ({key})" if key else name)
    made.setAccessibleName(name)
    made.setFixedWidth(32)
    if key:
        shortcut(owner, key, made.click, repeats=key != "P")
    return made


def menu_button(text: str, role: str = "") -> QPushButton:
    made = button(f"{text}  ▾", lambda: None, role)
    made.setAccessibleName(text)
    made.setMenu(QMenu(made))
    return made


def offer(made: QPushButton, text: str, action: Callable[[], object]) -> QAction:
    entry = made.menu().addAction(text.replace("&", "&&"))
    entry.triggered.connect(lambda: action())
    return entry


def while_alive(widget: QWidget, then: Callable[[Reply], object]) -> Callable[[Reply], object]:
    """A dialog may have been closed and deleted by the time that its reply comes."""
    return lambda reply: isValid(widget) and then(reply)


def search_field(name: str, hint: str, changed: Callable[[], object]) -> QLineEdit:
    """`changed` is called once typing has paused."""
    field = QLineEdit(placeholderText=hint, clearButtonEnabled=True, maxLength=200)
    field.setAccessibleName(name)
    timer = QTimer(field, singleShot=True, interval=TYPING_MILLISECONDS)
    timer.timeout.connect(changed)
    field.textEdited.connect(lambda: timer.start())
    return field


def shortcut(
    owner: QWidget, keys: str, action: Callable[[], object], repeats: bool = False
) -> None:
    """Active while `owner` is visible. A held key fires once, unless it `repeats`."""
    made = QShortcut(QKeySequence(keys), owner)
    made.setProperty(USUAL, keys)
    made.setAutoRepeat(repeats)
    made.activated.connect(action)
    # A layout can give one press two of an action's keys. Two actions never share a key.
    made.activatedAmbiguously.connect(action)


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*items: Item, margin: int = 0, spacing: int = MEDIUM) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = MEDIUM) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def panel(*items: Item) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "panel")
    frame.setLayout(column(*items, margin=LARGE))
    return frame


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def split(name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """The window remembers its sizes under `name`."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=MEDIUM)
    splitter.setObjectName(name)
    for index, (part, _) in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes([size * 10 for _, size in parts])
    return splitter


class EmptyState(QWidget):
    def __init__(self, title: str, advice: str) -> None:
        super().__init__()
        self._title, self._advice = label(title, "title"), label(advice, "muted", wrap=True)
        for text in (self._title, self._advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(STRETCH, self._title, self._advice, STRETCH))

    def say(self, title: str, advice: str) -> None:
        self._title.setText(title)
        self._advice.setText(advice)


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], margin: int, spacing: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box
