"""The field for the share to ask about."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox

from rlgui.protocol.controls import Controls
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences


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
