"""One tracklet's frames in a row: those read so far, a dashed line, and the rest dimmed."""

from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from rlgui.protocol.reid.cards import Film
from rlgui.ui.reid.marks import draw_frame, fitted
from rlgui.ui.theme import CENTRE, Colours, colour

GAP = 6


def pitch(height: float) -> float:
    return height / 2 + GAP


def draw_film(
    painter: QPainter, area: QRectF, film: Film, used: int, first: int, among: Colours | None = None
) -> list[QRectF]:
    """Draws as many frames as fit, from the `first` on. Returns where each went."""
    step = pitch(area.height())
    room = int((area.width() + GAP) // step)
    hidden = len(film.frames) - first - room
    cells = []
    for at, frame in enumerate(film.frames[first : first + room - (hidden > 0)]):
        cell = QRectF(area.left() + at * step, area.top(), step - GAP, area.height())
        painter.setOpacity(1 if first + at < used else 0.3)
        painter.fillRect(cell, colour("line", among=among))
        if (image := film.images.get(frame)) is None:
            painter.setPen(colour("text", among=among))
            painter.drawText(cell, CENTRE, str(frame + 1))
        else:
            draw_frame(painter, image, fitted(image, cell))
        cells.append(cell)
    painter.setOpacity(1)
    if hidden > 0:
        painter.setPen(colour("muted", among=among))
        rest = QRectF(area.left() + len(cells) * step - GAP, area.top(), step + GAP, area.height())
        painter.drawText(rest, CENTRE, f"+{hidden + 1}")
    if 0 < used - first <= len(cells):
        x = area.left() + (used - first) * step - GAP / 2
        painter.setPen(QPen(colour("reject", among=among), 2, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(x, area.top() - 2, x, area.bottom() + 2))
    return cells


class FilmStrip(QWidget):
    frame_chosen = Signal(int)  # its place in the film

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip("Click a frame to see it large; the wheel scrolls")
        self.film: Film | None = None
        self.used = self._current = self._first = 0

    def show_film(self, film: Film, used: int, current: int) -> None:
        first = self._first if film is self.film else 0
        self.film, self.used, self._current = film, used, current
        self._first = max(min(first, current), current - self._room() + 2, 0)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self._first + int(max(event.position().x(), 0) // pitch(self._area().height()))
        if self.film and at < len(self.film.frames):
            self.frame_chosen.emit(at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.film:
            turn = -3 if event.angleDelta().x() + event.angleDelta().y() > 0 else 3
            self._first = max(min(self._first + turn, len(self.film.frames) - self._room()), 0)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.film is None:
            return
        with QPainter(self) as painter:
            cells = draw_film(painter, self._area(), self.film, self.used, self._first)
            if 0 <= self._current - self._first < len(cells):
                painter.setPen(QPen(colour("accent"), 2))
                painter.drawRect(cells[self._current - self._first])

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(2, 2, -2, -2)

    def _room(self) -> int:
        return max(int((self._area().width() + GAP) // pitch(self._area().height())), 2)
