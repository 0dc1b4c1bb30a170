"""A case's identities as a list, beside the sightings of the one that is selected."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from rlgui.protocol.requests.cases import CaseView
from rlgui.protocol.requests.identities import (
    ConfirmSightings,
    IdentityEdit,
    IdentityPage,
    MergeIdentities,
    ShowIdentity,
    UndoEdit,
)
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.identity import IdentityView
from rlgui.ui.case.pack_form import PackForm
from rlgui.ui.case.tiles import identity_list, identity_tile
from rlgui.ui.theme import LARGE, MEDIUM, SMALL
from rlgui.ui.widgets.basics import button, column, holder, row, search_field, while_alive

_LIST_WIDTH = 204


class PeopleTab(QWidget):
    changed = Signal()  # the case, or what is to be listed of it
    selected = Signal(object)  # these identities

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._session, self._operator = bridge, 0, ""
        self._wanted: int | None = None  # to select once it is listed
        self.gallery, self.identity = identity_list(bridge, "Identities"), IdentityView(bridge)
        self.gallery.setToolTip("Select several with Ctrl to merge them")
        self.words = search_field("Filter identities", "Name, note or camera", self.changed.emit)
        self.dismissed = QCheckBox("Not people")
        self.dismissed.toggled.connect(lambda: self.changed.emit())
        self.merge = button("Merge", self._merge, tip="The selected identities are one person")
        self.gallery.chosen.connect(self._ask_for_identity)
        self.identity.edit_wanted.connect(self.edit)
        self.identity.changed.connect(self.changed)
        self.identity.pack_wanted.connect(self._make_pack)
        listing = holder(
            column(self.words, (self.gallery, 1), row(self.merge, self.dismissed), spacing=SMALL)
        )
        listing.setFixedWidth(_LIST_WIDTH)
        self.setLayout(row(listing, (self.identity, 1), spacing=LARGE))
        self.layout().setContentsMargins(0, MEDIUM, 0, 0)  # type: ignore[union-attr]

    def show_case(self, view: CaseView | None) -> None:
        self._session, self._operator = (view.session, view.operator) if view else (0, "")
        tiles = (
            [identity_tile(e, view.confirmed.get(e.id, 0)) for e in view.identities] if view else []
        )
        self.gallery.show_tiles(self._session, tiles)
        if self._wanted in [each.key for each in tiles]:
            self.gallery.select([self._wanted])
        elif tiles and not self.gallery.keys:
            self.gallery.select([tiles[0].key])
        self._wanted = None
        self._ask_for_identity()

    def go_to(self, identity: int) -> None:
        self._wanted = identity
        self.words.clear()
        self.changed.emit()

    def edit(self, call: IdentityEdit | UndoEdit) -> None:
        """After a move, the operator goes on with the identity that they were looking through."""

        def done(identity: int) -> None:
            self._wanted = None if isinstance(call, ConfirmSightings) else identity
            self.changed.emit()

        self._bridge.send(call, done)

    def _ask_for_identity(self) -> None:
        keys, page = self.gallery.keys, self.identity.page
        self.merge.setEnabled(len(keys) > 1)
        # Its buttons must not act on the identity that was selected before.
        self.identity.setEnabled(bool(page and keys[-1:] == [page.identity.id]))
        self.selected.emit(keys)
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
        self.edit(MergeIdentities(first, tuple(others)))

    def _make_pack(self) -> None:
        form = PackForm(self, self._bridge, self._session, self._operator)
        for identity in self.gallery.keys:
            self._bridge.send(ShowIdentity(identity), while_alive(form, form.add))
        form.open()
