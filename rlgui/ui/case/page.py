"""The Identities page: a gallery of everyone in the footage, a search, and one identity."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from rlgui.errors import InputError
from rlgui.names import counted
from rlgui.protocol import events
from rlgui.protocol.requests.identities import (
    POSSIBLE,
    FindIdentity,
    Identity,
    IdentityEdit,
    IdentityPage,
    Lookalikes,
    MergeIdentities,
    ShowIdentity,
    ShowSite,
    SiteView,
    UndoEdit,
)
from rlgui.protocol.requests.sessions import StartCameras, WatchSession
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.identity import IdentityView
from rlgui.ui.case.tiles import Tile, TileGrid
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    Line,
    button,
    column,
    label,
    panel,
    row,
    search_field,
    shortcut,
    split,
)
from rlgui.ui.widgets.photo import PHOTOS, photo_from
from rlgui.ui.widgets.refreshers import Polling


class CasePage(QWidget):
    footage_wanted, prompts_wanted = Signal(), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._polling = bridge, Polling(self, bridge, self._ask)
        self.view: SiteView | None = None
        self.found: Lookalikes | None = None  # listed in place of everyone
        self._open: int | None = None  # the console's session, if that is a site
        self._wanted: int | None = None  # to select once it is listed
        self._status: object = None
        self.gallery = TileGrid(bridge, "Identities", QSize(56, 104), QSize(104, 150), wraps=True)
        self.gallery.setToolTip("Select several with Ctrl to merge them")
        self.identity = IdentityView(bridge)
        self.search = search_field(
            "Search identities", "Search names, notes and cameras", self._show_all
        )
        self.dismissed = QCheckBox("Not people")
        self.dismissed.toggled.connect(self._show_all)
        self._summary, self._badge = Line("muted"), label("Simulated", "badge")
        self.result = label(role="heading", wrap=True)
        self.back = button("Show everyone", self._show_all)
        self.prompts = button(
            "", self._go_to_prompts, tip="Each answer joins or parts whole groups"
        )
        self.by_photo = button("Find by photo…", self._find_photo)
        self.add = button("Add footage…", self.footage_wanted.emit, "primary")
        self.merge = button("Merge", self._merge, tip="The selected identities are one person")
        self.undo = button(
            "Undo", lambda: self._edit(UndoEdit(self._session)), tip="Your last edit (Ctrl+Z)"
        )
        shortcut(self, "Ctrl+Z", self.undo.click)
        self.gallery.chosen.connect(self._ask_for_identity)
        self.identity.edit_wanted.connect(self._edit)
        self.identity.erased.connect(self._show_all)
        self.identity.sighting_sought.connect(
            lambda at: self._find(FindIdentity(self._session, sighting=at))
        )
        listing = panel(
            row((self.search, 1), self.dismissed),
            self.result,
            (self.gallery, 1),
            row(self.merge, self.undo, STRETCH, self.back),
        )
        self._body = QStackedWidget()
        advice = (
            "Drop videos on this window, or choose Add footage. rlgui finds the people in them."
        )
        self._body.addWidget(EmptyState("No footage yet", advice))
        self._body.addWidget(
            split("identities", Qt.Orientation.Horizontal, (listing, 470), (self.identity, 660))
        )
        header = label("Identities", "title"), self._badge, (self._summary, 1)
        self.setLayout(column(row(*header, self.prompts, self.by_photo, self.add), (self._body, 1)))
        self._show_site(None)
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.Status, self._status_changed)

    @property
    def _session(self) -> int:
        return self.view.session if self.view else 0

    def _session_changed(self, event: events.SessionChanged) -> None:
        self._open = event.cameras.id if event.cameras and event.cameras.source.site else None
        if event.session is None:
            self._show_site(None)
        self.prompts.setText("Answer prompts")
        self._polling.now()

    def _status_changed(self, status: events.Status) -> None:
        if self._open and (now := (status.stream, status.tally)) != self._status:
            self._status, waiting = now, status.tally.waiting
            self.prompts.setText(f"Answer {counted(waiting, 'prompt')}" if waiting else "Episodes")
            self._polling.now()

    def _go_to_prompts(self) -> None:
        if self._open != self._session:
            self._bridge.send(WatchSession(self._session), lambda _: self.prompts_wanted.emit())
        self.prompts_wanted.emit()

    def _ask(self) -> None:
        self._bridge.send(
            ShowSite(self._open, self.search.text(), self.dismissed.isChecked()),
            self._show_site,
        )

    def _show_all(self) -> None:
        self.found = None
        self._ask()

    def _show_site(self, view: SiteView | None) -> None:
        self.found = self.found if view and view.session == self._session else None
        self.view = view
        self._body.setCurrentIndex(view is not None)
        self._badge.setVisible(bool(view and view.simulated))
        self.add.setEnabled(self._bridge.allows(StartCameras))
        for control in (self.prompts, self.by_photo):
            control.setVisible(view is not None)
        self._summary.setText(_summary(view) if view else "")
        self._list()

    def _list(self) -> None:
        found = self.found
        tiles = [_tile(each) for each in self.view.identities] if self.view else []
        if found:
            tiles = [
                _tile(e.identity, e.verdict + (f", {e.chance:.0%}" if e.chance <= POSSIBLE else ""))
                for e in found.best
            ]
            key = "The figure is how often a stranger would look as alike."
            self.result.setText(" ".join(filter(None, (found.summary, found.note, key))))
        for control in (self.result, self.back):
            control.setVisible(found is not None)
        self.gallery.show_tiles(self._session, tiles)
        if tiles and (self._wanted or not self.gallery.keys):
            self.gallery.select(
                [self._wanted if self._wanted in [t.key for t in tiles] else tiles[0].key]
            )
        self._wanted = None
        self._ask_for_identity()

    def _ask_for_identity(self) -> None:
        keys, page = self.gallery.keys, self.identity.page
        self.merge.setEnabled(len(keys) > 1)
        # Its buttons must not act on the identity that was selected before.
        self.identity.setEnabled(bool(page and keys[-1:] == [page.identity.id]))
        if keys:
            self._bridge.send(ShowIdentity(keys[-1]), self._show_identity)
        else:
            self.identity.clear()

    def _show_identity(self, page: IdentityPage | None) -> None:
        if page and self.gallery.keys[-1:] == [page.identity.id]:
            self.identity.setEnabled(True)
            self.identity.show_page(self._session, page)

    def _merge(self) -> None:
        first, *others = self.gallery.keys
        self._edit(MergeIdentities(first, tuple(others)))

    def _edit(self, call: IdentityEdit | UndoEdit) -> None:
        def done(identity: int) -> None:
            self._wanted = identity
            self._show_all()

        self._bridge.send(call, done)

    def _find_photo(self) -> None:
        if path := dialogs.choose_file(self, "A photo of the whole person", PHOTOS):
            try:
                self._find(FindIdentity(self._session, photo_from(path)))
            except InputError as error:
                self._bridge.announce(events.Notice(str(error)))

    def _find(self, call: FindIdentity) -> None:
        def show(found: Lookalikes) -> None:
            self.found, self._wanted = found, found.best[0].identity.id if found.best else None
            self._list()

        self._bridge.send(call, show)


def _summary(view: SiteView) -> str:
    count = f"{view.matching:,} identit{'y' if view.matching == 1 else 'ies'}"
    cut = (
        f"; the first {len(view.identities):,} are listed"
        if len(view.identities) < view.matching
        else ""
    )
    cameras = counted(len(view.cameras), "camera")
    return f"{count}, {counted(view.sightings, 'sighting')}, {cameras}{cut}"


def _tile(identity: Identity, below: str = "") -> Tile:
    count = counted(identity.sightings, "sighting")
    caption = f"{identity.title}\n{below or count}"
    if identity.suggested and not below:
        caption = f"{identity.suggested}?\n{identity.sightings:,} suggested"
    return Tile(identity.id, identity.cover, caption, f"{identity.title} {identity.note}")
