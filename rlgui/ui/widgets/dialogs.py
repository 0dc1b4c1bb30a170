"""The questions that pages ask: which file, and are you sure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from rlgui.protocol.events import Notice
from rlgui.protocol.file_options import TABLE_SUFFIXES
from rlgui.protocol.requests.privacy import Erase, ErasureReport
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, button, column, row

_ITEMS_SHOWN = 8
_DETAIL = (
    "The models relearn from what is left. This cannot be undone. Your own files, exports and "
    "backups are not touched."
)


def name_filter(kind: str, suffixes: tuple[str, ...]) -> str:
    return f"{kind} ({' '.join(f'*{suffix}' for suffix in suffixes)});;All files (*)"


TABLES = name_filter("Tables", TABLE_SUFFIXES)


def choose_file(parent: QWidget, title: str, files: str = TABLES) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", files)
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name).absolute() if name else None


def choose_export_path(parent: QWidget, name: str, forms: dict[str, str]) -> Path | None:
    dialog = QFileDialog(parent, "Save as", name, ";;".join(forms))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(forms.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(forms[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def confirm(
    parent: QWidget, question: str, detail: str, action: str, items: Sequence[str] = ()
) -> bool:
    shown = [f"• {item}" for item in items[:_ITEMS_SHOWN]]
    if more := len(items) - len(shown):
        shown.append(f"… and {more:,} more, under Show Details.")
    text = "\n\n".join(filter(None, [question, "\n".join(shown), detail]))
    box = QMessageBox(QMessageBox.Icon.Warning, "rlgui", text, parent=parent)
    box.setDetailedText("\n".join(items) if more else "")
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


def erase_if_confirmed(
    bridge: Bridge, parent: QWidget, erasure: Erase, then: Callable[[], object] = tuple
) -> None:
    def ask(plan: ErasureReport) -> None:
        if dialogs.confirm(parent, "Erase this from the workspace?", _DETAIL, "Erase", plan.lines):
            bridge.send(replace(erasure, confirmed=True), tell)

    def tell(done: ErasureReport) -> None:
        tracklets = f" Tracklets: {done.tracklets:,}." if done.tracklets else ""
        bridge.announce(Notice(f"Erased.{tracklets}", "done"))
        then()

    # Not at once: later events would overtake the rest of this batch while the question is open.
    bridge.send(erasure, lambda plan: QTimer.singleShot(0, parent, lambda: ask(plan)))
