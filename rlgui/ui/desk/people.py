"""The People page: everyone in the workspace, with a search and one person's page."""

import zipfile
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from rlgui.names import counted_people
from rlgui.protocol import events
from rlgui.protocol.message import Done
from rlgui.protocol.requests.claims import EnrolFile
from rlgui.protocol.requests.people import (
    PEOPLE_SUFFIX,
    EditPerson,
    ExportPeople,
    FindPeople,
    ImportPeople,
    ListGalleries,
    PersonPage,
    PersonRow,
    ShowPerson,
)
from rlgui.protocol.verify.flags import samples_wanted
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.person import PersonView, export_people
from rlgui.ui.desk.person_forms import PersonForm
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import (
    Choice,
    EmptyState,
    Line,
    button,
    column,
    label,
    menu_button,
    offer,
    panel,
    row,
    search_field,
    split,
)
from rlgui.ui.widgets.form import Form
from rlgui.ui.widgets.passphrase import secret_field
from rlgui.ui.widgets.refreshers import Polling
from rlgui.ui.widgets.table import Cell, RecordTable

_HEADERS = {
    "Name": "",
    "Enrolled": "Each kind of sample, with the number that they were enrolled on",
    "Status": "",
    "Claims": "Samples that claimed to be this person",
    "Errors": "How many of the latest answers about them corrected the model",
}
_SCOPES = "This session's people", "Everyone"


