"""The Shift page: the last handover's note, the report, and how each operator answers."""

from datetime import UTC, datetime, timedelta

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTextBrowser, QWidget

from rlgui.names import local_time, tidy_name
from rlgui.protocol import events
from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.records import OperatorRecord
from rlgui.protocol.requests.claims import ListOperators, Operators
from rlgui.protocol.requests.shifts import HandOver, ReportShift, ShiftReport
from rlgui.protocol.verify.flags import Standing
from rlgui.ui.bridge import Bridge
from rlgui.ui.formats import short_time
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Choice, Facts, button, column, label, panel, row, split
from rlgui.ui.widgets.export_button import REPORT_FORMS, save
from rlgui.ui.widgets.form import Form, MinuteField, NoteField
from rlgui.ui.widgets.table import Cell, RecordTable

_SPANS = "This shift", "The shift before", "Between two times"
_OPERATOR_HEADERS = {
    "Operator": "",
    "Answers": "",
    "Corrections": "Answers that went against the model",
    "Doubted": "Answers that are likelier wrong than right. Verify's filter lists them",
    "Reliability": "Judged by how they answer plain and doubtful cases. It weighs their answers",
}


class HandOverForm(Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Hand over the shift", "Hand over")
        self.note, self._problem = NoteField(self.changed), label(role="problem")
        self.successor = self.field("&To", "The name of whoever takes over.")
        self.successor.setMaxLength(MOST_NAME)
        self.note.setPlaceholderText("What they need to know")
        self.fields.addRow("&Note", self.note)
        self.body.addWidget(self._problem)

    def changed(self) -> None:
        super().changed()
        self._problem.setText(self.note.problem)
        self.go.setEnabled(self.go.isEnabled() and not self.note.problem)


class ShiftPage(QWidget):
    handed_over = Signal(str)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self.form = bridge, HandOverForm(self)
        self._handover: OperatorAction | None = None
        self._report: ShiftReport | None = None
        self.form.accepted.connect(self._hand_over)
        self.span = Choice("The span of the report", _SPANS)
        self.span.activated.connect(self._ask)
        self.since, self.until = MinuteField("From", -1), MinuteField("Until", 0)
        for field in (self.since, self.until):
            field.editingFinished.connect(self._ask)
        self.save = button("Save the report…", self._save)
        self.hand_over = button("Hand over…", self.form.open, "primary")
        self.note, self.report = Facts("The last handover"), QTextBrowser(openLinks=False)
        self.report.setAccessibleName("The shift's report")
        self.operators = RecordTable("Operators", _OPERATOR_HEADERS, wide=0)
        times = self.span, self.since, self.until, button("Refresh", self._ask)
        header = row(label("Shift", "title"), STRETCH, *times, self.save, self.hand_over)
        handover = panel(label("The last handover", "heading"), (self.note, 1))
        operators = panel(label("Operators in the open session", "heading"), self.operators)
        top = QWidget()
        top.setLayout(row((handover, 1), (operators, 2)))
        self.setLayout(
            column(
                header,
                (split("shift", Qt.Orientation.Vertical, (top, 140), (panel(self.report), 480)), 1),
            )
        )
        bridge.on(events.DeskChanged, self._show_desk)
        bridge.on(events.SessionChanged, self._session_changed)
        self._verifies = False

    def _session_changed(self, event: events.SessionChanged) -> None:
        self._verifies = event.verification is not None
        if not self._verifies:
            self.operators.fill({})

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _ask(self) -> None:
        chosen = self.span.currentIndex()
        for field in (self.since, self.until):
            field.setVisible(chosen == 2)
        asked = ReportShift(previous=chosen == 1)
        if chosen == 2:
            asked = ReportShift(self.since.moment, self.until.moment + timedelta(seconds=59.999))
        self._report = None
        self.save.setEnabled(False)
        self.report.clear()
        if self._bridge.link:
            self._bridge.send(asked, self._show_report)
        if self._verifies:
            self._bridge.ask(ListOperators(self._bridge.session_id), self._show_operators)

    def _show_report(self, report: ShiftReport) -> None:
        self._report = report
        self.report.setHtml(report.page)
        self.save.setEnabled(True)

    def _save(self) -> None:
        if report := self._report:
            name = f"shift-{local_time(report.since, '%Y-%m-%d-%H%M')}"
            if path := dialogs.choose_export_path(self, name, REPORT_FORMS):
                save(self._bridge, path, report.page.encode(errors="replace"))

    def _hand_over(self) -> None:
        """A refusal leaves the note in the dialog."""
        successor = tidy_name(self.form.successor.text())

        def done(_: None) -> None:
            self.form.successor.clear()
            self.form.note.clear()
            self.handed_over.emit(successor)
            self.span.setCurrentIndex(1)
            self._ask()

        self._bridge.send(HandOver(successor, self.form.note.toPlainText()), done)

    def _show_desk(self, event: events.DeskChanged) -> None:
        before, self._handover = self._handover, event.handover
        if not (last := event.handover):
            self.note.show_lines([("No shift has been handed over yet.", "muted")])
            return
        told = f"{short_time(last.at)}: {last.operator} {last.what}."
        self.note.show_lines([(told, "muted"), (last.text or "There was no note.", "text")])
        lately = datetime.now(UTC) - datetime.fromisoformat(last.at) < timedelta(hours=12)
        if last.text and lately and not (before and before.id == last.id) and not self.isVisible():
            self._bridge.announce(
                events.Notice(f"{told} Their note is on the Shift page.", "warning")
            )

    def _show_operators(self, operators: Operators) -> None:
        rows = (
            _operator_cells(each, operators.standings.get(each.name)) for each in operators.records
        )
        self.operators.fill(dict(enumerate(rows)))


def _operator_cells(operator: OperatorRecord, standing: Standing | None) -> list[Cell]:
    counts = ((f"{count:,}", count) for count in operator[1:])
    if standing is None:
        return [operator.name, *counts, ("–", -1)]
    if standing.discounted:
        return [operator.name, *counts, (f"⚠ {standing.label}; not learned from", 1)]
    return [operator.name, *counts, (standing.label, standing.error_rate)]
