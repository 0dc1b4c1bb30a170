"""A bar for each action's Q-value."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Floats, Ints
from rlgui.ui.theme import LEFT, MEDIUM, RIGHT, colour

_VALUE_WIDTH, _DIGIT_WIDTH, _COUNT_WIDTH = 26, 8, 30


class QBars(QWidget):
    """It shows one decision's Q-values, or their mean over trees and how many take each action."""

    def __init__(
        self, title: str, actions: Sequence[str], tint: str, named: bool = True, trees: bool = True
    ) -> None:
        super().__init__()
        self.tints = [tint] * len(actions)
        self.least_span = 0.0, 0.05
        self.decimals = 2
        self._best = 0
        self._count_width = _COUNT_WIDTH * trees
        self.values: Floats | None = None
        self.counts = np.zeros(len(actions), int)
        self.title, self._actions, self._tint, self._named = title, actions, tint, named
        self.setMinimumHeight(16 * (len(actions) + 1))
        self.setAccessibleName(f"Q-values: {title}")
        if trees:
            self.setToolTip("The mean Q-value over the trees, then how many trees take that edit")

    def show_values(self, q_values: Floats | None, taken: Ints) -> None:
        """Without Q-values, as under a fixed rule, only the counts are shown. NaN is no choice."""
        self.values = None if q_values is None else q_values.mean(0)
        self.counts = np.bincount(taken, minlength=len(self._actions))
        if self.values is not None:
            self._best = int(self.values.argmax() if self._count_width else self.counts.argmax())
            pairs = zip(self._actions, self.values, strict=True)
            self.setAccessibleDescription(", ".join(f"{name} {q:.2f}" for name, q in pairs))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = min(self.height() / (len(self._actions) + 1), 26)
        names = max(map(self.fontMetrics().horizontalAdvance, self._actions)) + MEDIUM
        left = names if self._named else 0
        value_width = _VALUE_WIDTH + self.decimals * _DIGIT_WIDTH
        width = self.width() - left - value_width - self._count_width
        values = np.zeros(len(self._actions)) if self.values is None else np.nan_to_num(self.values)
        least = min(float(values.min()), self.least_span[0])
        scale = width / (max(float(values.max()), self.least_span[1]) - least)
        with QPainter(self) as painter:
            painter.setPen(colour(self._tint))
            painter.drawText(QRectF(left, 0, self.width(), height), LEFT, self.title)
            painter.setPen(colour("muted"))
            if self._count_width:
                painter.drawText(QRectF(0, 0, self.width(), height), RIGHT, "trees")
            for index, (name, value) in enumerate(zip(self._actions, values.tolist(), strict=True)):
                line = QRectF(0, (index + 1) * height, self.width(), height)
                track = QRectF(left, line.center().y() - 5, width, 10)
                painter.fillRect(track, colour("window"))
                best = index == self._best and self.values is not None
                bar = QRectF(left - least * scale, track.top(), value * scale, 10).normalized()
                painter.fillRect(bar, colour(self.tints[index], 1.0 if best else 0.45))
                painter.setPen(colour("text" if best else "muted"))
                if self._named:
                    painter.drawText(QRectF(0, line.top(), names - MEDIUM, height), RIGHT, name)
                if self.values is not None:
                    text = "–" if np.isnan(self.values[index]) else f"{value:.{self.decimals}f}"
                    painter.drawText(line.adjusted(0, 0, -self._count_width, 0), RIGHT, text)
                if self.counts[index] and self._count_width:
                    painter.drawText(line, RIGHT, str(self.counts[index]))
