"""A photo with its caption, or the words for why there is none."""

import base64
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, Qt
from PySide6.QtGui import QImageReader, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from rlgui.errors import InputError
from rlgui.protocol.message import KEPT_PHOTO_SIDE
from rlgui.ui.theme import SMALL, colour

PHOTOS = "Photos (*.jpg *.jpeg *.png);;All files (*)"
_CAPTION = 18


def photo_from(path: Path) -> str:
    """Returns a JPEG file in base 64. It is shrunk here, since a request has to be small."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    if (image := reader.read()).isNull():
        raise InputError(path.name, f"cannot be read as a photo: {reader.errorString()}")
    side = min(KEPT_PHOTO_SIDE, max(image.width(), image.height()))
    smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    image.scaled(side, side, *smoothly).save(file := QBuffer(), "JPEG", 92)  # type: ignore[call-overload]
    return base64.b64encode(file.data().data()).decode()


def pixmap_of(photo: str) -> QPixmap:
    """Reads a file in base 64."""
    picture = QPixmap()
    picture.loadFromData(base64.b64decode(photo))
    return picture


class Photo(QWidget):
    def __init__(self, caption: str, missing: str, side: int) -> None:
        super().__init__()
        self.setAccessibleName(caption or "Photo")
        self._caption, self._missing, self._shown = caption, missing, ""
        self.image = QPixmap()
        self.set_side(side)

    def set_side(self, side: int) -> None:
        self.setFixedSize(side, side + (_CAPTION if self._caption else 0))

    def show_photo(self, photo: str | None) -> None:
        """Shows a file in base 64."""
        if (photo or "") != self._shown:
            self._shown, self.image = photo or "", pixmap_of(photo or "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, centre = QRect(0, 0, self.width(), self.width()), Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.fillRect(area, colour("window"))
            painter.setPen(colour("muted"))
            painter.drawText(QRect(0, area.bottom(), area.width(), _CAPTION), centre, self._caption)
            if self.image.isNull():
                inner = area.adjusted(SMALL, 0, -SMALL, 0)
                painter.drawText(inner, centre | Qt.TextFlag.TextWordWrap, self._missing)
                return
            place = QRect(
                area.topLeft(),
                self.image.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio),
            )
            place.moveCenter(area.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(place, self.image)
