"""The field for the share of samples to ask about."""

from PySide6.QtWidgets import QDoubleSpinBox


class BudgetBox(QDoubleSpinBox):
    def __init__(self) -> None:
        super().__init__(suffix=" %", decimals=1, maximum=100)
        self.setKeyboardTracking(False)
        self.setAccessibleName("Budget")
        self.setToolTip("The most that you are asked about, as a share of samples")

    @property
    def share(self) -> float:
        return round(self.value() / 100, 3)

    @share.setter
    def share(self, share: float) -> None:
        """Signals nothing: `valueChanged` is for the operator's own changes."""
        self.blockSignals(True)
        self.setValue(share * 100)
        self.blockSignals(False)
