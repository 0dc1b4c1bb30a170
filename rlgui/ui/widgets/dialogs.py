"""The questions that pages ask: which file, and are you sure."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QPushButton, QWidget

from rlgui.session.commands import Export
from rlgui.store.choices import LogTable
from rlgui.ui.bridge import Bridge

_TABLES = "Tables (*.csv *.tsv *.txt);;All files (*)"
_EXPORTS = {
    "CSV (*.csv)": "csv",
    "Excel workbook (*.xlsx)": "xlsx",
    "JSON Lines (*.jsonl)": "jsonl",
}
_ROWS = {
    LogTable.SAMPLES: "Samples, with decisions and answers…",
    LogTable.ANSWERS: "Answers, undone ones included…",
    LogTable.EDITS: "Tree edits, with Q-values…",
}


def choose_table(parent: QWidget, title: str, beside: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(
        parent, title, str(beside.parent) if beside else "", _TABLES
    )
    return Path(name) if name else None


def choose_export_path(parent: QWidget, name: str) -> Path | None:
    dialog = QFileDialog(parent, "Export the log", name, ";;".join(_EXPORTS))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("csv")
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_EXPORTS[chosen]))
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


class ExportButton(QPushButton):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__("Export  ▾")
        self.setAccessibleName("Export the log")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.session_id = 0
        self._bridge = bridge
        menu = QMenu(self)
        for table, text in _ROWS.items():
            menu.addAction(text).triggered.connect(lambda _=False, table=table: self.export(table))
        self.setMenu(menu)

    def export(self, table: LogTable) -> None:
        session_id = self.session_id
        if path := choose_export_path(self, f"session-{session_id}-{table}"):
            self._bridge.send(Export(path, table, session_id))
