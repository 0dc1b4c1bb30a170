"""The dialog for phone recordings: whose each is, and whether it enrols them or is checked."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLineEdit, QWidget

from rlgui.names import tidy_name
from rlgui.protocol.file_options import FALSE_CLAIM_SHARE, TABLE_SUFFIXES
from rlgui.protocol.requests.files import Recognise
from rlgui.protocol.sources import SourceSpec, Walk
from rlgui.ui.bridge import Bridge
from rlgui.ui.intake.checked import CheckedForm
from rlgui.ui.widgets.basics import STRETCH, Choice, label, row
from rlgui.ui.widgets.dialogs import name_filter
from rlgui.ui.widgets.form import side_button, typed_roles
from rlgui.ui.widgets.table import RecordTable

_USES = ["Enrol", "Check as a claim"]
_ADVICE = (
    "Exports of phyphox, Sensor Logger, Physics Toolbox or MetaWear, or tables of x, y and z. A "
    "minute's walk enrols a person. If none is to be checked, each person's first recording enrols "
    f"them, and the rest are replayed with {FALSE_CLAIM_SHARE:.0%} false claims."
)


class WalksDialog(CheckedForm):
    files_chosen = Signal(object)

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(bridge, parent, "Import phone recordings", "Add at least one recording.")
        self.rows: dict[str, tuple[QLineEdit, Choice]] = {}
        self.rate = QDoubleSpinBox(maximum=10_000, minimum=9, suffix=" Hz", decimals=1)
        self.rate.setSpecialValueText("not given")
        self.rate.setAccessibleName("Rate of files with no times")
        self.rate.valueChanged.connect(self.changed)
        self.table = RecordTable("Recordings", {"Recording": "", "Person": "", "Use": ""}, wide=0)
        adding = side_button("Add files…", self._choose), side_button("Remove", self._remove)
        hint = "By name or number, such as: time=stamp, x=4, y=5, z=6"
        self.roles = self.field("&Columns", hint, "Found by their names and values")
        self.body.addWidget(label(_ADVICE, "muted", wrap=True))
        self.body.addLayout(row(*adding, STRETCH, label("Rate of files with no times"), self.rate))
        self.add_table(self.table)

    def show_origin(self, origin: SourceSpec) -> None:
        """Its recordings join those in the dialog, if that is open."""
        kept = self._walks() if self.isVisible() else []
        known = {walk.path for walk in kept}
        self._fill([*kept, *(walk for walk in origin.walks if walk.path not in known)])
        self.open()

    def origin(self) -> SourceSpec | None:
        rate = self.rate.value() if self.rate.value() >= 10 else None
        walks = tuple(self._walks())
        origin = SourceSpec("walks", "Phone recordings", None, typed_roles(self.roles))
        return replace(origin, walks=walks, rate=rate) if walks else None

    def _walks(self) -> list[Walk]:
        return [
            Walk(path, tidy_name(person.text()), use.currentIndex() == 1)
            for path, (person, use) in self.rows.items()
        ]

    def _fill(self, walks: list[Walk]) -> None:
        names = {at: ["/".join(Path(w.path).parts[-2:]), "", ""] for at, w in enumerate(walks)}
        self.table.fill(names, sortable=False)
        self.rows = {}
        for at, walk in enumerate(walks):
            person, use = QLineEdit(walk.person), Choice("Use", _USES)
            person.setAccessibleName(f"Person in {Path(walk.path).name}")
            use.setCurrentIndex(walk.is_claim)
            person.textChanged.connect(self.changed)
            use.currentIndexChanged.connect(self.changed)
            self.rows[walk.path] = person, use
            for column, widget in enumerate((person, use), 1):
                self.table.set_widget(at, column, widget)
                self.table.setColumnWidth(column, 180)
        self.changed()

    def _choose(self) -> None:
        kinds = name_filter("Recordings", (*TABLE_SUFFIXES, ".zip"))
        if names := QFileDialog.getOpenFileNames(self, "Phone recordings", "", kinds)[0]:
            self.files_chosen.emit(Recognise(tuple(map(Path, names)), walks=True))

    def _remove(self) -> None:
        self._fill([walk for at, walk in enumerate(self._walks()) if at != self.table.selected_key])
