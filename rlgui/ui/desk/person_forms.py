"""The dialogs that edit a person, and merge two records."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from rlgui.errors import InputError
from rlgui.names import fold
from rlgui.protocol.message import MOST_NAME, MOST_NOTE
from rlgui.protocol.requests.people import EditPerson, MergePeople, PersonPage, PersonRow
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, column, label, panel, row, search_field
from rlgui.ui.widgets.form import Form, NoteField, side_button
from rlgui.ui.widgets.photo import PHOTOS, Photo, photo_from
from rlgui.ui.widgets.table import RecordTable


class PersonForm(Form):
    def __init__(self, parent: QWidget, shown: tuple[PersonRow, PersonPage] | None) -> None:
        super().__init__(parent, "Edit a person" if shown else "Add a person", "Save")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._person = shown[0].id if shown else None
        self._photo: str | None = None  # a new one
        self.notes, self._problem = NoteField(self.changed), label(role="problem")
        self.name = self.field("&Name", "Claims under the name in the files still count.")
        self.contact = self.field("&Contact", "It is shown on the card.", "Such as an extension")
        self.name.setMaxLength(MOST_NAME)
        self.contact.setMaxLength(MOST_NOTE)
        self.notes.setFixedHeight(72)
        self.fields.addRow("N&otes", self.notes)
        self.photo = Photo("", "No photo", 96)
        choices = (
            side_button("Choose…", self._choose),
            side_button("Remove", lambda: self._take("")),
        )
        self.fields.addRow("Photo", row(self.photo, column(*choices, STRETCH), STRETCH))
        self.everywhere = QCheckBox("This name means them in &every new session")
        self.everywhere.setChecked(shown[1].everywhere if shown else True)
        self.fields.addRow("", self.everywhere)
        self.body.addWidget(self._problem)
        if shown:
            self.name.setText(shown[0].name)
            self.contact.setText(shown[0].contact)
            self.notes.setPlainText(shown[1].notes)
            self.photo.show_photo(shown[1].photo)

    @property
    def call(self) -> EditPerson:
        texts = self.name.text(), self.contact.text(), self.notes.toPlainText()
        return EditPerson(self._person, *texts, self._photo, self.everywhere.isChecked())

    def changed(self) -> None:
        super().changed()
        self._problem.setText(self.notes.problem)
        self.go.setEnabled(self.go.isEnabled() and not self.notes.problem)

    def _choose(self) -> None:
        try:
            if path := dialogs.choose_file(self, "A photo of this person", PHOTOS):
                self._take(photo_from(path))
        except InputError as error:
            self._problem.setText(f"✕ {error}.")

    def _take(self, photo: str) -> None:
        self._photo = photo
        self.photo.show_photo(photo)
        self.changed()


class MergeForm(Form):
    def __init__(self, parent: QWidget, person: PersonRow, everyone: list[PersonRow]) -> None:
        super().__init__(parent, "Merge two records", "Merge")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 460)
        others = (each for each in everyone if each.id != person.id)
        self._person = person
        self._others = sorted(others, key=lambda each: each.name != person.name)
        self.search = search_field("Search for the other record", "Search", self._fill)
        self.table = RecordTable("Other records", {"Name": "", "Enrolled": ""}, wide=1)
        self.table.selection_changed.connect(self.changed)
        about = (
            f"Choose the other record of {person.name}. Its enrolments, claims and notes become "
            "theirs, and claims under its name count as theirs. This cannot be undone."
        )
        self.body.addWidget(label(about, wrap=True))
        self.body.addWidget(self.search)
        self.body.addWidget(panel(self.table), 1)
        self._fill()

    @property
    def call(self) -> MergePeople:
        return MergePeople(self._person.id, self.table.selected_key or 0)

    def changed(self) -> None:
        self.go.setEnabled(self.table.selected_key is not None)

    def _fill(self) -> None:
        found = (each for each in self._others if fold(self.search.text()) in fold(each.name))
        self.table.fill(
            {p.id: [p.name, "; ".join(e.gallery.label for e in p.enrolments)] for p in found}
        )
        self.changed()
