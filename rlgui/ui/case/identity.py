"""One identity: its sightings, its timeline, the video, and what can be done with it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame

from rlgui.names import counted
from rlgui.protocol.requests.identities import (
    DismissIdentity,
    Identity,
    IdentityPage,
    SaveClip,
    SaveReport,
    Sighting,
    SplitIdentity,
)
from rlgui.protocol.requests.people import FindPeople, PersonRow
from rlgui.protocol.requests.privacy import Erase
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.forms import IdentityForm, SavingForm
from rlgui.ui.case.player import Player
from rlgui.ui.case.tiles import Tile, TileGrid
from rlgui.ui.case.timeline import Timeline
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Line, button, column, row
from rlgui.ui.widgets.dialogs import erase_if_confirmed
from rlgui.ui.widgets.export_button import REPORT_FORMS


class IdentityView(QFrame):
    edit_wanted, sighting_sought, erased = Signal(object), Signal(int), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge, self._session = bridge, 0
        self.page: IdentityPage | None = None
        self.title, self.about = Line("title"), Line("muted")
        self.strip = TileGrid(bridge, "Their sightings", QSize(48, 84), QSize(88, 128), wraps=False)
        self.strip.setFixedHeight(144)
        self.timeline, self.player = Timeline(), Player(bridge)
        self.name = button(
            "Name…", self._describe, "primary", "Give a name or a note, or tie them to a person"
        )
        self.report = button(
            "Report…", self._save_report, tip="Where and when they were seen, with pictures"
        )
        self.dismiss, self.erase = button("", self._dismiss), button("Erase…", self._erase)
        self.split = button("Split off", self._split, tip="The selected sightings are someone else")
        self.more = button(
            "Find more",
            lambda: self.sighting_sought.emit(self.strip.keys[0]),
            tip="Other identities that look like this sighting",
        )
        self.clip = button("Clip…", self._save_clip, tip="Save this sighting as a video")
        self.strip.chosen.connect(self._chosen)
        self.timeline.chosen.connect(self._play_at)
        self.player.moved.connect(self.timeline.show_moment)
        self.setLayout(
            column(
                row((self.title, 1), self.name, self.report),
                self.about,
                self.strip,
                self.timeline,
                (self.player, 1),
                row(self.split, self.more, self.clip, STRETCH, self.dismiss, self.erase),
                margin=LARGE,
            )
        )

    @property
    def _identity(self) -> Identity:
        assert self.page
        return self.page.identity

    def show_page(self, session: int, page: IdentityPage) -> None:
        self._session, self.page, identity = session, page, page.identity
        self.title.setText(identity.title)
        where = ", ".join(identity.cameras)
        seen = f"No. {identity.id}  ·  {counted(identity.sightings, 'sighting')} in {where}"
        more = f"{page.suggestions:,} more suggested" if page.suggestions else ""
        tied = "tied to a person" if identity.person else ""
        self.about.setText("  ·  ".join(filter(None, (seen, more, tied, identity.note))))
        self.strip.show_tiles(session, list(map(_tile, page.sightings)))
        self.timeline.show_sightings(page.sightings)
        self.dismiss.setText("A person after all" if identity.dismissed else "Not a person")
        if not self.strip.keys:
            self.strip.select([identity.cover])
            cover = self._sighting(identity.cover)
            self.player.open(session, cover, ((cover.start or 0) + (cover.end or 0)) / 2)
        self._allow()

    def clear(self) -> None:
        self.page = None
        for line in (self.title, self.about):
            line.setText("")
        self.strip.show_tiles(0, ())
        self.timeline.show_sightings(())
        self.player.open(0, None)

    def _sighting(self, number: int) -> Sighting:
        assert self.page
        return next(each for each in self.page.sightings if each.number == number)

    def _allow(self) -> None:
        keys, allows = self.strip.keys, self._bridge.allows
        self.split.setEnabled(0 < len(keys) < len(self.strip.tiles))
        self.more.setEnabled(len(keys) == 1)
        timed = len(keys) == 1 and self._sighting(keys[0]).start is not None
        self.clip.setEnabled(timed and allows(SaveClip))
        self.report.setEnabled(allows(SaveReport))
        self.erase.setEnabled(allows(Erase))

    def _chosen(self) -> None:
        self._allow()
        if keys := self.strip.keys:
            self.player.open(self._session, self._sighting(keys[-1]), playing=True)

    def _play_at(self, number: int, seconds: float) -> None:
        self.strip.select([number])
        self._allow()
        self.player.open(self._session, self._sighting(number), seconds, playing=True)

    def _describe(self) -> None:
        def ask(people: list[PersonRow]) -> None:
            form = IdentityForm(self, identity, people)
            form.accepted.connect(lambda: self.edit_wanted.emit(form.call))
            form.open()

        identity = self._identity
        self._bridge.send(FindPeople(), ask)

    def _split(self) -> None:
        self.edit_wanted.emit(SplitIdentity(self._identity.id, tuple(self.strip.keys)))

    def _dismiss(self) -> None:
        self.edit_wanted.emit(DismissIdentity(self._identity.id, not self._identity.dismissed))

    def _erase(self) -> None:
        erase_if_confirmed(self._bridge, self, Erase(identity=self._identity.id), self.erased.emit)

    def _save_report(self) -> None:
        def save(blur: bool, clips: bool) -> None:
            if path := dialogs.choose_export_path(self, f"identity-{identity}", REPORT_FORMS):
                self._bridge.send(SaveReport(identity, path, blur, clips), self._bridge.tell)

        identity = self._identity.id
        self._ask_how(True, save)

    def _save_clip(self) -> None:
        def save(blur: bool, _: bool) -> None:
            if path := dialogs.choose_export_path(
                self, f"sighting-{number}", {"Video (*.mp4)": "mp4"}
            ):
                self._bridge.send(SaveClip(self._session, number, path, blur), self._bridge.tell)

        number = self.strip.keys[0]
        self._ask_how(False, save)

    def _ask_how(self, report: bool, save: Callable[[bool, bool], None]) -> None:
        form = SavingForm(self, report)
        form.accepted.connect(lambda: save(form.blur.isChecked(), form.clips.isChecked()))
        form.open()


def _tile(seen: Sighting) -> Tile:
    return Tile(
        seen.number,
        seen.number,
        f"{seen.camera}\n{seen.time}",
        f"{seen.camera}/{seen.tracklet} {seen.when}",
    )
