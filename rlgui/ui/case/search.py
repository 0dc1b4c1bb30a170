"""Searches the case by a description, a photo, a time or a place, and shows what was found."""

import re
from collections.abc import Callable
from datetime import datetime, time

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from rlgui.errors import Cancelled, InputError, RlguiError
from rlgui.protocol.reid.case import Corners, moment_of
from rlgui.protocol.requests.cases import CaseView
from rlgui.protocol.requests.searches import Hit, Hits, Scope, SearchCase
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.player import Player
from rlgui.ui.case.screen import Shape
from rlgui.ui.case.tiles import sighting_grid, sighting_tile
from rlgui.ui.theme import LARGE, MEDIUM, SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Choice, button, column, holder, label, row
from rlgui.ui.widgets.form import typed_moment
from rlgui.ui.widgets.photo import PHOTOS, Photo, photo_from

_FORM_WIDTH, _EVERY_CAMERA = 204, "Every camera"
_ADVICE = "Describe someone, choose a photo, or give a time or a place. Then choose Search."


class SearchTab(QWidget):
    identity_chosen = Signal(int)

    def __init__(self, bridge: Bridge, player: Player) -> None:
        super().__init__()
        self._bridge, self._player = bridge, player
        self._view: CaseView | None = None
        self.found: Hits | None = None
        self._sought: str | None = None  # a photo
        self._mark: tuple[Shape, Corners, str] | None = None  # with the camera that it is on
        self._shape = Shape.RECTANGLE
        self._asked: SearchCase | None = None
        self.words, self.since, self.until = (
            _field("Description", "A man in a red jacket", self._search),
            _field("From", "From, such as 14:00", self._search),
            _field("To", "To, such as 2026-03-01 14:10", self._search),
        )
        self.words.textEdited.connect(lambda: self._take_photo(None))
        self.photo = Photo("", "", 120)
        self.by_photo = button("By photo…", self._choose_photo, tip="Of the whole person")
        self.camera = Choice("Camera", [_EVERY_CAMERA])
        self.camera.activated.connect(lambda: self._keep(None))
        self.zone = button("Zone", lambda: self._draw(Shape.RECTANGLE), tip="Drag it on the video")
        self.line = button("Line", lambda: self._draw(Shape.LINE), tip="Drag it on the video")
        self.go, self.clear = button("Search", self._search, "primary"), button("Clear", self.reset)
        self.summary, self.grid = label(wrap=True), sighting_grid(bridge, "Results")
        self.open = button("Open their identity", self._open)
        self.grid.chosen.connect(self._chosen)
        self.grid.itemDoubleClicked.connect(self.open.click)
        player.first.view.drawn.connect(self._drawn)
        player.moved.connect(self._show_mark)
        form = holder(
            column(
                *(label("Who", "heading"), self.words, self.by_photo, self.photo),
                *(label("When", "heading"), self.since, self.until),
                *(label("Where", "heading"), self.camera, row(self.zone, self.line, spacing=SMALL)),
                STRETCH,
                row((self.go, 1), self.clear, spacing=SMALL),
                spacing=SMALL,
            )
        )
        form.setFixedWidth(_FORM_WIDTH)
        results = column(self.summary, (self.grid, 1), row(self.open, STRETCH), spacing=SMALL)
        self.setLayout(row(form, (results, 1), spacing=LARGE))
        self.layout().setContentsMargins(0, MEDIUM, 0, 0)  # type: ignore[union-attr]
        self.reset()

    def show_case(self, view: CaseView | None) -> None:
        """Results go when the case loses sightings, since they may show someone who was erased."""
        before, self._view = self._view, view
        cameras = [_EVERY_CAMERA, *(view.cameras if view else ())]
        if cameras != [self.camera.itemText(at) for at in range(self.camera.count())]:
            self.camera.clear()
            self.camera.addItems(cameras)
            self._keep(None)
        if not (view and before and view.session == before.session):
            self.reset()
        elif _count(view) < _count(before):
            self._show(None, _ADVICE)

    def reset(self) -> None:
        for field in (self.words, self.since, self.until):
            field.clear()
        self.camera.setCurrentIndex(0)
        self._take_photo(None)
        self._keep(None)
        self._show(None, _ADVICE)

    def ask(self, request: SearchCase) -> None:
        def ended(reply: Hits | RlguiError) -> None:
            if self._asked is not request:
                return
            if isinstance(reply, Hits):
                self._show(reply, " ".join([reply.summary, *reply.warnings]))
            else:
                self._show(None, _ADVICE if isinstance(reply, Cancelled) else f"✕ {reply}")

        first = " The first search by description indexes the pictures." if request.words else ""
        self._show(None, f"Searching…{first}")
        self._asked = request
        self._bridge.send(request, ended, ended)

    def _search(self) -> None:
        if not self._view:
            return
        try:
            since = self._moment(self.since, None)
            until = self._moment(self.until, since)
        except (ValueError, OverflowError):
            self._show(
                None, "✕ Write a time like 2026-03-01 14:00. In a case of one day, 14:00 will do."
            )
            return
        shape, corners, _ = self._mark or (None, None, None)
        scope = Scope(
            since=since,
            until=until,
            camera=self.camera.currentText() if self.camera.currentIndex() else None,
            zone=corners if shape == Shape.RECTANGLE else None,
            line=corners if shape == Shape.LINE else None,
        )
        words = self.words.text().strip() or None
        self.ask(SearchCase(self._view.session, self._sought, words=words, scope=scope))

    def _moment(self, field: QLineEdit, day_of: datetime | None) -> datetime | None:
        """A time of day is on the day of `day_of`, or else on the only day that the case has."""
        if not (text := field.text().strip()) or not self._view:
            return None
        if not re.fullmatch(r"\d\d?:\d\d(:\d\d)?", text):
            return typed_moment(text)
        ends = ((f.began, at) for f in self._view.footage if f.began for at in (0, f.seconds or 0))
        [day] = {day_of.date()} if day_of else {moment_of(*each).date() for each in ends}
        return datetime.combine(day, time(*map(int, text.split(":")))).astimezone()  # type: ignore[arg-type]

    def _choose_photo(self) -> None:
        if path := dialogs.choose_file(self, "A photo of the whole person", PHOTOS):
            try:
                self._take_photo(photo_from(path))
            except InputError as error:
                self._show(None, f"✕ {error}")
                return
            self.words.clear()
            self._search()

    def _take_photo(self, photo: str | None) -> None:
        self._sought = photo
        self.photo.show_photo(photo)
        self.photo.setVisible(photo is not None)

    def _draw(self, shape: Shape) -> None:
        camera = self.camera.currentText() if self.camera.currentIndex() else None
        shown = self._player.first.footage
        videos = [f for f in (self._view.footage if self._view else ()) if f.seconds or f.began]
        if wanted := next((f for f in videos if camera in (None, f.camera)), None):
            if shown is None or camera not in (None, shown.camera):
                self._player.open(wanted.id)
            self._shape = shape
            self._player.first.view.draw(shape)
            self.summary.setText("Drag on the video to draw it.")

    def _drawn(self, corners: Corners) -> None:
        self._player.first.view.draw(None)
        if footage := self._player.first.footage:
            self.camera.setCurrentIndex(self.camera.findText(footage.camera))
            self._keep((self._shape, corners, footage.camera))
            self._search()

    def _keep(self, mark: tuple[Shape, Corners, str] | None) -> None:
        self._mark = mark
        self._player.first.view.draw(None)
        self._show_mark()

    def _show_mark(self) -> None:
        reel, mark = self._player.first, self._mark
        here = mark and reel.footage and reel.footage.camera == mark[2]
        reel.view.marks = [mark[:2]] if mark and here else []
        reel.view.update()

    def _show(self, found: Hits | None, words: str) -> None:
        self.found, self._asked = found, None
        self.summary.setText(words)
        tiles = [
            sighting_tile(hit.sighting, "\n".join(filter(None, (hit.identity.title, hit.match))))
            for hit in (found.best if found else ())
        ]
        self.grid.show_tiles(self._view.session if self._view else 0, tiles)
        self.open.setEnabled(False)

    @property
    def _hit(self) -> Hit | None:
        chosen = self.grid.keys[-1:]
        best = self.found.best if self.found else ()
        return next((each for each in best if [each.sighting.number] == chosen), None)

    def _chosen(self) -> None:
        self.open.setEnabled(self._hit is not None)
        if hit := self._hit:
            self._player.show_selected([hit.identity.id])
            self._player.show_sighting(hit.sighting, playing=True)

    def _open(self) -> None:
        if hit := self._hit:
            self.identity_chosen.emit(hit.identity.id)


def _field(name: str, hint: str, entered: Callable[[], object]) -> QLineEdit:
    field = QLineEdit(placeholderText=hint, maxLength=200)
    field.setAccessibleName(name)
    field.returnPressed.connect(entered)
    return field


def _count(view: CaseView) -> int:
    return sum(each.sightings for each in view.footage)
