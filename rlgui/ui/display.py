"""Finds out whether Qt can open a window, before Qt has the chance to abort over it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from rlgui.errors import RlguiError

# `run` reads this line, so that the list stands once.
DEBIAN_PACKAGES = "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"  # noqa: E501

_HEADLESS = (
    "Only rlgui itself, rlgui open, rlgui connect and rlgui reid open need a display. "
    "The other commands, such as rlgui verify and rlgui serve, work without one."
)
# The handler leaves quietly where Qt would abort and dump core.
_PROBE = """
import os, sys
from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QGuiApplication
def report(kind, context, text):
    print(text, file=sys.stderr, flush=True)
    if kind == QtMsgType.QtFatalMsg:
        os._exit(1)
qInstallMessageHandler(report)
application = QGuiApplication([])
os._exit(0)
"""


@contextmanager
def checking_display() -> Iterator[None]:
    """Another process tries the display while the body imports what it needs."""
    if sys.platform in ("win32", "darwin"):
        yield
        return
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise RlguiError(f"There is no display, so the console cannot open.\n{_HEADLESS}")
    command = [sys.executable, "-c", _PROBE]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as probe:
        try:
            yield
        finally:
            # A missing library fails the body too, and this says more about it.
            _, complaint = probe.communicate()
            if probe.returncode:
                _explain(complaint)


def _explain(complaint: str) -> NoReturn:
    if "could not connect to display" in complaint:
        cause = f"There is no display at {os.environ.get('DISPLAY')}, so the console cannot open."
    else:
        said = (complaint.strip().splitlines() or ["no reason given"])[
            -1 if "Traceback" in complaint else 0
        ]
        cause = (
            f"Qt cannot open a window: {said}\nOn Debian or Ubuntu, its libraries come with:\n"
            f"  sudo apt-get install {DEBIAN_PACKAGES}"
        )
    raise RlguiError(f"{cause}\n{_HEADLESS}")