class PeoplePage(QWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self.people: dict[int, PersonRow] = {}
        self._session: int | None = None
        self._wanted: int | None = None  # to select once they are listed
        self._polling = Polling(self, bridge, self.ask)
        self.search = search_field(
            "Search people", "Search names, contacts and notes", self._polling.now
        )
        self.search.setFixedWidth(240)
        self.scope = Choice("Whom to list", _SCOPES)
        self.scope.activated.connect(self._polling.now)
        self.table = RecordTable("People", _HEADERS, wide=0)
        self.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.table.selection_changed.connect(self._ask_for_page)
        self.person = PersonView(bridge)
        self.person.changed.connect(self.ask)
        self.add = menu_button("Add", "primary")
        self.add.menu().aboutToShow.connect(self.offer_ways_to_add)
        self.export = button(
            "Export those listed…", lambda: export_people(bridge, self, [*self.people])
        )
        self._summary, self._badge = Line("muted"), label("Simulated", "badge")
        header = row(
            label("People", "title"),
            self._badge,
            (self._summary, 1),
            self.search,
            self.scope,
            self.export,
            self.add,
        )
        self._body = QStackedWidget()
        advice = "Add people here, start a session with an enrolment, or search for something else."
        self._body.addWidget(EmptyState("Nobody to list", advice))
        self._body.addWidget(
            split("people", Qt.Orientation.Horizontal, (panel(self.table), 520), (self.person, 640))
        )
        self.setLayout(column(header, (self._body, 1)))
        self._session_changed(events.SessionChanged(None))
        bridge.on(events.SessionChanged, self._session_changed)

    def ask(self) -> None:
        self._bridge.send(ListGalleries(), lambda found: setattr(self.person, "galleries", found))
        self._bridge.send(FindPeople(self._listed_session, self.search.text()), self._show_people)

    def show_person(self, person: int) -> None:
        self._wanted = person
        self.search.clear()
        self._polling.now()

    def offer_ways_to_add(self) -> None:
        self.add.menu().clear()
        offer(self.add, "One person…", self._add_one)
        if self._bridge.allows(ImportPeople):
            titled = "A table of names (name, photo, contact, notes, status)"
            exported = f"People (*{PEOPLE_SUFFIX})"
            offer(
                self.add,
                "Names and photos, from a table…",
                lambda: self._import(dialogs.choose_file(self, titled)),
            )
            offer(
                self.add,
                "Photos named after people, from a folder…",
                lambda: self._import(dialogs.choose_folder(self, "Photos")),
            )
            offer(
                self.add,
                "People exported from another workspace…",
                lambda: self._import(dialogs.choose_file(self, "People", exported)),
            )
        if self._session and self._bridge.allows(EnrolFile):
            offer(
                self.add, "Enrol people in this session, from a table of samples…", self._enrol_file
            )

    @property
    def _listed_session(self) -> int | None:
        return None if self.scope.currentIndex() else self._session

    def _session_changed(self, event: events.SessionChanged) -> None:
        session = event.verification
        if session is None or session.id != self._session:
            self.scope.setCurrentIndex(session is None)
        self._session = session.id if session else None
        self.scope.setEnabled(session is not None)
        self._polling.now()

    def _show_people(self, found: list[PersonRow]) -> None:
        self.people = {person.id: person for person in found}
        if self._wanted and self._wanted not in self.people and self._listed_session:
            self.scope.setCurrentIndex(1)
            self.ask()
            return
        self.table.fill({person.id: _cells(person) for person in found})
        enrolled = sum(any(each.samples for each in person.enrolments) for person in found)
        self._summary.setText(f"{counted_people(len(found))}, {enrolled:,} enrolled")
        self._badge.setVisible(
            any(e.gallery.simulated for person in found for e in person.enrolments)
        )
        self.add.setEnabled(self._bridge.allows(EditPerson))
        self.export.setEnabled(bool(found) and self._bridge.allows(ExportPeople))
        self._body.setCurrentIndex(bool(found))
        if self._wanted:
            self.table.select_key(self._wanted)
            self._wanted = None
        if found and self.table.selected_key is None:
            self.table.select_key(self.table.records[0][0])
        self._ask_for_page()

    def _ask_for_page(self) -> None:
        key = self.table.selected_key
        # Its buttons must not act on the person who was selected before.
        self.person.setEnabled(self.person.shows(key))
        if key:
            self._bridge.send(ShowPerson(key), self._show_page)

    def _show_page(self, page: PersonPage) -> None:
        if page.id == self.table.selected_key:
            self.person.setEnabled(True)
            self.person.show_person(self.people[page.id], page)

    def _add_one(self) -> None:
        form = PersonForm(self, None)
        form.accepted.connect(lambda: self._bridge.send(form.call, self.show_person))
        form.open()

    def _import(self, path: Path | None) -> None:
        def imported(done: Done) -> None:
            self._bridge.tell(done)
            self.scope.setCurrentIndex(1)
            self.ask()

        def send(secret: str | None = None) -> None:
            assert path
            self._bridge.send(ImportPeople(path, self._session, secret), imported)

        # Only an encrypted export is a zip.
        if path and path.suffix.lower() == PEOPLE_SUFFIX and zipfile.is_zipfile(path):
            form = Form(self, "An encrypted export", "Import")
            field = secret_field(form, "&Passphrase", "That it was saved with.")
            form.accepted.connect(lambda: send(field.text()))
            form.finished.connect(form.deleteLater)
            form.open()
        elif path:
            send()

    def _enrol_file(self) -> None:
        def enrolled(done: Done) -> None:
            self._bridge.tell(done)
            self.ask()

        if path := dialogs.choose_file(self, "People to enrol (subject, features)"):
            self._bridge.ask(EnrolFile(self._bridge.session_id, path), enrolled)


def _cells(person: PersonRow) -> list[Cell]:
    enrolments = [each for each in person.enrolments if each.samples]
    thin = any(each.samples < samples_wanted(each.gallery.people) for each in enrolments)
    kinds = ", ".join(f"{each.gallery.kind} {each.samples:,}" for each in enrolments)
    enrolled = f"⚠ only {kinds}" if thin else kinds or "⚠ not enrolled"
    status = "alert" if person.alerts and person.status == "active" else person.status
    errors = f"{person.recent_errors} of {person.recent_answers}" if person.recent_answers else "–"
    return [
        person.name,
        (enrolled[:32], sum(each.samples for each in enrolments)),
        (status, "muted") if status == "active" else (f"⚠ {status}", "reject"),
        (f"{person.claims:,}", person.claims),
        (errors, person.recent_errors),
    ]
