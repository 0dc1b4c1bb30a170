"""A few series between two axes."""

from collections.abc import Sequence

import numpy as np
from pyqtgraph import PlotWidget, mkPen
from PySide6.QtCore import Qt  # first, so that pyqtgraph takes this binding

from rlgui.arrays import Floats
from rlgui.ui.theme import colour
from rlgui.ui.widgets.series import Series, Ticks

_SYMBOLS = {"●": "o", "▲": "t1", "▼": "t"}


class Canvas(PlotWidget):  # type: ignore[misc]
    def __init__(
        self, series: Sequence[Series], y_covers: tuple[float, ...], ticks: Ticks | None
    ) -> None:
        """The y axis takes in the data and `y_covers`."""
        super().__init__(enableMenu=False)
        self.setMinimumSize(80, 70)
        self.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hideButtons()
        self.getAxis("left").setWidth(52)
        self._series, self._y_covers = series, y_covers
        self._curves = [self.plot(antialias=True) for _ in series]
        self._ticks = ticks or Ticks({}, {})
        for name, marks in zip(("bottom", "left"), self._ticks, strict=True):
            self.getAxis(name).setTicks([list(marks.items())] if marks else None)
        self.restyle()

    def restyle(self) -> None:
        self.setBackground(colour("panel"))
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setPen(colour("control"))
            axis.setTextPen(colour("muted"))
            axis.setStyle(maxTickLevel=0, tickLength=3)
        for curve, series in zip(self._curves, self._series, strict=True):
            tint, symbol = colour(series.colour), _SYMBOLS.get(series.shape)
            style = Qt.PenStyle.DashLine if series.shape == "┅" else Qt.PenStyle.SolidLine
            curve.setPen(None if symbol else mkPen(tint, width=1.5, style=style))
            curve.setSymbolSize(series.size)
            curve.setSymbolPen(None)
            curve.setSymbolBrush(tint)

    def show_data(self, data: Sequence[tuple[Floats, Floats]]) -> None:
        known = [(x[np.isfinite(y)], y[np.isfinite(y)]) for x, y in data]
        for at, (curve, series) in enumerate(zip(self._curves, self._series, strict=True)):
            x, y = known[at] if known else ((), ())
            # A line of one point would not show.
            symbol = _SYMBOLS.get(series.shape, "o" if len(x) == 1 else None)
            curve.setData(x=np.array(x), y=np.array(y), symbol=symbol)
        shown = any(len(x) for x, _ in known)
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setStyle(showValues=shown)
        if shown:
            xs, ys = map(np.concatenate, zip(*known, strict=True))
            ys = np.array([*self._ticks.y]) if self._ticks.y else np.append(ys, self._y_covers)
            # Wide enough for whole numbers on the axis.
            across = [*self._ticks.x] or [xs.min(), xs.max(), xs.min() + 5]
            self.setRange(
                xRange=(min(across), max(across)),
                yRange=(ys.min(), ys.max()),
                padding=0.04,
            )
