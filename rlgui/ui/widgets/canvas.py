"""Paints a few short series between two axes. A plotting library took too long over each frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Floats
from rlgui.ui.theme import colour

_LEFT, _TOP, _RIGHT, _BOTTOM = 44, 8, 16, 20
_TRIANGLES = {"▲": ((0, -1), (1, 0.8), (-1, 0.8)), "▼": ((0, 1), (1, -0.8), (-1, -0.8))}


class Series(NamedTuple):
    """Shape tells series apart as well as colour: a line ━ or ┅, or loose points ●, ▲ or ▼."""

    name: str
    colour: str
    shape: str = "━"
    size: int = 5


class Canvas(QWidget):
    def __init__(self, series: Sequence[Series], y_covers: tuple[float, ...]) -> None:
        """The y axis takes in the data and `y_covers`."""
        super().__init__()
        self.setMinimumSize(80, 70)
        self.data: list[tuple[Floats, Floats]] = []
        self._series, self._y_covers = series, y_covers

    def show_data(self, data: Sequence[tuple[Floats, Floats]]) -> None:
        self.data = [(x[np.isfinite(y)], y[np.isfinite(y)]) for x, y in data]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(_LEFT, _TOP, -_RIGHT, -_BOTTOM)
        with QPainter(self) as painter:
            painter.setPen(colour("control"))
            painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])
            if not any(len(x) for x, _ in self.data):
                return
            xs, ys = map(np.concatenate, zip(*self.data, strict=True))
            (left, right), (low, high) = _span(xs), _span(np.append(ys, self._y_covers))
            x_scale, y_scale = area.width() / (right - left), area.height() / (high - low)
            painter.setPen(colour("muted"))
            for tick in filter(float.is_integer, _ticks(left, right, area.width() / 90)):
                place = QRectF(
                    area.left() + (tick - left) * x_scale - 40, area.bottom(), 80, _BOTTOM
                )
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"{tick:,.8g}")
            for tick in _ticks(low, high, area.height() / 36):
                place = QRectF(0, area.bottom() - (tick - low) * y_scale - 10, _LEFT - 5, 20)
                flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(place, flags, f"{tick:.4g}")
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for series, (x, y) in zip(self._series, self.data, strict=True):
                places = area.left() + (x - left) * x_scale, area.bottom() - (y - low) * y_scale
                _paint(painter, series, list(map(QPointF, *(each.tolist() for each in places))))


def _span(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0.03 * (high - low) or 0.05 * abs(high) or 1
    return low - margin, high + margin


def _ticks(low: float, high: float, room: float) -> list[float]:
    """Round numbers, about as many as there is room for."""
    rough = (high - low) / max(room, 2.2)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _paint(painter: QPainter, series: Series, points: list[QPointF]) -> None:
    tint, radius = colour(series.colour), series.size / 2
    if series.shape in _TRIANGLES:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint)
        corners = [QPointF(x * radius, y * radius) for x, y in _TRIANGLES[series.shape]]
        for point in points:
            painter.drawPolygon([point + corner for corner in corners])
    elif series.shape == "●" or len(points) == 1:
        painter.setPen(QPen(tint, series.size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)
    else:
        style = Qt.PenStyle.DashLine if series.shape == "┅" else Qt.PenStyle.SolidLine
        painter.setPen(QPen(tint, 1.5, style))
        painter.drawPolyline(points)
