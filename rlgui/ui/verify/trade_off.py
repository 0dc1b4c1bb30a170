"""The dialog that trades false accepts against false rejects."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from rlgui.session import commands, events
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import STRETCH, label, row
from rlgui.ui.widgets.canvas import Series
from rlgui.ui.widgets.form import Form
from rlgui.ui.widgets.plots import Plot

_BASIS = (
    "Expected from the latest 2,000 scores, before any answer. Rates under 1% are too hopeful: "
    "the model cannot foresee the errors that it is sure of."
)


class TradeOffDialog(Form):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent, "Strictness", "Apply")
        self._bridge = bridge
        self._shown: events.TradeOffShown | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Strictness")
        self.slider.setPageStep(4)
        self.slider.valueChanged.connect(self._show_choice)
        self.expected = label(role="heading")
        self._plot = Plot(
            "Expected errors by strictness",
            Series("false accepts", "reject"),
            Series("false rejects", "accent", "┅"),
            Series("chosen", "text", "●", size=9),
        )
        self._plot.setMinimumHeight(220)
        ends = row(
            label("Fewer false rejects", "muted"), STRETCH, label("Fewer false accepts", "muted")
        )
        self.body.addWidget(self._plot, 1)
        self.body.addWidget(self.slider)
        self.body.addLayout(ends)
        self.body.addWidget(self.expected)
        self.body.addWidget(label(_BASIS, "muted", wrap=True))
        bridge.on(events.TradeOffShown, self._show)

    def open(self) -> None:
        self._bridge.send(commands.ShowTradeOff())
        super().open()
        self.slider.setFocus()

    def accept(self) -> None:
        if self._shown:
            self._bridge.send(
                commands.SetStrictness(float(self._shown.choices[self.slider.value()]))
            )
        super().accept()

    def _show(self, event: events.TradeOffShown) -> None:
        self._shown = event
        self.slider.setMaximum(len(event.choices) - 1)
        self.slider.setValue(int(np.abs(event.choices - event.strictness).argmin()))
        self.go.setEnabled(True)
        self._show_choice()

    def _show_choice(self) -> None:
        if (shown := self._shown) is None:
            return
        at = self.slider.value()
        text = f"Strictness {shown.choices[at]:+.2f}: "
        if shown.rates is None:
            self.expected.setText(text + "the rates can be told after 100 samples.")
            self._plot.show_data("Too few samples yet")
            return
        false_accepts, false_rejects = shown.rates[:, at]
        self.expected.setText(
            f"{text}about {false_accepts:.1%} of impostors accepted, and {false_rejects:.1%} of "
            "genuine samples rejected."
        )
        lines = [(shown.choices, 100 * rates) for rates in shown.rates]
        marks = shown.choices[[at, at]], 100 * shown.rates[:, at]
        self._plot.show_data("Expected errors by strictness, %", *lines, marks)
