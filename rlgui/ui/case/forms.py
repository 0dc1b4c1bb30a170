"""The small dialogs of the Case page."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from rlgui.names import natural
from rlgui.protocol.message import MOST_NAME, MOST_NOTE
from rlgui.protocol.reid.case import FootageRecord, Identity
from rlgui.protocol.requests.cases import CaseView, DescribeCase, EditFootage, ShowCase
from rlgui.protocol.requests.identities import DescribeIdentity
from rlgui.protocol.requests.people import PersonRow
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.tiles import TileGrid, identity_tile
from rlgui.ui.widgets.basics import Choice, label, panel, row, search_field, while_alive
from rlgui.ui.widgets.form import Form, side_button, typed_moment


class IdentityForm(Form):
    def __init__(self, parent: QWidget, identity: Identity, people: list[PersonRow]) -> None:
        super().__init__(parent, identity.title, "Save")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._identity, self._people = identity.id, sorted(people, key=lambda p: natural(p.name))
        self.name = self.field(
            "&Name", "Two identities with different names are never linked.", "None"
        )
        self.note = self.field("N&ote", "It is part of the report.", "None")
        self.name.setMaxLength(MOST_NAME)
        self.note.setMaxLength(MOST_NOTE)
        labels = (
            ", ".join([p.name, *(each.gallery.label for each in p.enrolments[:1])])
            for p in self._people
        )
        self.person = Choice("The person whom this is", ["Nobody", *(each[:80] for each in labels)])
        self.fields.addRow("&Tied to", self.person)
        tied = next((p for p in self._people if p.id == identity.person), None)
        self.person.setCurrentIndex(self._people.index(tied) + 1 if tied else 0)
        self.name.setText("" if tied and tied.name == identity.name else identity.name)
        self.note.setText(identity.note)
        self.changed()

    @property
    def call(self) -> DescribeIdentity:
        person = self._people[at - 1].id if (at := self.person.currentIndex()) else None
        return DescribeIdentity(self._identity, self.name.text(), self.note.text(), person)


class CaseForm(Form):
    def __init__(self, parent: QWidget, case: CaseView) -> None:
        super().__init__(parent, "Case", "Save")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = case.session
        self.name = self.field("&Name", "It heads the page and the report.")
        self.reference = self.field("&Reference", "Its number in your own records.", "None")
        for field, text in ((self.name, case.name), (self.reference, case.reference)):
            field.setMaxLength(MOST_NAME)
            field.setText(text)

    @property
    def call(self) -> DescribeCase:
        return DescribeCase(self._session, self.name.text(), self.reference.text())


class FootageEditForm(Form):
    def __init__(self, parent: QWidget, footage: FootageRecord) -> None:
        super().__init__(parent, footage.name, "Save")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._footage, self._start = footage, footage.start if footage.began else ""
        self.camera = self.field("&Camera", "Footage with the same name here is one camera's.")
        hint = "Like 2026-03-01 09:30:00, in this machine's time zone. Its sightings follow."
        self.began = self.field("&Began", hint, "Not known")
        self.camera.setMaxLength(MOST_NAME)
        self.camera.setText(footage.camera)
        self.began.setText(self._start)

    @property
    def call(self) -> EditFootage:
        """What was not changed is left out, so that the start keeps its origin."""
        camera, began = self.camera.text().strip(), self.began.text().strip()
        return EditFootage(
            self._footage.id,
            None if camera == self._footage.camera else camera,
            None if began == self._start else typed_moment(began),
        )

    def changed(self) -> None:
        try:
            is_whole = self.call.camera != "" and bool(self.began.text().strip() or not self._start)
        except (ValueError, OverflowError):
            is_whole = False
        self.go.setEnabled(is_whole)


class MoveForm(Form):
    """It asks to whom some sightings belong. `sources` are the identities that they are in."""

    def __init__(self, parent: QWidget, bridge: Bridge, session: int, sources: set[int]) -> None:
        super().__init__(parent, "Move to", "Move")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 560)
        self._bridge, self._session, self._sources = bridge, session, sources
        self.words = search_field("Filter identities", "Name, note or camera", self._ask)
        self.grid = TileGrid(bridge, "Identities", QSize(72, 112), QSize(112, 158), is_grid=True)
        self.grid.setSelectionMode(TileGrid.SelectionMode.SingleSelection)
        self.grid.chosen.connect(self.changed)
        self.grid.itemDoubleClicked.connect(self.accept)
        self.someone_else = side_button("Someone who is not here", self._to_nobody)
        self.someone_else.setEnabled(len(sources) == 1)
        self.body.addLayout(row((self.words, 1), self.someone_else))
        self.body.addWidget(panel(self.grid), 1)
        self._ask()

    @property
    def target(self) -> int | None:
        return next(iter(self.grid.keys), None)

    def changed(self) -> None:
        self.go.setEnabled(self.target is not None)

    def _to_nobody(self) -> None:
        self.grid.select(())
        self.accept()

    def _ask(self) -> None:
        self._bridge.send(ShowCase(self._session, self.words.text()), while_alive(self, self._show))

    def _show(self, view: CaseView | None) -> None:
        others = (e for e in (view.identities if view else ()) if e.id not in self._sources)
        self.grid.show_tiles(self._session, [identity_tile(each, 0) for each in others])
        self.changed()


class SavingForm(Form):
    """It asks whether to hide everyone but the `subject`, and tells `save`."""

    def __init__(
        self, parent: QWidget, title: str, subject: str | None, save: Callable[[bool], object]
    ) -> None:
        super().__init__(parent, title, "Save as…")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.hides_others = QCheckBox(f"&Hide everyone but {subject}".replace("&", "&&")[1:])
        self.hides_others.setChecked(subject is not None)
        plain = "Nobody will be hidden. To hide the others, first click the person in the picture."
        self.body.addWidget(self.hides_others if subject else label(plain, wrap=True))
        self.accepted.connect(lambda: save(self.hides_others.isChecked()))
        self.changed()
