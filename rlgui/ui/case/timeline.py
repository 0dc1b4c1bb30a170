"""Everyone's sightings over time, with a lane for each camera."""

from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Floats, Ints
from rlgui.names import natural
from rlgui.protocol.reid.live import Gap
from rlgui.protocol.requests.cases import Span
from rlgui.ui.case.case_time import CaseClock, FoldedAxis
from rlgui.ui.reid.marks import draw_line_of_text
from rlgui.ui.theme import CENTRE, LEFT, MEDIUM, SMALL, colour
from rlgui.ui.widgets.basics import plain_tip

_LANE, _AXIS, _NAMES, _LEAST_BAR, _MOST_HEIGHT = 22, 18, 130, 3, 130
_TIERS, _ZOOM, _LEAST_SHOWN, _DRAG = 4, 1.4, 1e-5, 4
_TIP = "Click to see that moment. The wheel, or + and -, zooms. Drag to move."


class Timeline(QWidget):
    """A lane is taller where more people are in it at once. Those who are selected stand out."""

    chosen = Signal(int, float)  # some footage, and the seconds into it

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Everyone's sightings by camera and time")
        self.setToolTip(_TIP)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.shown = 0.0, 1.0  # the shares of the axis that are in view
        self._moment: float | None = None
        self._selected: Collection[int] = ()
        self._pressed: tuple[float, tuple[float, float]] | None = None
        self.show_spans(CaseClock(), ())

    def show_spans(self, clock: CaseClock, spans: Sequence[Span], gaps: Sequence[Gap] = ()) -> None:
        self._clock, self.spans = clock, [each for each in spans if each.footage in clock.zero]
        self._gaps, lanes = gaps, clock.lanes({each.footage for each in self.spans})
        self._lanes = sorted({*lanes, *(gap.camera for gap in gaps)}, key=natural)
        self.setVisible(bool(self.spans))
        if not self.spans:
            self.shown = 0.0, 1.0
            return
        rows = {lane: at for at, lane in enumerate(self._lanes)}
        moments = np.array(
            [(s.start + clock.zero[s.footage], s.end + clock.zero[s.footage]) for s in self.spans]
        )
        # Both ends of a gap are on the axis, and a long one is folded between them.
        ends = np.array([(at, at) for gap in gaps for at in (gap.since, gap.until)]).reshape(-1, 2)
        self.axis = FoldedAxis(*np.vstack([moments, ends]).T)
        self._shares = self.axis.share_of(moments)
        self._rows = np.array([rows[clock.lane[each.footage]] for each in self.spans])
        self._owners = np.array([each.identity for each in self.spans])
        self._tiers = _tiers(moments, self._rows)
        self.setFixedHeight(min(_LANE * len(self._lanes) + _AXIS, _MOST_HEIGHT))
        self.update()

    def show_selected(self, identities: Collection[int]) -> None:
        self._selected = identities
        self.update()

    def show_moment(self, moment: float) -> None:
        self._moment = moment
        self.update()

    def bar(self, span: Span) -> QRectF:
        at = self.spans.index(span)
        left, right = self._x(self._shares[at]).tolist()
        return self._bar(self._rows[at], self._tiers[at], left, right)

    def gap_bars(self) -> list[tuple[QRectF, Gap]]:
        ends = np.array([(gap.since, gap.until) for gap in self._gaps]).reshape(-1, 2)
        edges = self._x(self.axis.share_of(ends)).clip(_NAMES - _LEAST_BAR, self.width()).tolist()
        rows = (self._lanes.index(gap.camera) for gap in self._gaps)
        return [
            (self._bar(row, -1, *at), gap)
            for row, at, gap in zip(rows, edges, self._gaps, strict=True)
        ]

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            under = (gap for bar, gap in self.gap_bars() if bar.contains(event.pos()))
            self.setToolTip(plain_tip(next(map(self._in_words, under), _TIP)))
        return super().event(event)

    def zoom(self, factor: float, x: float) -> None:
        width, fixed = self.shown[1] - self.shown[0], self._share(x)
        narrower = min(max(width / factor, _LEAST_SHOWN), 1)
        self._show(fixed - (fixed - self.shown[0]) * narrower / width, narrower)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_ZOOM ** (event.angleDelta().y() / 120), event.position().x())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        width, key = self.shown[1] - self.shown[0], Qt.Key
        if event.key() in (key.Key_Plus, key.Key_Equal, key.Key_Minus):
            self.zoom(
                1 / _ZOOM if event.key() == key.Key_Minus else _ZOOM, (_NAMES + self.width()) / 2
            )
        elif event.key() in (key.Key_Left, key.Key_Right):
            self._show(
                self.shown[0] + width * (0.2 if event.key() == key.Key_Right else -0.2), width
            )
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().x(), self.shown

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed:
            x, (since, until) = self._pressed
            moved = (event.position().x() - x) / (self.width() - _NAMES)
            self._show(since - moved * (until - since), until - since)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at, pressed, self._pressed = event.position(), self._pressed, None
        if not pressed or abs(at.x() - pressed[0]) > _DRAG:
            return
        row = min(max(int(at.y() / self._lane_height), 0), len(self._lanes) - 1)
        share, theirs = self._share(at.x()), np.flatnonzero(self._rows == row)
        if not len(theirs):
            return
        since, until = self._shares[theirs].T
        span = self.spans[theirs[np.maximum(since - share, share - until).argmin()]]
        moment, zero = self.axis.moment_at(share), self._clock.zero
        # Between two videos, the nearest sighting is shown.
        if (footage := self._clock.footage_at(self._lanes[row], moment)) is None:
            footage, moment = span.footage, zero[span.footage] + span.start
        self.chosen.emit(footage, moment - zero[footage])

    def paintEvent(self, event: QPaintEvent) -> None:
        height, bottom = self._lane_height, self.height() - _AXIS
        with QPainter(self) as painter:
            painter.setPen(colour("text"))
            for at, lane in enumerate(self._lanes):
                draw_line_of_text(
                    painter, QRectF(0, at * height, _NAMES - MEDIUM, height), LEFT, lane
                )
                painter.fillRect(
                    QRectF(_NAMES, (at + 1) * height - 1, self.width(), 1), colour("line")
                )
            painter.setClipRect(QRectF(_NAMES, 0, self.width(), self.height()))
            painter.setPen(colour("muted"))
            for left, right in self._x(np.array(self.axis.folds).reshape(-1, 2)).tolist():
                painter.fillRect(fold := QRectF(left, 0, right - left, bottom), colour("line", 0.5))
                painter.drawText(fold, CENTRE, "⋯")
            for bar, _ in self.gap_bars():
                painter.fillRect(bar, colour("reject", 0.25))
                painter.fillRect(bar, QBrush(colour("reject"), Qt.BrushStyle.BDiagPattern))
            self._paint_bars(painter)
            self._paint_times(painter, bottom)
            if self._moment is not None:
                x = float(self._x(self.axis.share_of(self._moment)))
                painter.setPen(colour("text"))
                painter.drawLine(QPointF(x, 0), QPointF(x, bottom))

    def _in_words(self, gap: Gap) -> str:
        since, until = (self._clock.label(at, with_date=True) for at in (gap.since, gap.until))
        return f"{gap.camera} saw nothing from {since} to {until}: {gap.cause}."

    def _paint_bars(self, painter: QPainter) -> None:
        """Those that fall on the same pixels are drawn once. A selected one is a lane high."""
        edges = self._x(self._shares).clip(_NAMES - _LEAST_BAR, self.width()).round()
        selected = np.isin(self._owners, list(self._selected))
        bars = np.column_stack([selected, self._rows, np.where(selected, -1, self._tiers), edges])
        for stands_out, row, tier, left, right in np.unique(bars, axis=0).tolist():
            tint = colour("accent") if stands_out else colour("control")
            painter.fillRect(self._bar(row, tier, left, right), tint)

    def _paint_times(self, painter: QPainter, top: float) -> None:
        """Each part between two folds is labelled from its start. A new day has its date."""
        folds = self._x(np.array(self.axis.folds).reshape(-1, 2)).tolist()
        x, day = float(_NAMES), None
        while True:
            x = next((right for left, right in folds if left <= x < right), x)
            moment = self.axis.moment_at(self._share(x))
            today = datetime.fromtimestamp(max(moment, 0)).date() if self._clock.is_dated else None
            text = self._clock.label(moment, with_date=today != day)
            if x + (width := painter.fontMetrics().horizontalAdvance(text)) + SMALL > self.width():
                return
            painter.drawLine(QPointF(x, top), QPointF(x, top + _AXIS / 2))
            painter.drawText(QRectF(x + SMALL, top, width + SMALL, _AXIS), LEFT, text)
            day, x = today, x + width + 3 * MEDIUM
            x = next((right for _, right in folds if x <= right < x + _NAMES), x + 5 * MEDIUM)

    def _bar(self, row: float, tier: float, left: float, right: float) -> QRectF:
        room, width = self._lane_height - SMALL, max(right - left, _LEAST_BAR)
        bottom = (row + 1) * self._lane_height - 2
        if tier < 0:
            return QRectF(left, bottom - room, width, room)
        return QRectF(left, bottom - (tier + 1) * room / _TIERS, width, room / _TIERS - 1)

    @property
    def _lane_height(self) -> float:
        return (self.height() - _AXIS) / max(len(self._lanes), 1)

    def _x(self, shares: Floats) -> Floats:
        since, until = self.shown
        return np.asarray(_NAMES + (shares - since) / (until - since) * (self.width() - _NAMES))

    def _share(self, x: float) -> float:
        since, until = self.shown
        return since + (x - _NAMES) / (self.width() - _NAMES) * (until - since)

    def _show(self, since: float, width: float) -> None:
        since = min(max(since, 0), 1 - width)
        self.shown = since, since + width
        self.update()


def _tiers(moments: Floats, rows: Ints) -> list[int]:
    """Gives each sighting the lowest tier of its lane that is free, or else the top one."""
    free_from, tiers = np.full((rows.max() + 1, _TIERS), -np.inf).tolist(), [0] * len(rows)
    for at in np.argsort(moments[:, 0]).tolist():
        (start, end), lane = moments[at].tolist(), free_from[rows[at]]
        tier = next((tier for tier, since in enumerate(lane) if since <= start), _TIERS - 1)
        tiers[at], lane[tier] = tier, max(end, lane[tier])
    return tiers
