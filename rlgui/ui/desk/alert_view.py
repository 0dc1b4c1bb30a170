"""One alert as a small case that can be acted on, noted and closed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from rlgui.protocol.message import MOST_NOTE, Request
from rlgui.protocol.requests.alerts import Alert, AlertCase, NoteAlert, ShowAlert
from rlgui.protocol.requests.logins import GivePass
from rlgui.protocol.requests.people import ClearHold, Suspend
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.attempts import Attempts, action_lines
from rlgui.ui.desk.person import confirm_pass, confirm_suspension
from rlgui.ui.formats import short_time
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import (
    STRETCH,
    Facts,
    Line,
    button,
    column,
    row,
)


class AlertView(QFrame):
    person_chosen, changed = Signal(int), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge = bridge
        self._alert: Alert | None = None
        self.title, self.facts = Line("title"), Facts("About this alert, and what was done")
        self.attempts, self.note = Attempts("The alert's attempts"), QLineEdit(maxLength=MOST_NOTE)
        self.note.setPlaceholderText("A note. It is logged with whichever button you press next")
        self.note.setAccessibleName("Note")
        self.add_note = button("Add note", lambda: self._note(close=False))
        self.note.returnPressed.connect(self.add_note.click)
        self.clear_hold = button("Clear the hold", self._clear)
        self.give_pass = button("One-time pass…", self._pass)
        self.suspend = button("Suspend…", self._suspend)
        self.close_alert = button("Close the alert", lambda: self._note(close=True), "primary")
        self.open_attempts = button(
            "Open in Verify", self._open_attempts, tip="Their claims, and the card"
        )
        self.person = button("Person", lambda: self.person_chosen.emit(self._chosen().person))
        case = column(
            row((self.title, 1), self.open_attempts, self.person),
            (self.facts, 1),
            (self.attempts, 2),
            row((self.note, 1), self.add_note),
            row(self.clear_hold, self.give_pass, self.suspend, STRETCH, self.close_alert),
            margin=LARGE,
        )
        self.setLayout(case)
        self._allow(None)

    def show_alert(self, alert: Alert) -> None:
        if not self._alert or self._alert.id != alert.id:
            self.note.clear()
            self._allow(None)
        self._alert = alert
        self._bridge.send(ShowAlert(alert.id), self._show_case)

    def _chosen(self) -> Alert:
        assert self._alert
        return self._alert

    def _show_case(self, case: AlertCase) -> None:
        if case.id != self._chosen().id:
            return
        alert = self._chosen()
        self.title.setText(", ".join(filter(None, (alert.name, alert.place))))
        where = f"Raised {short_time(alert.at)} in session {alert.session}, {alert.session_title}"
        until = short_time(alert.held_until) if alert.held_until else "the hold is cleared"
        self.facts.show_lines(
            [
                (alert.alarm.about(alert.name), "text"),
                (where + (" (simulated)" if alert.simulated else "") + ".", "muted"),
                (f"⚠ They are held until {until}." if alert.held else "", "reject"),
                ("⚠ They are suspended." if alert.suspended else "", "reject"),
                *action_lines(case.actions),
            ]
        )
        self.attempts.show_attempts(case.attempts)
        self._allow(alert if alert.person else None)

    def _allow(self, alert: Alert | None) -> None:
        for control in (self.add_note, self.person, self.open_attempts):
            control.setEnabled(alert is not None)
        self.clear_hold.setEnabled(bool(alert and alert.held))
        for control in (self.suspend, self.give_pass):
            control.setEnabled(bool(alert and not alert.suspended))
        self.close_alert.setEnabled(bool(alert and not alert.closed_at))

    def _open_attempts(self) -> None:
        if sample := self.attempts.selected or next(iter(self.attempts.records), None):
            self.attempts.chosen.emit(sample)

    def _note(self, close: bool) -> None:
        self._act(NoteAlert(self._chosen().id, self.note.text(), close))

    def _clear(self) -> None:
        self._act(ClearHold(self._chosen().person or 0, self.note.text(), self._chosen().id))

    def _pass(self) -> None:
        alert, note = self._chosen(), self.note.text()
        if confirm_pass(self, alert.name):
            self._act(GivePass(alert.person or 0, text=note))

    def _suspend(self) -> None:
        alert, note = self._chosen(), self.note.text()
        if confirm_suspension(self, alert.name):
            self._act(Suspend(alert.person or 0, note, alert.id))

    def _act(self, call: Request[None]) -> None:
        """A refusal leaves the note in its field."""

        def done(_: None) -> None:
            self.note.clear()
            self.changed.emit()

        self._bridge.send(call, done)
