"""The dialog that trades false accepts against false rejects."""

from typing import Literal

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSlider, QSpinBox, QWidget

from rlgui.protocol.controls import MOST_DEADLINE, MOST_REJECTS, Controls, Deadline, Lockout
from rlgui.protocol.requests.claims import ShowTradeOff, TradeOff
from rlgui.protocol.verify.settings import Copies
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import STRETCH, Choice, label, row
from rlgui.ui.widgets.form import Form
from rlgui.ui.widgets.plots import Plot
from rlgui.ui.widgets.series import Series

_BASIS = (
    "Rates are estimated from the latest 1,000 claims, before any answer. They need that many "
    "claims, and eight people. False accepts under 15% and false rejects under 5% are "
    "not shown, because they cannot be told without the truth."
)
_RULES: tuple[Literal["model"], Literal["reject"]] = "model", "reject"
_COPIES = {
    Copies.FLAG: "Flag it, and decide by its score",
    Copies.REJECT: "Flag it, and reject it",
    Copies.ALLOW: "Treat it like any other",
}


class TradeOffDialog(Form):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent, "Strictness", "Apply")
        self._bridge = bridge
        self._shown: TradeOff | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Strictness")
        self.slider.setPageStep(4)
        self.slider.valueChanged.connect(self._show_choice)
        self.expected = label(role="heading", wrap=True)
        self.copies = QComboBox()
        self.copies.setAccessibleName("Copies")
        self.copies.addItems(list(_COPIES.values()))
        self.has_strictness = True  # the paper profile has none
        self.deadline = QDoubleSpinBox(maximum=MOST_DEADLINE, suffix=" s", decimals=1)
        self.deadline.setSpecialValueText("for ever")
        self.deadline.setAccessibleName("Deadline")
        self.rule = Choice("At the deadline", ["then the model decides", "then it is rejected"])
        self.hold_after = QSpinBox(maximum=MOST_REJECTS, suffix=" rejects in a row")
        self.hold_after.setSpecialValueText("never")
        self.hold_after.setAccessibleName("Hold after")
        self.hold_for = QDoubleSpinBox(
            maximum=MOST_DEADLINE, prefix="for ", suffix=" s", decimals=0
        )
        self.hold_for.setSpecialValueText("until an operator clears it")
        self.hold_for.setAccessibleName("Hold for")
        self._plot = Plot(
            "Expected errors by strictness",
            Series("false accepts", "reject"),
            Series("false rejects", "accent", "┅"),
            Series("chosen", "text", "●", size=9),
        )
        self._plot.setMinimumHeight(180)
        ends = row(
            label("Fewer false rejects", "muted"), STRETCH, label("Fewer false accepts", "muted")
        )
        self.body.addWidget(self._plot, 1)
        self.body.addWidget(self.slider)
        self.body.addLayout(ends)
        # A dialog does not make room for wrapped text by itself.
        for text, lines in ((self.expected, 2), (label(_BASIS, "muted", wrap=True), 4)):
            text.setMinimumHeight(lines * text.fontMetrics().lineSpacing())
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            self.body.addWidget(text)
        self.body.addLayout(row(label("When a sample repeats an earlier one"), (self.copies, 1)))
        self.body.addLayout(row(label("A prompt waits"), self.deadline, (self.rule, 1)))
        self.body.addLayout(row(label("Hold a person after"), self.hold_after, (self.hold_for, 1)))

    def open(self) -> None:
        self._bridge.ask(ShowTradeOff(self._bridge.session_id), self.show_trade_off)
        super().open()
        self.slider.setFocus()

    def accept(self) -> None:
        if self._shown:
            for box in (self.deadline, self.hold_after, self.hold_for):
                box.interpretText()
            controls = Controls(
                strictness=float(self._shown.choices[self.slider.value()]),
                copies=list(_COPIES)[self.copies.currentIndex()],
                deadline=Deadline(self.deadline.value(), _RULES[self.rule.currentIndex()]),
                hold=Lockout(self.hold_after.value(), self.hold_for.value()),
            )
            self._bridge.adjust(controls)
        super().accept()

    def show_trade_off(self, shown: TradeOff) -> None:
        self._shown = shown
        self.slider.setMaximum(len(shown.choices) - 1)
        self.slider.setValue(int(np.abs(shown.choices - shown.strictness).argmin()))
        self.copies.setCurrentText(_COPIES[shown.copies])
        self.deadline.setValue(shown.deadline.seconds)
        self.rule.setCurrentIndex(_RULES.index(shown.deadline.then))
        self.hold_after.setValue(shown.hold.rejects)
        self.hold_for.setValue(shown.hold.seconds)
        self.slider.setEnabled(self.has_strictness)
        self.go.setEnabled(True)
        self._show_choice()

    def _show_choice(self) -> None:
        if (shown := self._shown) is None:
            return
        at = self.slider.value()
        false_accepts, false_rejects = shown.rates[:, at]
        told = [
            f"about {rate:.0%} of {what}"
            for rate, what in (
                (false_accepts, "impostors accepted"),
                (false_rejects, "genuine samples rejected"),
            )
            if np.isfinite(rate)
        ]
        expected = ", and ".join(told) or "no rate can be told here"
        self.expected.setText(f"Strictness {shown.choices[at]:+.2f}: {expected}.")
        if np.isnan(shown.rates).all():
            self._plot.show_data("Too few claims or people to tell the rates")
            return
        lines = [(shown.choices, 100 * rates) for rates in shown.rates]
        marks = shown.choices[[at, at]], 100 * shown.rates[:, at]
        self._plot.show_data("Expected errors by strictness, %", *lines, marks)
