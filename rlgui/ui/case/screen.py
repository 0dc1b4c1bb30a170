"""Shows one frame with its boxes. It zooms, and a rectangle or a line can be drawn on it."""

from collections.abc import Collection, Sequence
from enum import Enum, auto

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from rlgui.protocol.reid.case import Corners
from rlgui.protocol.requests.cases import Still
from rlgui.ui.reid.marks import draw_box
from rlgui.ui.theme import CENTRE, SMALL, colour
from rlgui.ui.widgets.photo import pixmap_of

ZOOM_STEP, _MOST_ZOOM, _DRAG = 1.4, 16.0, 4


class Shape(Enum):
    RECTANGLE = auto()
    LINE = auto()


class Screen(QWidget):
    drawn = Signal(object)  # `Corners`, in the video's own pixels
    box_chosen = Signal(object)  # a `Boxed`

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(160, 120)
        self.still: Still | None = None
        self.selected: Collection[int] = ()  # identities
        self.marks: Sequence[tuple[Shape, Corners]] = ()
        self.zoom, self._centre = 1.0, QPointF(0.5, 0.5)  # as shares of the picture
        self._picture, self._words = QPixmap(), ""
        self._drawing: Shape | None = None
        self._drag: QLineF | None = None

    def show_still(self, still: Still | None, otherwise: str = "") -> None:
        self.still, self._words = still, otherwise
        self._picture = pixmap_of(still.jpeg) if still else QPixmap()
        self.update()

    def draw(self, shape: Shape | None) -> None:
        """Has a drag draw this, and with None move the picture again."""
        self._drawing = shape
        self.setCursor(Qt.CursorShape.CrossCursor if shape else Qt.CursorShape.ArrowCursor)

    def zoom_by(self, factor: float, at: QPointF | None = None) -> None:
        """What is under `at` stays there."""
        at = QRectF(self.rect()).center() if at is None else at
        before = self._place
        self.zoom = min(max(self.zoom * factor, 1.0), _MOST_ZOOM)
        if self.still:
            grown = self._place.width() / before.width()
            self._move_to(at + (before.topLeft() - at) * grown)

    @property
    def to_screen(self) -> QTransform:
        """It maps the video's pixels to the widget's."""
        place, scale = self._place, self._place.width() / (self.still.size[0] if self.still else 1)
        return QTransform(scale, 0, 0, scale, place.left(), place.top())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = QLineF(event.position(), event.position()) if self.still else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is not None:
            if not self._drawing:
                self._move_to(self._place.topLeft() + event.position() - self._drag.p2())
            self._drag.setP2(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.update()
        if drag is None or not self.still:
            return
        drag.setP2(event.position())
        line = self.to_screen.inverted()[0].map(drag)
        if drag.length() > _DRAG and self._drawing:
            self.drawn.emit(tuple(round(at) for at in (line.x1(), line.y1(), line.x2(), line.y2())))
        elif drag.length() <= _DRAG:
            under = [b for b in self.still.boxes if _rectangle(b.corners).contains(line.p2())]
            if under:
                self.box_chosen.emit(min(under, key=lambda box: _rectangle(box.corners).width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("window"))
            if not self.still:
                painter.setPen(colour("muted"))
                painter.drawText(self.rect(), CENTRE | Qt.TextFlag.TextWordWrap, self._words)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(self._place, self._picture, QRectF(self._picture.rect()))
            painter.setClipRect(self._place)
            for box in sorted(self.still.boxes, key=lambda box: box.identity in self.selected):
                place = self.to_screen.mapRect(_rectangle(box.corners))
                self._paint_box(painter, place, box.title, box.identity in self.selected)
            shapes = [(shape, self.to_screen.map(QLineF(*ends))) for shape, ends in self.marks]
            if self._drawing and self._drag is not None:
                shapes.append((self._drawing, self._drag))
            for tint, thickness in (("panel", 5), ("ask", 3)):
                painter.setPen(QPen(colour(tint), thickness))
                for shape, line in shapes:
                    if shape == Shape.LINE:
                        painter.drawLine(line)
                    else:
                        painter.drawRect(QRectF(line.p1(), line.p2()))

    def _paint_box(self, painter: QPainter, box: QRectF, title: str, selected: bool) -> None:
        if selected:
            draw_box(painter, box)
        else:
            painter.setPen(QPen(colour("panel"), 1.5))
            painter.drawRect(box)
        metrics = painter.fontMetrics()
        text = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, 120)
        size = QSizeF(metrics.horizontalAdvance(text) + SMALL, metrics.height())
        # At their feet, where it covers no face.
        tag = QRectF(
            QPointF(box.left(), min(box.bottom(), self._place.bottom()) - size.height()), size
        )
        painter.fillRect(tag, colour("accent") if selected else colour("panel", 0.85))
        painter.setPen(colour("panel" if selected else "text"))
        painter.drawText(tag, CENTRE, text)

    @property
    def _place(self) -> QRectF:
        whole, size = QRectF(self.rect()), QSizeF(*(self.still.size if self.still else (1, 1)))
        size = size.scaled(whole.size(), Qt.AspectRatioMode.KeepAspectRatio) * self.zoom
        corner = []
        for room, side, share in zip(
            (whole.width(), whole.height()),
            (size.width(), size.height()),
            (self._centre.x(), self._centre.y()),
            strict=True,
        ):
            edge = min(max(room / 2 - share * side, room - side), 0)
            corner.append(edge if side > room else (room - side) / 2)
        return QRectF(QPointF(*corner), size)

    def _move_to(self, corner: QPointF) -> None:
        offset, size = QRectF(self.rect()).center() - corner, self._place.size()
        self._centre = QPointF(offset.x() / size.width(), offset.y() / size.height())
        self.update()


def _rectangle(corners: Corners) -> QRectF:
    return QRectF(QPointF(*corners[:2]), QPointF(*corners[2:]))
