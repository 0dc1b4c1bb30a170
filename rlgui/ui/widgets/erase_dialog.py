"""Shows what an erasure would take, asks, and carries it out."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from rlgui.protocol.events import Notice
from rlgui.protocol.requests.privacy import Erase, ErasureReport
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets import dialogs

_DETAIL = (
    "The models relearn from what is left. This cannot be undone. Your own files, exports and "
    "backups are not touched."
)


def erase_if_confirmed(
    bridge: Bridge, parent: QWidget, erasure: Erase, then: Callable[[], object] = tuple
) -> None:
    def ask(plan: ErasureReport) -> None:
        if dialogs.confirm(parent, "Erase this from the workspace?", _DETAIL, "Erase", plan.lines):
            bridge.send(replace(erasure, confirmed=True), tell)

    def tell(done: ErasureReport) -> None:
        tracklets = f" Tracklets: {done.tracklets:,}." if done.tracklets else ""
        bridge.announce(Notice(f"Erased.{tracklets}", "done"))
        then()

    # Not at once: later events would overtake the rest of this batch while the question is open.
    bridge.send(erasure, lambda plan: QTimer.singleShot(0, parent, lambda: ask(plan)))
