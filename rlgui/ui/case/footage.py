"""Lists a case's footage with where its times come from, and retimes, renames or removes it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rlgui.names import counted
from rlgui.protocol.message import Done
from rlgui.protocol.reid.case import FootageRecord
from rlgui.protocol.requests.cases import CaseView, EditFootage, RemoveFootage
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.forms import FootageEditForm
from rlgui.ui.theme import MEDIUM, SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Facts, button, column, row
from rlgui.ui.widgets.table import RecordTable

_HEADERS = dict.fromkeys(("No.", "File", "Camera", "Began", "Length", "Sightings"), "")


class FootageTab(QWidget):
    changed, chosen = Signal(), Signal(int)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._footage = bridge, dict[int, FootageRecord]()
        self.table, self.facts = RecordTable("Footage", _HEADERS, wide=1), Facts("This footage")
        self.edit = button("Rename or retime…", self._edit)
        self.remove = button("Remove…", self._remove, tip="With all that was cut from it")
        self.table.selection_changed.connect(self._chosen)
        self.setLayout(
            column(
                (self.table, 2),
                (self.facts, 1),
                row(self.edit, self.remove, STRETCH),
                spacing=SMALL,
            )
        )
        self.layout().setContentsMargins(0, MEDIUM, 0, 0)  # type: ignore[union-attr]

    @property
    def _selected(self) -> FootageRecord | None:
        return self._footage.get(self.table.selected_key or 0)

    def show_case(self, view: CaseView | None) -> None:
        self._footage = {each.id: each for each in view.footage} if view else {}
        self.table.fill(
            {
                f.id: [
                    (str(f.id), f.id),
                    f"⚠ {f.name}" if f.unread else f.name,
                    f.camera,
                    f.start,
                    (f.length, f.seconds or 0),
                    (f"{f.sightings:,}", f.sightings),
                ]
                for f in self._footage.values()
            }
        )
        self._describe()

    def _chosen(self) -> None:
        self._describe()
        if (footage := self._selected) and (footage.seconds or footage.began):
            self.chosen.emit(footage.id)

    def _describe(self) -> None:
        footage = self._selected
        self.edit.setEnabled(bool(footage) and self._bridge.allows(EditFootage))
        self.remove.setEnabled(bool(footage) and self._bridge.allows(RemoveFootage))
        if footage is None:
            self.facts.show_lines([("Select some footage to see its digest.", "muted")])
            return
        self.facts.show_lines(
            [
                (footage.source, "text"),
                (f"⚠ It {footage.unread}." if footage.unread else "", "ask"),
                (
                    f"Its start is according to {footage.began_from}." if footage.began else "",
                    "text",
                ),
                (f"SHA-256: {footage.sha256 or 'not taken yet'}", "muted"),
                (
                    f"Its people were found by {footage.detector}." if footage.detector else "",
                    "muted",
                ),
            ]
        )

    def _edit(self) -> None:
        if footage := self._selected:
            form = FootageEditForm(self, footage)
            form.accepted.connect(
                lambda: self._bridge.send(form.call, lambda _: self.changed.emit())
            )
            form.open()

    def _remove(self) -> None:
        def removed(done: Done) -> None:
            self._bridge.tell(done)
            self.changed.emit()

        if footage := self._selected:
            detail = (
                f"Its {counted(footage.sightings, 'sighting')} and their pictures go too, and so "
                "does anyone who was seen only there. This cannot be undone. Your own file is not "
                "touched."
            )
            if dialogs.confirm(self, f"Remove {footage.name} from the case?", detail, "Remove"):
                self._bridge.send(RemoveFootage(footage.id), removed)
