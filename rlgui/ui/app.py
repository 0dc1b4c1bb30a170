"""Starts Qt and runs the console until it is closed."""

import gc
import importlib
import signal
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from rlgui.ui.launch import Launch
from rlgui.ui.theme import RESOURCES
from rlgui.ui.window import MainWindow

# Python handles a signal only when it next runs, which an idle window would never let it.
_WAKE_MILLISECONDS = 200


def run(launch: Launch, prepare: Callable[[MainWindow], object] = id) -> int:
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
        waking = QTimer(window, interval=_WAKE_MILLISECONDS)
        waking.timeout.connect(lambda: None)
        waking.start()
        # The client's libraries would hold up the first paint.
        application.processEvents()
        window.begin()
        # While the engine starts, so that no plot has to wait for it.
        importlib.import_module("rlgui.ui.widgets.canvas")
        gc.freeze()
        return application.exec()
    finally:
        window.bridge.stop()
