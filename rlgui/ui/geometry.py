"""Keeps the window's size and the sizes of its panes from one start to the next."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtWidgets import QSplitter, QWidget

_FIRST_SIZE, _WINDOW = QSize(1366, 800), "window"


def restore_layout(window: QWidget, layout: dict[str, str]) -> None:
    """Qt ignores what is missing or damaged, and brings the window back onto a screen."""
    saved = {
        name: QByteArray.fromBase64(text.encode(errors="replace")) for name, text in layout.items()
    }
    if not window.restoreGeometry(saved.get(_WINDOW, QByteArray())):
        window.resize(_FIRST_SIZE)
        if window.screen().availableSize().boundedTo(_FIRST_SIZE * 1.1) != _FIRST_SIZE * 1.1:
            window.setWindowState(Qt.WindowState.WindowMaximized)
    for splitter in window.findChildren(QSplitter):
        splitter.restoreState(saved.get(splitter.objectName(), QByteArray()))


def saved_layout(window: QWidget) -> dict[str, str]:
    states = {each.objectName(): each.saveState() for each in window.findChildren(QSplitter)}
    states[_WINDOW] = window.saveGeometry()
    return {name: bytes(state.toBase64().data()).decode() for name, state in states.items() if name}
