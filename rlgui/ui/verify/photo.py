"""The photo that a door sent with its claim."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlgui.arrays import Pixels
from rlgui.ui.reid.marks import draw_frame, fitted


class Photo(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The door's photo")
        self.setFixedWidth(180)
        self.show_image(None)

    def show_image(self, image: Pixels | None) -> None:
        self.image = image
        self.setVisible(image is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image is not None:
            with QPainter(self) as painter:
                draw_frame(painter, self.image, fitted(self.image, QRectF(self.rect())))
