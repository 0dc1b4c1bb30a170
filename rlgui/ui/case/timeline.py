"""One identity's sightings over time, with a lane for each camera."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlgui.protocol.requests.identities import Sighting, clock
from rlgui.ui.reid.marks import draw_line_of_text
from rlgui.ui.theme import CENTRE, LEFT, MEDIUM, RIGHT, colour

_LANE, _NAMES, _LEAST_BAR, _MOST_HEIGHT = 20, 110, 4, 160


class Timeline(QWidget):
    chosen = Signal(int, float)  # a sighting, and the seconds into its video

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Their sightings by camera and time")
        self.setToolTip("Click to see that moment")
        self._playing: tuple[int, float] | None = None
        self.show_sightings(())

    def show_sightings(self, sightings: Sequence[Sighting]) -> None:
        timed = [each for each in sightings if each.start is not None]
        starts = [datetime.fromisoformat(each.began).timestamp() for each in timed if each.began]
        self._dated = bool(starts)
        # A video whose start is not known is drawn as if it began with the earliest that is.
        self._spans = {
            each: (zero + (each.start or 0), zero + (each.end or 0))
            for each in timed
            for zero in [
                datetime.fromisoformat(each.began).timestamp()
                if each.began
                else min(starts, default=0)
            ]
        }
        self._lanes = sorted({self._lane(each) for each in timed})
        self._first = min((span[0] for span in self._spans.values()), default=0)
        self._last = max([self._first + 1, *(span[1] for span in self._spans.values())])
        self.setFixedHeight(min(_LANE * (len(self._lanes) + 1), _MOST_HEIGHT))
        self.setVisible(bool(timed))
        self.update()

    def show_moment(self, sighting: int, seconds: float) -> None:
        self._playing = sighting, seconds
        self.update()

    def bar(self, sighting: Sighting) -> QRectF:
        height, (start, end) = self._lane_height, map(self._x, self._spans[sighting])
        top = self._lanes.index(self._lane(sighting)) * height
        return QRectF(start, top + height / 5, max(end - start, _LEAST_BAR), height * 0.6)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        def distance(sighting: Sighting) -> float:
            bar, at = self.bar(sighting), event.position()
            return max(bar.left() - at.x(), at.x() - bar.right(), 0) + 10 * abs(
                bar.center().y() - at.y()
            )

        if self._spans:
            bar = self.bar(seen := min(self._spans, key=distance))
            share = min(max((event.position().x() - bar.left()) / bar.width(), 0), 1)
            start, end = seen.start or 0, seen.end or 0
            self.chosen.emit(seen.number, start + share * (end - start))

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self._lane_height
        with QPainter(self) as painter:
            for at, lane in enumerate(self._lanes):
                painter.setPen(colour("text"))
                draw_line_of_text(
                    painter, QRectF(0, at * height, _NAMES - MEDIUM, height), LEFT, lane
                )
                painter.fillRect(
                    QRectF(_NAMES, (at + 0.5) * height, self.width(), 1), colour("line")
                )
            for seen, (start, _) in self._spans.items():
                playing = (
                    self._playing if self._playing and self._playing[0] == seen.number else None
                )
                painter.fillRect(bar := self.bar(seen), colour("accent", 1.0 if playing else 0.5))
                if playing:
                    x = self._x(start + playing[1] - (seen.start or 0))
                    painter.drawLine(QPointF(x, bar.top() - 3), QPointF(x, bar.bottom() + 3))
            painter.setPen(colour("muted"))
            axis = QRectF(_NAMES, self.height() - _LANE, self.width() - _NAMES, _LANE)
            for share, side in ((0, LEFT), (0.5, CENTRE), (1, RIGHT)):
                painter.drawText(
                    axis, side, self._label(self._first + share * (self._last - self._first))
                )

    @property
    def _lane_height(self) -> float:
        return (self.height() - _LANE) / max(len(self._lanes), 1)

    def _lane(self, sighting: Sighting) -> str:
        return sighting.camera + (" (no time)" if self._dated and not sighting.began else "")

    def _x(self, time: float) -> float:
        room = self.width() - _NAMES - _LEAST_BAR
        return _NAMES + (time - self._first) / (self._last - self._first) * room

    def _label(self, time: float) -> str:
        if not self._dated:
            return clock(time)
        days = {datetime.fromtimestamp(end).date() for end in (self._first, self._last)}
        return f"{datetime.fromtimestamp(time):{'%m-%d %H:%M' if len(days) > 1 else '%H:%M:%S'}}"
