"""The current pair of frames, large. Both zoom and pan together."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Pixels
from rlgui.ui.reid.marks import draw_frame, draw_line_of_text, fitted
from rlgui.ui.theme import CENTRE, MEDIUM, colour

_CAPTION = 20
_MOST_ZOOM = 8.0


class PairView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The current pair of frames")
        self.setToolTip("Wheel or + and − to zoom, drag to move, double click or 0 to fit")
        self.setMinimumSize(160, 120)
        self.frames: list[tuple[Pixels | None, str]] = []
        self.zoom = 1.0
        self._shift = QPointF()
        self._grabbed = QPointF()

    def show_frames(self, frames: list[tuple[Pixels | None, str]]) -> None:
        """Each with its caption."""
        self.frames = frames
        self.update()

    def magnify(self, factor: float, about: QPointF | None = None) -> None:
        """`about` is measured from the middle of a frame's area. A factor of 0 fits."""
        zoom = min(max(self.zoom * factor, 1.0), _MOST_ZOOM)
        about = about or QPointF()
        shift, self.zoom = about + (self._shift - about) * (zoom / self.zoom), zoom
        self._move_to(shift)

    def wheelEvent(self, event: QWheelEvent) -> None:
        area = self._area(event.position().x() > self.width() / 2)
        self.magnify(1.002 ** event.angleDelta().y(), event.position() - area.center())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position() - self._shift

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move_to(event.position() - self._grabbed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.magnify(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(colour("muted"))
            for side, (image, caption) in enumerate(self.frames):
                area = self._area(side)
                below = QRectF(area.left(), area.bottom(), area.width(), _CAPTION)
                draw_line_of_text(painter, below, CENTRE, caption)
                painter.fillRect(area, colour("window"))
                if image is None:
                    painter.drawText(area, CENTRE, "No image")
                    continue
                place = QRectF(QPointF(), fitted(image, area).size() * self.zoom)
                place.moveCenter(area.center() + self._shift)
                painter.setClipRect(area)
                draw_frame(painter, image, place)
                painter.setClipping(False)

    def _area(self, side: int) -> QRectF:
        width = (self.width() - MEDIUM) / 2
        return QRectF(side * (width + MEDIUM), 0, width, self.height() - _CAPTION)

    def _move_to(self, shift: QPointF) -> None:
        slack = self._area(0).size() * ((self.zoom - 1) / 2)
        x, y = slack.width(), slack.height()
        self._shift = QPointF(min(max(shift.x(), -x), x), min(max(shift.y(), -y), y))
        self.setCursor(Qt.CursorShape.OpenHandCursor if x else Qt.CursorShape.ArrowCursor)
        self.update()
