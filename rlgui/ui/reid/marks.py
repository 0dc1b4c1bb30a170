"""The sign and colour of each action, and frames as Qt draws them."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from rlgui.arrays import Pixels
from rlgui.protocol.reid.cards import EpisodeView
from rlgui.protocol.reid.steps import Action
from rlgui.ui.theme import colour
from rlgui.ui.widgets.step_chart import TINTS, ChartTrack

SIGNS = {Action.SAME: "=", Action.DIFFERENT: "≠", Action.UNSURE: "?"}


def track_of(view: EpisodeView) -> ChartTrack:
    labels = [action.label for action in Action]
    return ChartTrack(labels, view.q_values, view.steps["action"], view.steps["weight"])


def decision_mark(action: Action) -> tuple[str, str]:
    return f"{SIGNS[action]} {action.label}", TINTS[action]


def fitted(image: Pixels, area: QRectF) -> QRectF:
    size = QSizeF(image.shape[1], image.shape[0])
    placed = QRectF(area.topLeft(), size.scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    placed.moveCenter(area.center())
    return placed


def draw_frame(painter: QPainter, image: Pixels, place: QRectF) -> None:
    height, width = image.shape[:2]
    content = image.tobytes()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(place, QImage(content, width, height, 3 * width, QImage.Format.Format_RGB888))


def draw_box(painter: QPainter, box: QRectF) -> None:
    """In two pens, so that it shows on any picture."""
    for tint, thickness in (("panel", 5), ("accent", 3)):
        painter.setPen(QPen(colour(tint), thickness))
        painter.drawRect(box)


def draw_line_of_text(painter: QPainter, area: QRectF, flags: Qt.AlignmentFlag, text: str) -> None:
    metrics, mode = painter.fontMetrics(), Qt.TextElideMode.ElideMiddle
    painter.drawText(area, flags, metrics.elidedText(text, mode, int(area.width())))
