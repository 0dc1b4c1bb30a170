"""The People page: who is enrolled and how they fare; enrol, rename and erase."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QInputDialog, QStackedWidget

from rlgui.names import counted
from rlgui.protocol import events, requests
from rlgui.protocol.calls import Erase
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import OperatorRecord, PersonRecord
from rlgui.protocol.verify.flags import samples_wanted
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.protocol.verify.standing import Standing
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.identities import IdentityList
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import EmptyState, Line, button, column, holder, label, panel, row
from rlgui.ui.widgets.erasing import erase_if_confirmed
from rlgui.ui.widgets.table import Cell, RecordTable

_REFRESH_MILLISECONDS = 3000
_HEADERS = {
    "Name": "",
    "Enrolled with": "",
    "Claims": "Samples that claimed to be this person",
    "Rejected": "Claims that the model rejected, rightly or not",
    "Answered": "Claims that got a Yes or a No",
    "Recent errors": "How many of the latest answers about them corrected the model",
    "Drift": "How far their remembered samples lie from enrolment, in standard deviations",
    "Alert": "An impostor at work, or a change of habit. Answer a few of their prompts",
}
_OPERATOR_HEADERS = {
    "Operator": "Set your name in Settings",
    "Answers": "",
    "Corrections": "Answers that went against the model",
    "For a second look": "Answers that are likelier wrong than right. Verify's filter lists them",
    "Reliability": "Judged by how they answer plain and doubtful cases. It weighs their answers",
}


class PeoplePage(QStackedWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._people: dict[int, PersonRecord] = {}
        self.table = RecordTable("People", _HEADERS, wide=0)
        self.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.table.selection_changed.connect(self._update_buttons)
        self.operators = RecordTable("Operators", _OPERATOR_HEADERS, wide=0)
        self.enrol_file = button("Enrol from a file…", self._enrol_file, "primary")
        self.enrol_claims = button(
            "Enrol from their claims…",
            self._enrol_claims,
            tip=f"For someone not enrolled, once {MIN_ENROLMENT} samples have claimed their name",
        )
        self.rename = button("Rename…", self._rename)
        self.erase = button("Erase…", self._erase)
        self._summary, self._badge = Line("muted"), label("Simulated", "badge")
        actions = self.enrol_claims, self.rename, self.erase, self.enrol_file
        header = row(label("People", "title"), self._badge, (self._summary, 1), *actions)
        self.addWidget(
            EmptyState("No session is open", "People are enrolled in a session. Start one first.")
        )
        self.addWidget(holder(column(header, (panel(self.table), 3), (panel(self.operators), 1))))
        self.identities = IdentityList(bridge)
        self.addWidget(self.identities)
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self._ask)
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.PeopleListed, self._show_people)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    @property
    def _selected(self) -> PersonRecord | None:
        return self._people.get(self.table.selected_key or 0)

    def _ask(self) -> None:
        self._bridge.send(requests.ListPeople())

    def _session_changed(self, event: events.SessionChanged) -> None:
        self.setCurrentIndex(event.session is not None)
        if event.of(SessionKind.REID):
            self.setCurrentWidget(self.identities)
        for badge in (self._badge, self.identities.badge):
            badge.setVisible(bool(event.session and event.session.simulated))

    def _show_people(self, event: events.PeopleListed) -> None:
        self._people = {person.id: person for person in event.people}
        enrolled = sum(person.enrolled > 0 for person in event.people)
        alerts = {person: f"⚠ {alarm.label}" for person, alarm in event.alarms.items()}
        self.table.fill(
            {
                p.id: [*_cells(p, enrolled, event.drift.get(p.id)), alerts.get(p.id, "")]
                for p in event.people
            }
        )
        self.operators.fill(
            {
                at: _operator_cells(each, event.standings.get(each.name))
                for at, each in enumerate(event.operators)
            }
        )
        others = len(event.people) - enrolled
        self._summary.setText(
            f"{enrolled:,} enrolled" + (f", {others:,} only claimed" if others else "")
        )
        self._update_buttons()

    def _update_buttons(self) -> None:
        person = self._selected if self._bridge.allows(Erase) else None
        self.enrol_file.setEnabled(self._bridge.allows(requests.EnrolFile))
        self.rename.setEnabled(person is not None)
        self.erase.setEnabled(person is not None)
        self.enrol_claims.setEnabled(
            bool(person and not person.enrolled and person.claims >= MIN_ENROLMENT)
        )

    def _enrol_file(self) -> None:
        if path := dialogs.choose_table(self, "People to enrol (subject, features)"):
            self._bridge.send(requests.EnrolFile(path))

    def _enrol_claims(self) -> None:
        detail = (
            "Nobody has checked these samples. Go on only if you know that they were this person."
        )
        if (person := self._selected) and dialogs.confirm(
            self, f"Enrol {person.name} on the samples that claimed their name?", detail, "Enrol"
        ):
            self._bridge.send(requests.EnrolFromClaims(person.id))

    def _rename(self) -> None:
        if person := self._selected:
            prompt = "New name (claims under the name in the files still count):"
            name, accepted = QInputDialog.getText(self, "Rename", prompt, text=person.name)
            if accepted:
                self._bridge.send(requests.Rename(person.id, name))

    def _erase(self) -> None:
        if person := self._selected:
            erase_if_confirmed(self._bridge, self, Erase(person=person.id))


def _cells(person: PersonRecord, people: int, drift: float | None) -> list[Cell]:
    errors = f"{person.recent_errors} of {person.recent_answers}" if person.recent_answers else "–"
    enrolled = counted(person.enrolled, "sample")
    if person.enrolled < samples_wanted(people):
        enrolled = f"⚠ only {enrolled}" if person.enrolled else "⚠ not enrolled"
    return [
        person.name,
        (enrolled, person.enrolled),
        *((f"{count:,}", count) for count in (person.claims, person.rejected, person.answered)),
        (errors, person.recent_errors),
        ("–", -1) if drift is None else (f"{drift:.2f} σ", drift),
    ]


def _operator_cells(operator: OperatorRecord, standing: Standing | None) -> list[Cell]:
    counts = ((f"{count:,}", count) for count in operator[1:])
    if standing is None:
        return [operator.name, *counts, ("–", -1)]
    if standing.discounted:
        return [operator.name, *counts, (f"⚠ {standing.label}; not learned from", 1)]
    return [operator.name, *counts, (standing.label, standing.error_rate)]
