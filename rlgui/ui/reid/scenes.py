"""The current pair of crops, each boxed in the full frame that it was cut from."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QWidget

from rlgui.protocol.requests.cameras import SceneView, ShowScene
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.marks import draw_box, draw_frame, draw_line_of_text, fitted
from rlgui.ui.theme import CENTRE, LARGE, colour

_CAPTION = 24
Frame = tuple[int, int, int]  # its session, its tracklet, and its place in that


class Scenes(QDialog):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Full frames")
        self.resize(1200, 480)
        self.scenes: dict[Frame, SceneView | None] = {}
        self._bridge = bridge

    def show_crops(self, crops: list[Frame]) -> None:
        self.scenes = {crop: self.scenes.get(crop) for crop in crops}
        for crop in crops:
            if self.scenes[crop] is None:
                self._bridge.send(ShowScene(*crop), partial(self._take, crop))

    def paintEvent(self, event: QPaintEvent) -> None:
        width = (self.width() - LARGE) / max(len(self.scenes), 1)
        with QPainter(self) as painter:
            for at, scene in enumerate(self.scenes.values()):
                area = QRectF(
                    LARGE + at * width, LARGE, width - LARGE, self.height() - LARGE - _CAPTION
                )
                painter.setPen(colour("muted"))
                below = QRectF(area.left(), area.bottom(), area.width(), _CAPTION)
                draw_line_of_text(painter, below, CENTRE, scene.caption if scene else "No frame")
                if scene:
                    place = fitted(scene.image, area)
                    draw_frame(painter, scene.image, place)
                    scale = place.width() / scene.image.shape[1]
                    box = QRectF(*(side * scale for side in scene.box)).translated(place.topLeft())
                    draw_box(painter, box & place)

    def _take(self, crop: Frame, scene: SceneView) -> None:
        if crop in self.scenes:
            self.scenes[crop] = scene
            self.update()
