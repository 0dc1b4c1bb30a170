"""The Alerts page: each alert as a small case that can be acted on, noted and closed."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from rlgui.protocol import events
from rlgui.protocol.message import MOST_NOTE, Request
from rlgui.protocol.requests.alerts import Alert, AlertCase, ListAlerts, NoteAlert, ShowAlert
from rlgui.protocol.requests.people import ClearHold, Suspend
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.attempts import Attempts, action_lines
from rlgui.ui.desk.person import confirm_suspension
from rlgui.ui.formats import short_time
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    Facts,
    Line,
    button,
    column,
    label,
    panel,
    row,
    split,
)
from rlgui.ui.widgets.refreshers import Polling
from rlgui.ui.widgets.table import Cell, RecordTable

_HEADERS = dict.fromkeys(("Raised", "Person", "Place", "Cause", "State"), "")


class AlertsPage(QWidget):
    person_chosen = Signal(int)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._alerts: dict[int, Alert] = {}
        self._polling = Polling(self, bridge, self._ask)
        self.closed_too = QCheckBox("Show closed ones too")
        self.closed_too.toggled.connect(self._polling.now)
        self.table = RecordTable("Alerts", _HEADERS, wide=3)
        self.table.selection_changed.connect(self._select)
        self.title, self.facts = Line("title"), Facts("About this alert, and what was done")
        self.attempts, self.note = Attempts("The alert's attempts"), QLineEdit(maxLength=MOST_NOTE)
        self.note.setPlaceholderText("A note. It is logged with whichever button you press next")
        self.note.setAccessibleName("Note")
        self.add_note = button("Add note", lambda: self._note(close=False))
        self.note.returnPressed.connect(self.add_note.click)
        self.clear_hold = button("Clear the hold", self._clear)
        self.suspend = button("Suspend…", self._suspend)
        self.close_alert = button("Close the alert", lambda: self._note(close=True), "primary")
        self.open_attempts = button(
            "Open in Verify", self._open_attempts, tip="Their claims, and the card"
        )
        self.person = button("Person", lambda: self.person_chosen.emit(self._chosen().person))
        case = panel(
            row((self.title, 1), self.open_attempts, self.person),
            (self.facts, 1),
            (self.attempts, 2),
            row((self.note, 1), self.add_note),
            row(self.clear_hold, self.suspend, STRETCH, self.close_alert),
        )
        self._body = QStackedWidget()
        advice = "One is raised when claims keep failing, are copies, or drift unconfirmed."
        self._body.addWidget(EmptyState("No alert is open", advice))
        self._body.addWidget(
            split("alerts", Qt.Orientation.Horizontal, (panel(self.table), 600), (case, 560))
        )
        self.setLayout(
            column(row(label("Alerts", "title"), STRETCH, self.closed_too), (self._body, 1))
        )
        self._allow(None)
        bridge.on(events.DeskChanged, self._polling.now)

    def _chosen(self) -> Alert:
        return self._alerts[self.table.selected_key or 0]

    def _ask(self) -> None:
        self._bridge.send(ListAlerts(self.closed_too.isChecked()), self._show_alerts)

    def _show_alerts(self, alerts: list[Alert]) -> None:
        self._alerts = {alert.id: alert for alert in alerts}
        self.table.fill({alert.id: _cells(alert) for alert in alerts})
        self._body.setCurrentIndex(bool(alerts))
        if alerts and self.table.selected_key is None:
            self.table.selectRow(0)
        elif alerts:
            self._bridge.send(ShowAlert(self._chosen().id), self._show_case)

    def _select(self) -> None:
        self.note.clear()
        self._allow(None)
        if self.table.selected_key:
            self._bridge.send(ShowAlert(self.table.selected_key), self._show_case)

    def _show_case(self, case: AlertCase) -> None:
        if case.id != self.table.selected_key:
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
        self.suspend.setEnabled(bool(alert and not alert.suspended))
        self.close_alert.setEnabled(bool(alert and not alert.closed_at))

    def _open_attempts(self) -> None:
        if sample := self.attempts.selected or next(iter(self.attempts.records), None):
            self.attempts.chosen.emit(sample)

    def _note(self, close: bool) -> None:
        self._act(NoteAlert(self._chosen().id, self.note.text(), close))

    def _clear(self) -> None:
        self._act(ClearHold(self._chosen().person or 0, self.note.text(), self._chosen().id))

    def _suspend(self) -> None:
        alert, note = self._chosen(), self.note.text()
        if confirm_suspension(self, alert.name):
            self._act(Suspend(alert.person or 0, note, alert.id))

    def _act(self, call: Request[None]) -> None:
        """A refusal leaves the note in its field."""

        def done(_: None) -> None:
            self.note.clear()
            self._ask()

        self._bridge.send(call, done)


def _cells(alert: Alert) -> list[Cell]:
    state: Cell = ("⚠ held", "reject") if alert.held else ("● open", "ask")
    if alert.closed_at or not alert.person:
        state = "✓ closed", "muted"
    return [
        (short_time(alert.at), alert.id),
        alert.name[:24],
        alert.place[:20],
        alert.alarm.label,
        state,
    ]
