"""One person's page: their details, enrolments, errors and history, and what can be done."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QTabWidget, QWidget

from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.names import counted
from rlgui.protocol.inspection import ScoreHistory
from rlgui.protocol.message import Done, Request
from rlgui.protocol.records import Answer
from rlgui.protocol.requests.logins import PASS_MINUTES, GivePass
from rlgui.protocol.requests.people import (
    PEOPLE_SUFFIX,
    ClearHold,
    EditPerson,
    EnrolFromClaims,
    EnrolFromFile,
    ExportPeople,
    FindPeople,
    GallerySummary,
    PersonPage,
    PersonRow,
    Reinstate,
    ReportPerson,
    Suspend,
)
from rlgui.protocol.requests.privacy import Erase
from rlgui.protocol.verify.flags import BARRED
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.attempts import Attempts, action_lines
from rlgui.ui.desk.person_forms import MergeForm, PersonForm
from rlgui.ui.theme import LARGE
from rlgui.ui.verify.progress import ScorePlot
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import (
    STRETCH,
    Facts,
    Line,
    button,
    column,
    label,
    menu_button,
    offer,
    row,
)
from rlgui.ui.widgets.dialogs import erase_if_confirmed
from rlgui.ui.widgets.passphrase import PassphraseForm
from rlgui.ui.widgets.photo import Photo

_STARTS_OVER = "If they are enrolled for these samples, they start over, and what was learned goes."


class PersonView(QFrame):
    changed = Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge, self.galleries = bridge, list[GallerySummary]()
        self.shown: tuple[PersonRow, PersonPage]
        self._id = 0
        self.name, self.status = Line("title"), label(role="badge")
        self.photo, self.facts = Photo("", "No photo", 128), Facts("About this person")
        self.plot = ScorePlot()
        self.history = Attempts("Their claims")
        self.log = Facts("What was done")
        self.edit, self.merge = button("Edit…", self._edit), button("Merge…", self._merge)
        self.enrol = menu_button("Enrol")
        self.enrol.menu().aboutToShow.connect(self.offer_enrolments)
        self.suspend, self.erase = button("", self._suspend), button("Erase…", self._erase)
        self.clear_hold = button("Clear the hold", lambda: self._send(ClearHold(self._id)))
        self.give_pass = button("One-time pass…", self._pass)
        self.export = button("Export…", lambda: export_people(bridge, self, [self._id]))
        self.report = button(
            "Report…", self._report, tip="All that is held on them, to give to them"
        )
        tabs = QTabWidget()
        tabs.setAccessibleName("History")
        tabs.addTab(self.history, "Claims")
        tabs.addTab(self.log, "What was done")
        self.setLayout(
            column(
                row((self.name, 1), self.status, self.clear_hold, self.give_pass, self.report),
                row(self.photo, (self.facts, 1), spacing=LARGE),
                (self.plot, 2),
                (tabs, 3),
                row(
                    self.edit,
                    self.enrol,
                    self.suspend,
                    self.merge,
                    self.export,
                    STRETCH,
                    self.erase,
                ),
                margin=LARGE,
            )
        )

    def shows(self, person: int | None) -> bool:
        return person == self._id

    def show_person(self, person: PersonRow, page: PersonPage) -> None:
        self.shown, self._id, allows = (person, page), person.id, self._bridge.allows
        self.name.setText(person.name)
        self.status.setText(person.status.capitalize())
        self.status.setVisible(person.status != "active")
        self.photo.show_photo(page.photo)
        self.facts.show_lines(_facts(person, page))
        self.history.show_attempts(page.history)
        self.log.show_lines(action_lines(page.actions) or [("Nothing yet.", "muted")])
        self.plot.show_history("Their latest claims", _scores(page))
        self.suspend.setText("Reinstate" if person.suspended else "Suspend…")
        self.suspend.setEnabled(allows(Reinstate if person.suspended else Suspend))
        self.clear_hold.setVisible(person.held)
        for control in (self.edit, self.merge, self.enrol, self.erase):
            control.setEnabled(allows(EditPerson))
        self.enrol.setEnabled(self.enrol.isEnabled() and bool(self.galleries or person.enrolments))
        self.give_pass.setEnabled(not person.suspended)
        self.report.setEnabled(allows(ReportPerson))
        self.export.setEnabled(allows(ExportPeople))

    def offer_enrolments(self) -> None:
        self.enrol.menu().clear()
        theirs = {each.gallery: each.samples for each in self.shown[0].enrolments}
        for gallery in dict.fromkeys([*theirs, *self.galleries]):
            what = f"{gallery.kind} of session {gallery.id}"
            what = f"Enrol again for {what}" if theirs.get(gallery) else f"Enrol for {what}"
            if gallery in theirs:
                which = "claims that got a Yes" if theirs[gallery] else "their claims"
                offer(
                    self.enrol, f"{what}, from {which}…", partial(self._from_claims, gallery, which)
                )
            if self._bridge.allows(EnrolFromFile):
                offer(self.enrol, f"{what}, from a file…", partial(self._from_file, gallery))

    def _from_claims(self, gallery: GallerySummary, which: str) -> None:
        person = self.shown[0]
        detail = f"Go on only if you know that these were them. {_STARTS_OVER}"
        if dialogs.confirm(self, f"Enrol {person.name} on {which}?", detail, "Enrol"):
            self._send(EnrolFromClaims(person.id, gallery.id))

    def _from_file(self, gallery: GallerySummary) -> None:
        person = self.shown[0]
        path = dialogs.choose_file(self, f"A table with samples of {person.name}")
        if path and dialogs.confirm(
            self, f"Enrol {person.name} on {path.name}?", _STARTS_OVER, "Enrol"
        ):
            self._send(EnrolFromFile(person.id, gallery.id, path))

    def _edit(self) -> None:
        self._open(PersonForm(self, self.shown))

    def _merge(self) -> None:
        person = self.shown[0]
        self._bridge.send(
            FindPeople(), lambda everyone: self._open(MergeForm(self, person, everyone))
        )

    def _open(self, form: PersonForm | MergeForm) -> None:
        form.accepted.connect(lambda: self._send(form.call))
        form.open()

    def _suspend(self) -> None:
        if (person := self.shown[0]).suspended:
            self._send(Reinstate(person.id))
        elif confirm_suspension(self, person.name):
            self._send(Suspend(person.id))

    def _pass(self) -> None:
        if confirm_pass(self, self.shown[0].name):
            self._send(GivePass(self._id))

    def _report(self) -> None:
        def save(page: bytes) -> None:
            try:
                with replacing(path) as draft:
                    draft.write_bytes(page)
            except InputError as error:
                self._bridge.refuse(error)
            else:
                self._bridge.tell(Done(f"Saved the report as {path}"))

        if chosen := dialogs.choose_export_path(self, "person", {"Reports (*.html)": "html"}):
            path = chosen
            self._bridge.send(ReportPerson(self._id), save)

    def _erase(self) -> None:
        erase_if_confirmed(self._bridge, self, Erase(person=self._id), self.changed.emit)

    def _send(self, call: Request[Any]) -> None:
        def done(reply: object) -> None:
            if isinstance(reply, Done):
                self._bridge.tell(reply)
            self.changed.emit()

        self._bridge.send(call, done)


def confirm_pass(parent: QWidget, name: str) -> bool:
    detail = (
        f"Their next claim within {PASS_MINUTES} minutes is let in, whoever makes it. "
        "Give one only to someone whom you have checked, and who is about to try."
    )
    return dialogs.confirm(parent, f"Give {name} a one-time pass?", detail, "Give it")


def confirm_suspension(parent: QWidget, name: str) -> bool:
    detail = (
        "Every claim under this name is rejected, in every session, until an admin reinstates "
        "them. That holds for any other record of the same name too."
    )
    return dialogs.confirm(parent, f"Suspend {name}?", detail, "Suspend")


def export_people(bridge: Bridge, parent: QWidget, chosen: list[int]) -> None:
    forms = {f"People with their models (*{PEOPLE_SUFFIX})": PEOPLE_SUFFIX[1:]}
    if path := dialogs.choose_export_path(parent, "people", forms):
        saving = partial(ExportPeople, path, tuple(chosen))
        PassphraseForm(parent, lambda secret: bridge.send(saving(secret), bridge.tell)).open()


def _facts(person: PersonRow, page: PersonPage) -> Iterator[tuple[str, str]]:
    for alarm in person.alerts:
        yield f"⚠ Open alert: {alarm.label}", "reject"
    yield person.contact and f"Contact: {person.contact}", "text"
    yield page.notes and f"Note: {page.notes}", "text"
    accepts, impostors, rejects, genuine = page.errors
    if genuine or impostors:
        told = f"As far as is known, the model rejected {rejects:,} of {genuine:,} genuine claims"
        yield f"{told}, and accepted {accepts:,} of {impostors:,} false ones.", "text"
    for each in person.enrolments:
        held = f"enrolled on {counted(each.samples, 'sample')}" if each.samples else "not enrolled"
        drift = "" if each.drift is None else f", drift {each.drift:.2f} σ"
        yield f"{each.gallery.label}: {held}, {counted(each.claims, 'claim')}{drift}", "muted"
    if not person.enrolments:
        yield "They are not enrolled yet.", "muted"


def _scores(page: PersonPage) -> ScoreHistory:
    signs: dict[Answer | None, int] = {Answer.YES: 1, Answer.NO: -1}
    scored = [
        each for each in page.history[::-1] if each.score is not None and each.flag not in BARRED
    ]
    rows = [(at, s.score, s.threshold, signs.get(s.answer, 0)) for at, s in enumerate(scored, 1)]
    return ScoreHistory("", *np.array(rows, float).reshape(-1, 4).T)
