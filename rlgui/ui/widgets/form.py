"""A dialog of fields, most of them paths."""

import os
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from PySide6.QtCore import QDateTime
from PySide6.QtWidgets import (
    QDateTimeEdit,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from rlgui.protocol.file_options import column_roles
from rlgui.protocol.message import MOST_NOTE
from rlgui.ui.theme import HUGE, LARGE
from rlgui.ui.widgets.basics import button, column, label, row


class Form(QDialog):
    """It keeps what was typed, so that a refused path is quick to put right."""

    def __init__(self, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(640)
        self.fields = QFormLayout()
        self._required: list[QLineEdit] = []
        self._first: QLineEdit | None = None
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setProperty("role", "primary")
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.go.setEnabled(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.body = column(self.fields, spacing=LARGE)
        self.setLayout(column((self.body, 1), buttons, margin=HUGE, spacing=LARGE))

    def open(self) -> None:
        super().open()
        self.go.setDefault(True)
        if self._first:
            self._first.setFocus()

    def field(
        self, name: str, hint: str, otherwise: str = "", files: str = "", folder: bool = False
    ) -> QLineEdit:
        """It must be filled in, unless something is done `otherwise`. `files` is a name filter."""
        field, title = QLineEdit(placeholderText=otherwise), label(name)
        title.setBuddy(field)
        field.setAccessibleName(name.replace("&", ""))
        field.textChanged.connect(self.changed)
        self._first = self._first or field
        self._required += [] if otherwise else [field]

        def choose_file() -> None:
            chosen, _ = QFileDialog.getOpenFileName(self, hint, field.text(), files)
            field.setText(chosen or field.text())

        def choose_folder() -> None:
            field.setText(
                QFileDialog.getExistingDirectory(self, hint, field.text()) or field.text()
            )

        offered = ([("File…", choose_file)] if files else []) + (
            [("Folder…", choose_folder)] if folder else []
        )
        self.fields.addRow(title, row((field, 1), *(side_button(*each) for each in offered)))
        self.fields.addRow("", label(hint, "muted"))
        return field

    def changed(self) -> None:
        self.go.setEnabled(all(field.text().strip() for field in self._required))


class MinuteField(QDateTimeEdit):
    def __init__(self, name: str, days_from_now: int) -> None:
        super().__init__(QDateTime.currentDateTime().addDays(days_from_now))
        self.setDisplayFormat("yyyy-MM-dd HH:mm")
        self.setAccessibleName(name)

    @property
    def moment(self) -> datetime:
        """Without the seconds that it holds and does not show."""
        return datetime.fromtimestamp(self.dateTime().toSecsSinceEpoch() // 60 * 60, UTC)


class NoteField(QPlainTextEdit):
    """Qt has no greatest length for it."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__(tabChangesFocus=True)
        self.textChanged.connect(changed)

    @property
    def problem(self) -> str:
        too_long = len(self.toPlainText()) > MOST_NOTE
        return f"✕ A note can have {MOST_NOTE:,} characters at most." if too_long else ""


def side_button(text: str, action: Callable[[], object]) -> QPushButton:
    """Enter stays with the dialog's own action."""
    made = button(text, action)
    made.setAutoDefault(False)
    return made


def path_in(field: QLineEdit) -> Path:
    # Unlike Path.expanduser, it leaves a name such as ~draft alone. Explorer quotes a copied path.
    return Path(os.path.expanduser(field.text().strip().strip('"')))  # noqa: PTH111


def typed_moment(text: str) -> datetime | None:
    """Raises ValueError or OverflowError. A time with no zone is this machine's."""
    return datetime.fromisoformat(text.strip()).astimezone() if text.strip() else None


def typed_roles(field: QLineEdit) -> dict[str, str]:
    """A part that is still being typed is passed over."""
    return column_roles(
        part for part in field.text().split(",") if re.match(r"\s*\w[^=]*=\s*\S", part)
    )
