"""The import dialog: one or two tables, and the role of each of their columns."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QTableView, QWidget

from rlgui.names import counted_people
from rlgui.protocol.file_options import FALSE_CLAIM_SHARE, ColumnRole
from rlgui.protocol.requests.people import GallerySummary, ListGalleries
from rlgui.protocol.sources import Column, Preview, SourceSpec
from rlgui.ui.bridge import Bridge
from rlgui.ui.intake.checked import CheckedForm
from rlgui.ui.widgets.basics import Choice
from rlgui.ui.widgets.dialogs import TABLES
from rlgui.ui.widgets.form import path_in, typed_roles
from rlgui.ui.widgets.table import RecordTable

_HEADERS = {
    "Column": "",
    "Role": "person: who it really is. claim: who it says it is. context: only shown to you. "
    "episode: rows that are decided together",
    "First values": "",
}
_FROM_FILE = "Enrol them from a table"
_SINGLE = (ColumnRole.PERSON, ColumnRole.CLAIM, ColumnRole.TIME, ColumnRole.EPISODE)


class TablesDialog(CheckedForm):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(bridge, parent, "Import tables", "Choose a table: CSV, TSV or xlsx.")
        self.columns: tuple[Column, ...] = ()
        self.choices: list[Choice] = []
        self._roles: dict[str, str] = {}
        self.follow = QCheckBox("&Keep reading the stream as it grows")
        self.identify = QCheckBox("The samples make no claim: &identify who each one is")
        self._galleries: list[int] = []
        self.people = Choice("People", [_FROM_FILE])
        self.people.activated.connect(self.changed)
        self.fields.addRow("&People", self.people)
        self.first = self.field(
            "&Enrolment", "Samples of known people: features, or a key log.", files=TABLES
        )
        self.stream = self.field(
            "&Stream",
            "The claims to check: a table, or a folder of them.",
            "None: enrol on each person's first part, and replay the rest with "
            f"{FALSE_CLAIM_SHARE:.0%} false claims",
            files=TABLES,
            folder=True,
        )
        hint = "For a raw key log, such as: key=button, press=t0, release=t1, person=typist"
        self.log_roles = self.field("Key &log", hint, "Its columns are found by names and values")
        self.fields.addRow("", self.follow)
        self.fields.addRow("", self.identify)
        for box in (self.follow, self.identify):
            box.toggled.connect(self.changed)
        self.table = RecordTable("Columns", _HEADERS, wide=2)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.setToolTip("Select several rows to give them one role")
        self.add_table(self.table)

    def show_origin(self, origin: SourceSpec) -> None:
        self.people.setCurrentIndex(0)
        self.first.setText(origin.enrolment or origin.location)
        self.stream.setText(origin.location if origin.enrolment else "")
        self.follow.setChecked(origin.kind == "feed")
        self.open()

    def origin(self) -> SourceSpec | None:
        stream = path_in(self.stream) if self.stream.text().strip() else None
        ticked = self.follow.isChecked(), self.identify.isChecked()
        roles = self._roles | typed_roles(self.log_roles)
        if chosen := self.people.currentIndex():
            gallery = self._galleries[chosen - 1]
            return SourceSpec.of(None, stream, roles, *ticked, gallery) if stream else None
        if not self.first.text().strip():
            return None
        return SourceSpec.of(path_in(self.first), stream, roles, *ticked)

    def open(self) -> None:
        super().open()
        self._bridge.send(ListGalleries(), self._show_galleries)

    def _show_galleries(self, galleries: list[GallerySummary]) -> None:
        labels = [
            f"Enrolled already: {each.label}, {counted_people(each.people)}" for each in galleries
        ]
        if labels != [self.people.itemText(at) for at in range(1, self.people.count())]:
            self._galleries = [each.id for each in galleries]
            self.people.clear()
            self.people.addItems([_FROM_FILE, *labels])
            self.changed()

    def changed(self) -> None:
        self.first.setEnabled(not self.people.currentIndex())
        self.follow.setEnabled(bool(self.stream.text().strip()))
        super().changed()

    def show_preview(self, preview: Preview) -> None:
        names = [column.name for column in preview.columns]
        if names and (gone := set(self._roles) - set(names)):
            # They were chosen for another file.
            self._roles = {name: role for name, role in self._roles.items() if name not in gone}
            self.changed()
        if [(c.name, c.examples) for c in self.columns] != [
            (c.name, c.examples) for c in preview.columns
        ]:
            self._fill(preview.columns)
        self.columns = preview.columns
        for choice, column in zip(self.choices, self.columns, strict=True):
            choice.setCurrentText(column.role)

    def _fill(self, columns: tuple[Column, ...]) -> None:
        rows = {at: [c.name[:40], "", "   ".join(c.examples)] for at, c in enumerate(columns)}
        self.table.fill(rows, sortable=False)
        self.table.setColumnWidth(1, 120)
        self.choices = [Choice(f"Role of {column.name}", list(ColumnRole)) for column in columns]
        for at, choice in enumerate(self.choices):
            choice.textActivated.connect(partial(self._choose, at))
            self.table.set_widget(at, 1, choice)

    def _choose(self, at: int, role: str) -> None:
        selected = {index.row() for index in self.table.selectionModel().selectedRows()}
        if role in _SINGLE:
            self._roles = {name: its for name, its in self._roles.items() if its != role}
        for each in selected if at in selected and role not in _SINGLE else [at]:
            self._roles[self.columns[each].name] = role
        self.changed()
