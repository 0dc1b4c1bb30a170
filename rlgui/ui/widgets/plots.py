"""Plots that follow the theme and ignore the mouse."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from rlgui.arrays import Floats
from rlgui.store.records import Trends
from rlgui.ui.theme import SMALL, colour
from rlgui.ui.widgets.basics import Line, column, row

_KEYS = {None: "━", "o": "●", "x": "✕", "t1": "▲", "t": "▼", "s": "■"}


class Series(NamedTuple):
    """A line, or with a `symbol` loose points. Shape tells series apart as well as colour."""

    name: str
    colour: str
    symbol: str | None = None
    dashed: bool = False
    size: int = 5


class Plot(QWidget):
    def __init__(self, name: str, *series: Series, legend: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.caption = Line("muted")
        self.canvas = pyqtgraph.PlotWidget(background=None, enableMenu=False)
        self.canvas.setMinimumSize(80, 70)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setStyleSheet("background: transparent")
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()
        for side in ("left", "bottom"):
            self.canvas.getAxis(side).setStyle(maxTickLevel=0, tickLength=3)
            self.canvas.getAxis(side).enableAutoSIPrefix(False)
        self.canvas.getAxis("left").setWidth(40)
        self.canvas.getPlotItem().layout.setContentsMargins(0, 2 * SMALL, 2 * SMALL, 0)
        self.canvas.setLimits(xMin=0, minXRange=20)
        self._series = series
        self.curves = [self.canvas.plot(connect="finite", antialias=True) for _ in series]
        self._data: Sequence[tuple[Floats, Floats]] | None = None
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self.setLayout(
            column(row((self.caption, 1), self._legend), (self.canvas, 1), spacing=SMALL)
        )
        self._legend.setVisible(legend and len(series) > 1)
        self._restyle()

    def show_data(self, caption: str, *data: tuple[Floats, Floats]) -> None:
        """An (x, y) for each series. A hidden plot draws them when it is next shown."""
        self.caption.setText(caption)
        self._data = data or [(np.zeros(0), np.zeros(0))] * len(self._series)
        if self.isVisible():
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._restyle()

    def _draw(self) -> None:
        if self._data is not None:
            for curve, (x, y) in zip(self.curves, self._data, strict=True):
                known = np.isfinite(y)
                curve.setData(x[known], y[known])
            self._data = None

    def _restyle(self) -> None:
        for side in ("left", "bottom"):
            self.canvas.getAxis(side).setPen(colour("control"))
            self.canvas.getAxis(side).setTextPen(colour("muted"))
        keys = []
        for curve, series in zip(self.curves, self._series, strict=True):
            _style(curve, series)
            key = "┅" if series.dashed else _KEYS[series.symbol]
            tint = colour(series.colour).name()
            keys.append(f'<span style="color:{tint}">{key}</span>&nbsp;{series.name}')
        self._legend.setText("&nbsp;&nbsp; ".join(keys))


def _style(curve: Any, series: Series) -> None:
    if series.symbol:
        curve.setPen(None)
        curve.setSymbol(series.symbol)
        curve.setSymbolSize(series.size)
        curve.setSymbolPen(None)
        curve.setSymbolBrush(colour(series.colour))
    else:
        style = Qt.PenStyle.DashLine if series.dashed else Qt.PenStyle.SolidLine
        curve.setPen(pyqtgraph.mkPen(colour(series.colour), width=1.5, style=style))


class TrendPlots:
    """The four plots of a session's course, for a page to lay out."""

    def __init__(self) -> None:
        self.errors = Plot(
            "Error rates",
            Series("false accepts", "reject"),
            Series("false rejects", "accent", dashed=True),
        )
        self.asked = Plot("Share asked", Series("asked", "ask"))
        self.loss = Plot("DQN loss", Series("loss", "accent"))
        self.reward = Plot("DQN reward", Series("reward", "accept"))
        for plot in (self.errors, self.asked, self.loss):
            plot.canvas.setLimits(yMin=0, minYRange=0.01 if plot is self.loss else 5)

    def show(self, trends: Trends | None) -> None:
        if trends is None:
            for plot in (self.errors, self.asked, self.loss, self.reward):
                plot.show_data("")
            return
        judge = "by the stream's truth" if trends.judged_by_truth else "among answered samples"
        at = trends.positions
        rates = (at, 100 * trends.false_accepts), (at, 100 * trends.false_rejects)
        self.errors.show_data(f"% {judge}", *rates)
        self.asked.show_data("% of samples asked about", (at, 100 * trends.asked))
        yet = "by answer" if len(trends.answers) > 1 else "awaits answers"
        self.loss.show_data(f"DQN loss {yet}", (trends.answers, trends.loss))
        self.reward.show_data(f"Mean reward {yet}", (trends.answers, trends.reward))
