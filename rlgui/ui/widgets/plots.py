"""A plot with its caption and legend, and the four plots of a session."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from rlgui.arrays import Floats
from rlgui.protocol.records import Trends
from rlgui.ui.theme import SMALL, colour
from rlgui.ui.widgets.basics import Line, column, row
from rlgui.ui.widgets.series import Series, Ticks

if TYPE_CHECKING:
    from rlgui.ui.widgets.canvas import Canvas

_DRAW_MILLISECONDS = 60


class Plot(QWidget):
    def __init__(
        self,
        name: str,
        *series: Series,
        y_covers: tuple[float, ...] = (),
        ticks: Ticks | None = None,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.caption, self._place = Line("muted"), column()
        self.data: Sequence[tuple[Floats, Floats]] = ()
        self._series, self._y_covers, self._ticks = series, y_covers, ticks
        self._canvas: Canvas | None = None
        # A little later, so that a new card is painted first.
        self._drawing = QTimer(self, singleShot=True, interval=_DRAW_MILLISECONDS)
        self._drawing.timeout.connect(self._draw)
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        heading = row((self.caption, 1), self._legend)
        self.setLayout(column(heading, (self._place, 1), spacing=SMALL))
        self._legend.setVisible(len(series) > 1)
        self._restyle()

    def show_data(self, caption: str, *data: tuple[Floats, Floats]) -> None:
        """An (x, y) for each series, or none."""
        self.caption.setText(caption)
        self.data = data
        if not self._drawing.isActive():
            self._drawing.start()

    def _draw(self) -> None:
        if self._canvas and self.isVisible():
            self._canvas.show_data(self.data)

    def showEvent(self, event: QShowEvent) -> None:
        if self._canvas is None:
            # Only now, since the first window has no plot and would wait for the library.
            from rlgui.ui.widgets.canvas import Canvas

            self._canvas = Canvas(self._series, self._y_covers, self._ticks)
            self._place.addWidget(self._canvas)
        self._canvas.show_data(self.data)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._restyle()

    def _restyle(self) -> None:
        if self._canvas:
            self._canvas.restyle()
        keys = (
            f'<span style="color:{colour(each.colour).name()}">{each.shape}</span>&nbsp;{each.name}'
            for each in self._series
        )
        self._legend.setText("&nbsp;&nbsp; ".join(keys))


class TrendPlots:
    """This is the four plots of a session's course, for a page to lay out."""

    def __init__(self) -> None:
        self.errors = Plot(
            "Error rates",
            Series("false accepts", "reject"),
            Series("false rejects", "accent", "┅"),
            y_covers=(0, 5),
        )
        self.asked = Plot("Share asked", Series("asked", "ask"), y_covers=(0, 5))
        self.loss = Plot("DQN loss", Series("loss", "accent"), y_covers=(0, 0.01))
        self.reward = Plot("DQN reward", Series("reward", "accept"))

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
