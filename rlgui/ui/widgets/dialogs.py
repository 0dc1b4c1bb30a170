"""The questions that pages ask: which file, and are you sure."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from rlgui.session.commands import Export
from rlgui.store.choices import TABLES_OF, LogTable
from rlgui.store.records import SessionRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import STRETCH, button, column, row

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx);;All files (*)"
_EXPORTS = {
    "CSV (*.csv)": "csv",
    "Excel workbook (*.xlsx)": "xlsx",
    "JSON Lines (*.jsonl)": "jsonl",
}
_ROWS = {
    LogTable.SAMPLES: "Samples, with decisions and answers…",
    LogTable.ANSWERS: "Answers, undone ones included…",
    LogTable.EDITS: "Tree edits, with Q-values…",
    LogTable.MATCHES: "Matches, with ranks and answers…",
    LogTable.EPISODES: "Episodes step by step, with Q-values…",
    LogTable.REVIEWS: "Answers, undone ones included…",
    LogTable.IDENTITIES: "Identities…",
}


def choose_table(parent: QWidget, title: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", TABLES)
    return Path(name) if name else None


def choose_export_path(parent: QWidget, name: str, forms: dict[str, str] = _EXPORTS) -> Path | None:
    dialog = QFileDialog(parent, "Export", name, ";;".join(forms))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(forms.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(forms[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def confirm(parent: QWidget, question: str, detail: str, action: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Warning, "rlgui", f"{question}\n\n{detail}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    go_ahead = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is go_ahead


def show_lines(parent: QWidget, title: str, lines: list[str]) -> None:
    dialog, text = QDialog(parent), QPlainTextEdit(readOnly=True)
    text.setPlainText("\n".join(lines))
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(text, row(STRETCH, button("Close", dialog.close)), margin=LARGE))
    dialog.resize(760, 360)
    dialog.open()


class ExportButton(QPushButton):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__("Export  ▾")
        self.setAccessibleName("Export the log")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.session_id = 0
        self._bridge = bridge
        self._menu = QMenu(self)
        self.setMenu(self._menu)

    def set_session(self, session: SessionRecord) -> None:
        self.session_id = session.id
        self._menu.clear()
        for table in TABLES_OF[session.kind]:
            action = self._menu.addAction(_ROWS[table])
            action.triggered.connect(lambda _=False, table=table: self.export(table))

    def export(self, table: LogTable) -> None:
        session_id = self.session_id
        if path := choose_export_path(self, f"session-{session_id}-{table}"):
            self._bridge.send(Export(path, table, session_id))
