"""Plays a sighting's video with its box. The engine sends it a few seconds at a time."""

import time
from collections import deque
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from rlgui.protocol.requests.identities import ShowVideo, Sighting, Still
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.marks import draw_box
from rlgui.ui.theme import SMALL, colour
from rlgui.ui.widgets.basics import Line, button, column, row, shortcut
from rlgui.ui.widgets.photo import pixmap_of

_AHEAD, _AFTER = 20, 1.0  # stills; seconds that it plays past the sighting's end


class _Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The video")
        self.setMinimumHeight(120)
        self.picture, self.words = QPixmap(), ""
        self.box: tuple[float, float, float, float] | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("window"))
            painter.setPen(colour("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.words)
            size = self.picture.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRectF(QPointF(), size.toSizeF())
            place.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(place.toRect(), self.picture)
            if self.box:
                ends = (
                    QPointF(x * size.width(), y * size.height())
                    for x, y in (self.box[:2], self.box[2:])
                )
                box = QRectF(*ends).translated(place.topLeft()) & place
                draw_box(painter, box)


class Player(QWidget):
    moved = Signal(int, float)  # the sighting, and the seconds into its video

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._session = bridge, 0
        self.sighting: Sighting | None = None
        self.still: Still | None = None
        self._stills: deque[Still] = deque()
        self._asked: object | None = None  # stands for the request whose reply is wanted
        self._ended, self._zero = False, 0.0  # when the video's time 0 would have been shown
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._tick)
        self._screen, self.caption = _Screen(), Line("muted")
        self.play = button("▶", self._toggle, "sign", "Play or pause (P)")
        self.play.setAccessibleName("Play or pause")
        self.play.setFixedWidth(36)
        shortcut(self, "P", self.play.click)
        self.setLayout(column((self._screen, 1), row(self.play, (self.caption, 1)), spacing=SMALL))

    def open(
        self,
        session: int,
        sighting: Sighting | None,
        seconds: float | None = None,
        playing: bool = False,
    ) -> None:
        self._session, self.sighting, self.still = session, sighting, None
        self._stills.clear()
        self._asked, self._ended = None, False
        self._screen.picture, self._screen.box = QPixmap(), None
        start = sighting.start if sighting else None
        self._screen.words = (
            "This sighting was not cut from a video" if start is None and bool(sighting) else ""
        )
        self._screen.update()
        self.caption.setText(f"{sighting.camera}, tracklet {sighting.tracklet}" if sighting else "")
        self.play.setEnabled(start is not None)
        self._set_playing(playing and start is not None)
        if start is not None:
            self._ask(start if seconds is None else seconds)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _toggle(self) -> None:
        if self._ended and not self._stills:
            self.open(self._session, self.sighting, playing=True)
        else:
            self._set_playing(not self._timer.isActive())

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("❚❚" if playing else "▶")
        self._zero = time.monotonic() - (self.still.seconds if self.still else 0)
        self._timer.start() if playing else self._timer.stop()

    def _ask(self, since: float) -> None:
        assert self.sighting
        self._asked = asked = object()
        self._bridge.send(
            ShowVideo(self._session, self.sighting.number, since), partial(self._take, asked)
        )

    def _take(self, asked: object, stills: list[Still]) -> None:
        if asked is self._asked and self.sighting:
            end, starved = (self.sighting.end or 0) + _AFTER, not self._stills
            self._stills += (each for each in stills if each.seconds <= end)
            self._asked, self._ended = None, not stills or stills[-1].seconds >= end
            if starved and self._stills:
                self._zero = time.monotonic() - self._stills[0].seconds
                self._show(self._stills.popleft())

    def _tick(self) -> None:
        due = None
        while self._stills and self._stills[0].seconds <= time.monotonic() - self._zero:
            due = self._stills.popleft()
        if due:
            self._show(due)
        if self._ended and not self._stills:
            self._set_playing(False)
        elif not (self._ended or self._asked) and len(self._stills) < _AHEAD and self.still:
            self._ask((self._stills[-1] if self._stills else self.still).seconds + 0.05)

    def _show(self, still: Still) -> None:
        assert self.sighting
        self.still, self._screen.picture, self._screen.box = still, pixmap_of(still.jpeg), still.box
        self._screen.update()
        now = replace(self.sighting, start=still.seconds)
        self.caption.setText(f"{now.camera}  ·  {now.when}  ·  tracklet {now.tracklet}")
        self.moved.emit(now.number, still.seconds)
