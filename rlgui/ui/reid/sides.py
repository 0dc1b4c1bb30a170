"""Shows the two identities that a prompt is about, each by its best pictures."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from rlgui.names import counted
from rlgui.protocol.reid.cards import PICTURES_OF_A_SIDE, PromptSide
from rlgui.ui.reid.marks import draw_frame, draw_line_of_text, fitted
from rlgui.ui.theme import MEDIUM, SMALL, colour
from rlgui.ui.widgets.basics import Line, column

_ACROSS, _LINE = 3, 15


class _Pictures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(160, 120)
        self.side: PromptSide | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width() / _ACROSS, self.height() * _ACROSS / PICTURES_OF_A_SIDE
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            painter.setPen(colour("muted"))
            for at, (image, captions) in enumerate(self.side.pictures if self.side else ()):
                cell = QRectF(at % _ACROSS * width, at // _ACROSS * height, width, height)
                place = cell.adjusted(1, 1, -1, -len(captions) * _LINE)
                if image is not None:
                    draw_frame(painter, image, fitted(image, place))
                for below, caption in enumerate(captions):
                    line = QRectF(cell.left(), place.bottom() + below * _LINE, width, _LINE)
                    draw_line_of_text(painter, line, Qt.AlignmentFlag.AlignCenter, caption)


class Sides(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.parts = [(Line("heading"), Line("muted"), _Pictures()) for _ in range(2)]
        items = [
            each for title, count, pictures in self.parts for each in (title, count, (pictures, 1))
        ]
        self.setLayout(column(*items, margin=MEDIUM, spacing=SMALL))

    def show_sides(self, sides: tuple[PromptSide, ...]) -> None:
        for (title, count, pictures), side in zip(self.parts, sides, strict=True):
            title.setText(side.title)
            count.setText(counted(side.sightings, "sighting"))
            pictures.side = side
            pictures.setAccessibleName(f"The best pictures of {side.title}")
            pictures.update()
