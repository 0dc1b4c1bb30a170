"""The bar above a session's page. Each half adds its own controls to it."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from rlgui.protocol import events
from rlgui.protocol.controls import Controls
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.profile import Profile
from rlgui.protocol.requests.sessions import AdjustSession
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.widgets.basics import Line, label, row
from rlgui.ui.widgets.export_button import ExportButton


class BudgetBox(QDoubleSpinBox):
    def __init__(self) -> None:
        super().__init__(suffix=" %", decimals=1, maximum=100)
        self.setKeyboardTracking(False)
        self.setAccessibleName("Budget")
        self.setToolTip("The most that you are asked about, as a share of samples or queries")

    @property
    def share(self) -> float:
        return round(self.value() / 100, 3)

    @share.setter
    def share(self, share: float) -> None:
        """Signals nothing: `valueChanged` is for the operator's own changes."""
        self.blockSignals(True)
        self.setValue(share * 100)
        self.blockSignals(False)


class LiveBudget(BudgetBox):
    """Sets the open session's budget, and that of new ones."""

    # While this field has the keyboard, Y and N would be typed into it.
    done_editing = Signal()

    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self._bridge, self._preferences = bridge, preferences
        self._reported: float | None = None
        self.valueChanged.connect(self._send)
        self.editingFinished.connect(lambda: self.done_editing.emit() if self.hasFocus() else None)

    def follow(self, budget: float) -> None:
        if budget != self._reported:
            self._reported = self.share = budget

    def _send(self) -> None:
        self._preferences.budget = self.share
        self._preferences.save()
        self._bridge.adjust(Controls(self.share))


class ControlBar(QWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences, kind: SessionKind) -> None:
        super().__init__()
        self._bridge, self._kind, self._open = bridge, kind, False
        self.title, self.badge = Line("title"), label("Simulated", "badge")
        self.budget, self.export = LiveBudget(bridge, preferences), ExportButton(bridge)
        self._budget_row = row(label("Budget", "muted"), self.budget)
        self._admins: list[QWidget] = [self.budget]  # which an operator's token cannot use
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.Status, self._status_changed)

    def _show_session(self, session: Any) -> list[str]:
        """Returns the notes to put after its title."""
        raise NotImplementedError

    def _show_status(self, status: events.Status, counts: list[str]) -> None:
        raise NotImplementedError

    def _session_changed(self, event: events.SessionChanged) -> None:
        self._open = (session := event.session) is not None and session.kind == self._kind
        if session and self._open:
            profile = session.settings.profile
            notes = [] if profile == Profile.DEFAULT else [f"{profile} profile"]
            notes += self._show_session(session)
            self.title.setText(", ".join([session.title, *notes]))
            self.badge.setVisible(session.simulated)
            self.export.set_session(session)
            for control in self._admins:
                control.setEnabled(self._bridge.allows(AdjustSession))

    def _status_changed(self, status: events.Status) -> None:
        if self._open:
            self.budget.follow(status.budget)
            tally = status.tally
            counts = {"asked": tally.asked, "waiting": tally.waiting, "corrected": tally.corrected}
            self._show_status(status, [f"{count:,} {what}" for what, count in counts.items()])
