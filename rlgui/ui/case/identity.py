"""One identity's sightings, the least sure first, and what can be done with them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rlgui.protocol.reid.case import Confirmation, Identity, Sighting
from rlgui.protocol.requests.evidence import Redaction, SaveClip, SavePack
from rlgui.protocol.requests.identities import (
    ChooseCover,
    ConfirmSightings,
    DismissIdentity,
    IdentityPage,
    SecondLook,
    ShowSecondLook,
    SplitIdentity,
)
from rlgui.protocol.requests.people import FindPeople, PersonRow
from rlgui.protocol.requests.privacy import Erase
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.forms import IdentityForm, MoveForm, SavingForm
from rlgui.ui.case.second_look import SecondLookForm
from rlgui.ui.case.tiles import Tile, sighting_grid, sighting_tile
from rlgui.ui.theme import SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Line, button, column, menu_button, offer, row, shortcut
from rlgui.ui.widgets.dialogs import erase_if_confirmed


class IdentityView(QWidget):
    edit_wanted, changed, pack_wanted = Signal(object), Signal(), Signal()
    sighting_chosen = Signal(object, bool)  # and whether the operator chose it
    sighting_sought, companions_sought = Signal(int), Signal(int)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._session = bridge, 0
        self.page: IdentityPage | None = None
        self.title, self.about = Line("title"), Line("muted")
        self.grid = sighting_grid(bridge, "Their sightings, the least sure first")
        self.name = button("Name…", self._describe, tip="Give a name or a note")
        self.whole = menu_button("Identity")
        self.pack = offer(self.whole, "Evidence pack…", self.pack_wanted.emit)
        self.second_look = offer(self.whole, "Take a second look…", self._second_look)
        offer(self.whole, "Who was with them", lambda: self.companions_sought.emit(self._id))
        self.whole.menu().addSeparator()
        self.dismiss = offer(self.whole, "", self._dismiss)
        self.erase = offer(self.whole, "Erase them…", self._erase)
        self.confirm = button(
            "Confirm", self._confirm, "primary", "The selected are this person (C)"
        )
        self.move_to = button("Move to…", self._move, tip="The selected are someone else")
        self.single = menu_button("Sighting")
        self.cover = offer(self.single, "Use as the cover", self._use_as_cover)
        offer(
            self.single, "Find more like it", lambda: self.sighting_sought.emit(self.grid.keys[0])
        )
        self.clip = offer(self.single, "Save a clip…", self._save_clip)
        shortcut(self, "C", self.confirm.click)
        self.grid.chosen.connect(self._chosen)
        self.setLayout(
            column(
                row((self.title, 1), self.name, self.whole, spacing=SMALL),
                self.about,
                (self.grid, 1),
                row(self.confirm, self.move_to, self.single, STRETCH, spacing=SMALL),
                spacing=SMALL,
            )
        )

    @property
    def _identity(self) -> Identity:
        assert self.page
        return self.page.identity

    @property
    def _id(self) -> int:
        return self._identity.id

    def show_page(self, session: int, page: IdentityPage) -> None:
        is_new = self.page is None or self.page.identity.id != page.identity.id
        self._session, self.page, identity = session, page, page.identity
        self.title.setText(identity.title)
        confirmed = sum(bool(each.first) for each in page.confirmations.values())
        facts = (
            f"✓ {confirmed:,} of {identity.sightings:,} confirmed",
            f"{len(page.suggestions):,} suggested" if page.suggestions else "",
            f"No. {identity.id}",
            "tied to a person" if identity.person else "",
            identity.note,
        )
        self.about.setText("  ·  ".join(filter(None, facts)))
        said = page.confirmations
        own = sorted(page.sightings, key=lambda s: (_is_settled(said[s.number]), s.sureness or 0))
        tiles = [_tile(each, None, False) for each in page.suggestions]
        tiles += [_tile(each, said[each.number], each.number == identity.cover) for each in own]
        self.grid.show_tiles(session, tiles)
        self.dismiss.setText(
            "They are a person after all" if identity.dismissed else "All of this is not a person"
        )
        if is_new:
            self.grid.select(())
            self.grid.scrollToTop()
            self.sighting_chosen.emit(self._sighting(identity.cover), False)
        self._allow()

    def clear(self) -> None:
        self.page = None
        for line in (self.title, self.about):
            line.setText("")
        self.grid.show_tiles(0, ())

    def _sighting(self, number: int) -> Sighting:
        assert self.page
        return next(s for s in (*self.page.sightings, *self.page.suggestions) if s.number == number)

    def _allow(self) -> None:
        chosen, allows = list(map(self._sighting, self.grid.keys)), self._bridge.allows
        for control in (self.confirm, self.move_to):
            control.setEnabled(bool(chosen) and not self._identity.dismissed)
        self.single.setEnabled(len(chosen) == 1)
        self.cover.setEnabled(all(each.identity == self._id for each in chosen))
        self.clip.setEnabled(all(each.start is not None for each in chosen) and allows(SaveClip))
        self.pack.setEnabled(allows(SavePack))
        self.erase.setEnabled(allows(Erase))

    def _chosen(self) -> None:
        self._allow()
        if keys := self.grid.keys:
            self.sighting_chosen.emit(self._sighting(keys[-1]), True)

    def _describe(self) -> None:
        def ask(people: list[PersonRow]) -> None:
            form = IdentityForm(self, identity, people)
            form.accepted.connect(lambda: self.edit_wanted.emit(form.call))
            form.open()

        identity = self._identity
        self._bridge.send(FindPeople(), ask)

    def _confirm(self) -> None:
        """Under "Ann? (suggested)", it is Ann whom the operator confirms."""
        chosen, identity = tuple(self.grid.keys), self._identity
        self.grid.select(())
        self._allow()
        self.edit_wanted.emit(ConfirmSightings(identity.suggests or identity.id, chosen))

    def _move(self) -> None:
        def move() -> None:
            self.grid.select(())
            if form.target is None:
                self.edit_wanted.emit(SplitIdentity(chosen[0].identity, numbers))
            else:
                self.edit_wanted.emit(ConfirmSightings(form.target, numbers))

        numbers = tuple(self.grid.keys)
        chosen = list(map(self._sighting, numbers))
        form = MoveForm(self, self._bridge, self._session, {each.identity for each in chosen})
        form.accepted.connect(move)
        form.open()

    def _use_as_cover(self) -> None:
        self.edit_wanted.emit(ChooseCover(self._id, self.grid.keys[0]))

    def _dismiss(self) -> None:
        self.edit_wanted.emit(DismissIdentity(self._id, not self._identity.dismissed))

    def _erase(self) -> None:
        erase_if_confirmed(self._bridge, self, Erase(identity=self._id), self.changed.emit)

    def _second_look(self) -> None:
        def ask(lineup: SecondLook) -> None:
            SecondLookForm(self, self._bridge, session, identity, lineup).open()

        session, identity = self._session, self._id
        self._bridge.send(ShowSecondLook(identity), ask)

    def _save_clip(self) -> None:
        def save(hides_others: bool) -> None:
            forms = {"Video (*.mp4)": "mp4"}
            if path := dialogs.choose_export_path(self, f"sighting-{number}", forms):
                request = SaveClip(session, number, path, Redaction(hides_others))
                self._bridge.send(request, self._bridge.tell)

        session, number = self._session, self.grid.keys[0]
        SavingForm(self, "Clip", self._identity.title, save).open()


def _is_settled(said: Confirmation) -> bool:
    return bool(said.first) and (said.agrees or not said.second)


def _tile(seen: Sighting, said: Confirmation | None, is_cover: bool) -> Tile:
    """Without a confirmation, it is only suggested for them."""
    if said is None:
        mark = "? Suggested"
    elif said.second and not said.agrees:
        mark = "✕ Disputed"
    elif said.first:
        mark = "✓✓ Twice" if said.agrees else "✓ Confirmed"
    else:
        mark = "Cover" if is_cover else "Not confirmed"
    tip = f"{seen.label}, {seen.when}. {said.words if said else 'Suggested by the model'}."
    return sighting_tile(seen, mark, tip)
