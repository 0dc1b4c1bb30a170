"""The model's evidence: the sample over the person's usual band, and what stands out."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QTabWidget, QToolTip, QWidget

from rlgui.arrays import Floats
from rlgui.protocol.inspection import Evidence, Reasoning
from rlgui.ui.theme import HUGE, RIGHT, SMALL, colour
from rlgui.ui.widgets.basics import Line, column, label, plain_tip, row

_LINE = 16
_LONGEST_SHIFT = 60  # readings: about a stride
_LISTED = 3
_REACH = 5.0  # deviations from the middle of the chart to its edge
_UNUSUAL = 2.5
_AXIS_WIDTH = 44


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


def describe(evidence: Evidence, index: int) -> str:
    value, deviation = evidence.values[index], evidence.deviations[index]
    arrow = "▲" if deviation > 0 else "▼"
    name = evidence.labels[index]
    return f"{arrow} {name}:  {value:.3g}, usually {evidence.usual[index]:.3g}"


class BandChart(QWidget):
    """This is a column for each feature, scaled by the person's own spread in it."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(56)
        self.setMouseTracking(True)
        self.setAccessibleName("This sample against the person's usual band")
        self.setAccessibleDescription("A dot for each feature, over the band of their usual values")
        self._evidence: Evidence | None = None
        self._features: Sequence[str] = ()

    def show_evidence(self, evidence: Evidence) -> None:
        self._evidence, self._features = evidence, evidence.labels
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = int((event.position().x() - _AXIS_WIDTH) // self._column_width())
        if self._evidence and 0 <= index < len(self._features):
            tip = plain_tip(describe(self._evidence, index))
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (evidence := self._evidence) is None:
            return
        width = self._column_width()
        low, high = (
            (edge - evidence.usual) / evidence.spread for edge in (evidence.low, evidence.high)
        )
        with QPainter(self) as painter:
            for level, name in ((4, "+4σ"), (0, "usual"), (-4, "−4σ")):
                painter.setPen(colour("line"))
                painter.drawLine(
                    QPointF(_AXIS_WIDTH, self._y(level)), QPointF(self.width(), self._y(level))
                )
                painter.setPen(colour("muted"))
                place = QRectF(0, self._y(level) - 10, _AXIS_WIDTH - SMALL, 20)
                painter.drawText(place, RIGHT, name)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            band, usual, unusual = colour("accent", 0.2), colour("text"), colour("reject")
            radius = min(max(width / 4, 1.5), 3.5)
            for index, deviation in enumerate(evidence.deviations.tolist()):
                left, top = _AXIS_WIDTH + index * width, self._y(high[index])
                painter.fillRect(
                    QRectF(left + width * 0.1, top, width * 0.8, self._y(low[index]) - top), band
                )
                odd = abs(deviation) > _UNUSUAL
                point = QPointF(left + width / 2, self._y(deviation))
                painter.setPen(QPen(unusual if odd else usual, 1))
                painter.setBrush(unusual if odd else usual)
                if odd:
                    painter.drawLine(QPointF(point.x(), self._y(0)), point)
                painter.drawEllipse(point, radius, radius)

    def _column_width(self) -> float:
        return (self.width() - _AXIS_WIDTH) / max(len(self._features), 1)

    def _y(self, deviation: float) -> float:
        half = self.height() / 2
        return half - min(max(float(deviation) / _REACH, -1), 1) * (half - 8)


class EvidenceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart, self.signal = BandChart(), SignalChart()
        self.differences = [Line() for _ in range(_LISTED)]
        self.closest = [Line() for _ in range(_LISTED)]
        differences = column(label("Differs most", "muted"), *self.differences, spacing=0)
        closest = column(label("Closest others", "muted"), *self.closest, spacing=0)
        lists = row((differences, 2), (closest, 1), spacing=HUGE)
        # One at a time, so that either has the whole width and height of a small window.
        self.charts = QTabWidget(tabBarAutoHide=True, tabPosition=QTabWidget.TabPosition.South)
        self.charts.setAccessibleName("The sample")
        self.charts.addTab(self.chart, "Features")
        self.setLayout(column((self.charts, 1), lists, spacing=SMALL))

    def show_reasoning(self, reasoning: Reasoning) -> None:
        evidence = reasoning.evidence
        self.chart.show_evidence(evidence)
        self.signal.show_signal(reasoning.signal, reasoning.usual_signal)
        if reasoning.signal is None and self.charts.count() > 1:
            self.charts.removeTab(0)
        elif reasoning.signal is not None and self.charts.count() == 1:
            self.charts.setCurrentIndex(self.charts.insertTab(0, self.signal, "Walk"))
        order = np.argsort(-np.abs(evidence.deviations))[:_LISTED]
        _fill(self.differences, [describe(evidence, int(index)) for index in order])
        others = [f"{other}  would score {score:.2f}" for other, score in reasoning.closest]
        _fill(self.closest, others or ["Nobody to compare with"])


def _fill(lines: list[Line], texts: list[str]) -> None:
    for index, line in enumerate(lines):
        line.setText(texts[index] if index < len(texts) else "")
