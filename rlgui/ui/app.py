"""Starts Qt and runs the console until it is closed."""

import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from rlgui.ui.launch import Launch
from rlgui.ui.theme import RESOURCES
from rlgui.ui.window import MainWindow

# Each call from Qt into Python waits this long, at most, for the worker to yield the interpreter.
_SWITCH_SECONDS = 0.0002
_FIRST_PAINT_MILLISECONDS = 150


def run(launch: Launch, prepare: Callable[[MainWindow], object] = id) -> int:
    sys.setswitchinterval(_SWITCH_SECONDS)
    application = QApplication(["rlgui"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    font = application.font()
    font.setPixelSize(13)
    application.setFont(font)
    window = MainWindow(launch)
    prepare(window)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, application.closeAllWindows))
    try:
        window.show()
        window.bridge.take_turns()
        # Loading torch would hold up the first paint.
        QTimer.singleShot(_FIRST_PAINT_MILLISECONDS, window, window.begin)
        return application.exec()
    finally:
        window.bridge.stop()
