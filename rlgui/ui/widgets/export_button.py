"""The Export button, and the dialog that filters or pseudonymises an export."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.protocol.events import Notice
from rlgui.protocol.exports import TABLES_OF, LogTable, Outcome, Selection, SessionKind
from rlgui.protocol.requests.sessions import FetchExport
from rlgui.protocol.sessions import SessionRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import Choice, row
from rlgui.ui.widgets.form import Form, MinuteField

_TABLE_FORMS = {
    "CSV (*.csv)": "csv",
    "Excel workbook (*.xlsx)": "xlsx",
    "JSON Lines (*.jsonl)": "jsonl",
}
REPORT_FORMS = {"Web page (*.html)": "html"}
_NAMES = {
    LogTable.SAMPLES: "Samples, with decisions and answers",
    LogTable.ANSWERS: "Answers, undone ones included",
    LogTable.EDITS: "Tree edits, with Q-values",
    LogTable.MATCHES: "Matches, with ranks and answers",
    LogTable.EPISODES: "Episodes step by step, with Q-values",
    LogTable.REVIEWS: "Answers, undone ones included",
    LogTable.IDENTITIES: "Identities",
    None: "A report, with its plots",
}
_OF_CAMERAS = {Outcome.SAME, Outcome.DIFFERENT, Outcome.UNSURE}
_OF_BOTH = {Outcome.YES, Outcome.NO, Outcome.SKIP}
_ANY = "any"


class ExportButton(QPushButton):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__("Export  ▾")
        self.setAccessibleName("Export the log")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.session_id = 0
        self._bridge, self._kind = bridge, SessionKind.VERIFY
        self._menu = QMenu(self)
        self.setMenu(self._menu)

    def set_session(self, session: SessionRecord) -> None:
        self.session_id, self._kind = session.id, session.kind
        self.setVisible(self._bridge.allows(FetchExport))
        self._menu.clear()
        for table in (*TABLES_OF[session.kind], None):
            action = self._menu.addAction(f"{_NAMES[table]}…")
            action.triggered.connect(lambda _=False, table=table: self.export(table))
        self._menu.addSeparator()
        self._menu.addAction("Filtered or pseudonymised…").triggered.connect(self.choose)

    def choose(self) -> "SelectionDialog":
        dialog = SelectionDialog(self, self._kind)
        dialog.accepted.connect(lambda: self.export(dialog.table, dialog.selection))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        return dialog

    def export(self, table: LogTable | None, selection: Selection | None = None) -> None:
        session_id, forms = self.session_id, _TABLE_FORMS if table else REPORT_FORMS
        name = f"session-{session_id}-{table or 'report'}"
        if path := dialogs.choose_export_path(self, name, forms):
            form: Any = path.suffix.lower().removeprefix(".")
            fetch = FetchExport(session_id, form, table, selection)
            self._bridge.send(fetch, partial(save, self._bridge, path))


def save(bridge: Bridge, path: Path, content: bytes) -> None:
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except InputError as error:
        bridge.announce(Notice(str(error)))
    else:
        bridge.announce(Notice(f"Exported to {path}", "done"))


class SelectionDialog(Form):
    def __init__(self, parent: QWidget, kind: SessionKind) -> None:
        super().__init__(parent, "Export a selection", "Export…")
        self._tables = [*TABLES_OF[kind], None]
        self.what = Choice("What to export", [_NAMES[table] for table in self._tables])
        self.fields.addRow("&What", self.what)
        self.person = self.field("&Person", "A name, or a tracklet's.", "Everyone")
        cameras = kind == SessionKind.REID
        offered = [each for each in Outcome if each in _OF_BOTH or (each in _OF_CAMERAS) == cameras]
        self.outcome = Choice("Outcome", [_ANY, *offered])
        self.fields.addRow("&Outcome", self.outcome)
        self.since, self.until = self._moment("&From", -1), self._moment("&Until", 0)
        self.pseudonymise = QCheckBox("P&seudonymise: codes for names, and no free text")
        self.fields.addRow("", self.pseudonymise)
        self.what.currentIndexChanged.connect(self.changed)
        self.changed()

    @property
    def table(self) -> LogTable | None:
        return self._tables[self.what.currentIndex()]

    @property
    def selection(self) -> Selection:
        if self.table is None:
            return Selection(pseudonymise=self.pseudonymise.isChecked())
        since, until = (
            field.moment if used.isChecked() else None for used, field in (self.since, self.until)
        )
        outcome = Outcome(self.outcome.currentText()) if self.outcome.currentIndex() else None
        person = self.person.text().strip() or None
        return Selection(since, until, person, outcome, self.pseudonymise.isChecked())

    def changed(self) -> None:
        super().changed()
        for control in (self.person, self.outcome, self.since[0], self.until[0]):
            control.setEnabled(self.table is not None)

    def _moment(self, name: str, days_from_now: int) -> tuple[QCheckBox, MinuteField]:
        field = MinuteField(name.replace("&", ""), days_from_now)
        field.setEnabled(False)
        used = QCheckBox(name)
        used.toggled.connect(field.setEnabled)
        self.fields.addRow(used, row(field))
        return used, field
