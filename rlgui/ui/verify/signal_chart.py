"""The walk that a gait sample was taken from, over the person's last accepted one."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Floats
from rlgui.ui.theme import colour

_LINE = 16
_LONGEST_SHIFT = 60  # readings: about a stride


class SignalChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(90)
        self.setAccessibleName("The vertical acceleration of this sample")
        self.signal: Floats | None = None
        self._usual: Floats | None = None
        self._shift = 0

    def show_signal(self, signal: Floats | None, usual: Floats | None) -> None:
        self.signal, self._usual = signal, usual
        if signal is not None and usual is not None:
            # Two windows start anywhere in the stride, so they are lined up.
            fit = np.correlate(signal, usual, "full")[len(usual) - 1 :][:_LONGEST_SHIFT]
            self._shift = int(fit.argmax())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.signal is None:
            return
        curves = [(self.signal, 0, "text")]
        if self._usual is not None:
            curves.insert(0, (self._usual, self._shift, "accent"))
        reach = max(*(float(np.abs(values).max()) for values, _, _ in curves), 0.1)
        half, step = (self.height() - _LINE) / 2, self.width() / len(self.signal)
        key = "━ this walk" + ("   ┅ last accepted" if self._usual is not None else "")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for values, shift, tint in curves:
                style = Qt.PenStyle.SolidLine if values is self.signal else Qt.PenStyle.DashLine
                painter.setPen(QPen(colour(tint), 1.2, style))
                levels = enumerate((half * (1 - values / reach) + _LINE).tolist(), shift)
                painter.drawPolyline([QPointF(at * step, level) for at, level in levels])
            painter.setPen(colour("muted"))
            painter.drawText(QRectF(0, 0, self.width(), _LINE), f"{key}   vertical, ±{reach:.1f} g")
