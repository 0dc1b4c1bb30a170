"""An episode's Q-values step by step, over the weight that each step has in its decision."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Floats, Ints
from rlgui.ui.theme import CENTRE, LEFT, RIGHT, SMALL, Colours, colour

AXIS, LINE = 32, 18
TINTS = "accept", "reject", "ask"
UNSURE = 2

_LEAST_COLUMNS = 8
_WEIGHT_HEIGHT = 22
# Dashes tell the curves apart as well as colour.
_STYLES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine


class ChartTrack(NamedTuple):
    """This is an episode of either kind. Its three actions say yes, no and unsure."""

    labels: list[str]
    q_values: Floats  # (steps, actions); NaN where one cannot be taken
    actions: Ints
    weights: Floats

    @property
    def decided(self) -> int | None:
        return next(iter(np.flatnonzero(self.actions != UNSURE).tolist()), None)


def draw_curves(
    painter: QPainter,
    area: QRectF,
    view: ChartTrack,
    among: Colours | None = None,
) -> None:
    """A curve for each action, with a key above `area`, values left of it and steps below."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    values = view.q_values
    reach = max(float(np.ceil(np.nanmax(np.abs(values)) * 2 - 1e-3)) / 2, 1)
    width, span = _column_width(area, len(values)), (-reach, reach)

    def height(value: float) -> float:
        return area.bottom() - (value - span[0]) / (span[1] - span[0]) * area.height()

    for level in (span[0], sum(span) / 2, span[1]):
        painter.setPen(colour("line", among=among))
        painter.drawLine(QLineF(area.left(), height(level), area.right(), height(level)))
        painter.setPen(colour("muted", among=among))
        beside = QRectF(area.left() - AXIS, height(level) - LINE / 2, AXIS - SMALL, LINE)
        painter.drawText(beside, RIGHT, f"{level:g}")
    for step in range(0, len(values), int(28 // width) + 1):
        below = QRectF(area.left() + (step + 0.5) * width - 20, area.bottom() + SMALL, 40, LINE)
        painter.drawText(below, CENTRE, str(step + 1))
    if view.decided is not None:
        at = area.left() + (view.decided + 0.5) * width
        painter.setPen(QPen(colour("muted", among=among), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(at, area.top(), at, area.bottom()))
        late = at > area.center().x()
        beside = QRectF(
            at - 100 - SMALL if late else at + SMALL, area.center().y() - LINE, 100, LINE
        )
        painter.drawText(beside, RIGHT if late else LEFT, "decided")
    key = area.right()
    for action, name in reversed(list(enumerate(view.labels))):
        tint = colour(TINTS[action], among=among)
        painter.setPen(QPen(tint, 2, _STYLES[action]))
        points = [
            QPointF(area.left() + (step + 0.5) * width, height(value))
            for step, value in enumerate(values[:, action].tolist())
            if not np.isnan(value)
        ]
        painter.drawPolyline(points)
        key -= painter.fontMetrics().horizontalAdvance(name) + 30
        level = area.top() - LINE + SMALL
        painter.drawLine(QLineF(key + 8, level, key + 26, level))
        painter.drawText(QRectF(key + 30, level - LINE / 2, 100, LINE), LEFT, name)
        painter.setPen(QPen(tint, min(7, width / 2), c=Qt.PenCapStyle.RoundCap))
        for point in points:
            painter.drawPoint(point)


def _column_width(area: QRectF, steps: int) -> float:
    return max(area.width(), 1) / max(steps, _LEAST_COLUMNS)


class StepChart(QWidget):
    step_chosen = Signal(int)

    def __init__(self, weighing: str) -> None:
        super().__init__()
        self._weighing = weighing
        self.setAccessibleName("Q-values and weights by step")
        self.setToolTip("Click or drag to go to a step")
        self.setMinimumSize(280, 130)
        self.shares: Floats = np.zeros(0)
        self._view: ChartTrack | None = None

    def show_step(self, view: ChartTrack, step: int) -> None:
        weights = view.weights[: step + 1]
        self._view, self.shares = view, weights / max(weights.sum(), 1e-12)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._view is not None:
            width = _column_width(self._area(), len(self._view.actions))
            self.step_chosen.emit(int((event.position().x() - AXIS) // width))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._view is None:
            return
        width = _column_width(area := self._area(), len(self._view.actions))
        current = QRectF(AXIS + (len(self.shares) - 1) * width, area.top() - SMALL, width, 0)
        current.setBottom(area.bottom() + LINE + SMALL)
        with QPainter(self) as painter:
            painter.fillRect(current, colour("tint"))
            draw_curves(painter, area, self._view)
            painter.setPen(colour("muted"))
            painter.drawText(QRectF(0, 0, self.width(), LINE), LEFT, "Q by step")
            heading = QRectF(0, self.height() - _WEIGHT_HEIGHT - LINE, self.width(), LINE)
            painter.drawText(heading, LEFT, self._weighing)
            painter.setPen(colour("text"))
            for step, share in enumerate(self.shares.tolist()):
                cell = QRectF(AXIS + step * width, heading.bottom(), width * 0.92, _WEIGHT_HEIGHT)
                empty = _WEIGHT_HEIGHT * (1 - share / max(self.shares.max(), 1e-12))
                painter.fillRect(cell.adjusted(0, empty, 0, 0), colour("accent", 0.3))
                if width >= 34:
                    painter.drawText(cell, CENTRE, f"{share:.0%}")

    def _area(self) -> QRectF:
        below = 2 * LINE + _WEIGHT_HEIGHT + SMALL
        return QRectF(self.rect()).adjusted(AXIS, LINE + SMALL, 0, -below)
