"""An episode as a picture, laid out as the paper's figure 5."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QApplication

from rlgui.files import replacing
from rlgui.protocol.reid.cards import EpisodeView
from rlgui.ui.reid.film_strip import draw_film, pitch
from rlgui.ui.reid.marks import draw_line_of_text, track_of
from rlgui.ui.theme import HUGE, LEFT, LIGHT, colour
from rlgui.ui.widgets.step_chart import AXIS, LINE, draw_curves

_SHARPNESS = 2
_FILM_HEIGHT, _CHART_WIDTH = 112, 400
_COLUMNS = 10, 24


def save_picture(view: EpisodeView, path: Path) -> None:
    content = QBuffer()
    QImageWriter(content, b"png").write(_draw(view))
    with replacing(path) as draft:
        draft.write_bytes(content.data().data())


def _draw(view: EpisodeView) -> QImage:
    episode, steps = view.episode, view.steps
    films = int(np.clip(len(steps) + 3, *_COLUMNS) * pitch(_FILM_HEIGHT))
    row = _FILM_HEIGHT + LINE + HUGE // 2
    width, height = films + _CHART_WIDTH + 3 * HUGE, 2 * row + 3 * HUGE
    height += LINE
    image = QImage(width * _SHARPNESS, height * _SHARPNESS, QImage.Format.Format_RGB32)
    image.fill(colour("panel", among=LIGHT))
    simulated = "Simulated people. " if view.simulated else ""
    title = (
        f"{simulated}{episode.decision.label.capitalize()}, from "
        f"{episode.images} of {view.available} images. Rank {episode.rank}, "
        f"score {episode.score:.2f}."
    )
    chart = QRectF(
        films + 2 * HUGE + AXIS, 3 * HUGE + LINE, _CHART_WIDTH - AXIS, 2 * row - 3 * HUGE
    )
    captions = [
        (HUGE, HUGE / 2, width, title),
        (chart.left(), 2 * HUGE, 300, "Q by step"),
        (HUGE, height - HUGE - LINE / 2, width - 2 * HUGE, view.story),
    ]
    with QPainter(image) as painter:
        painter.scale(_SHARPNESS, _SHARPNESS)
        painter.setFont(QApplication.font())
        for side, film in enumerate(view.films):
            top = 2 * HUGE + side * row
            area = QRectF(HUGE, top + LINE + 2, films, _FILM_HEIGHT)
            draw_film(painter, area, film, min(len(steps), len(film.frames)), 0, LIGHT)
            captions.append((HUGE, top, films, film.name))
        draw_curves(painter, chart, track_of(view), LIGHT)
        painter.setPen(colour("text", among=LIGHT))
        for left, level, room, text in captions:
            draw_line_of_text(painter, QRectF(left, level, room, LINE), LEFT, text)
    return image
