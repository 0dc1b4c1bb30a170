"""Asks for the passphrase of a file that is about to leave the machine."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from rlgui.protocol.message import LEAST_PASSPHRASE
from rlgui.ui.widgets.form import Form


class PassphraseForm(Form):
    def __init__(self, parent: QWidget, save: Callable[[str | None], object]) -> None:
        super().__init__(parent, "Encrypt the file", "Save")
        hint = f"At least {LEAST_PASSPHRASE} characters. Without it, nobody can open the file."
        self.first = secret_field(self, "&Passphrase", hint)
        self.second = secret_field(self, "&Once more", "")
        self.plain = QCheckBox("Save it &unencrypted, though it holds biometric data")
        self.plain.toggled.connect(self.changed)
        self.body.addWidget(self.plain)
        self.accepted.connect(lambda: save(None if self.plain.isChecked() else self.first.text()))
        self.finished.connect(self.deleteLater)

    def changed(self) -> None:
        typed = self.first.text()
        fits = len(typed) >= LEAST_PASSPHRASE and typed == self.second.text()
        self.go.setEnabled(fits or self.plain.isChecked())


def secret_field(form: Form, name: str, hint: str, otherwise: str = "") -> QLineEdit:
    field = form.field(name, hint, otherwise)
    field.setEchoMode(QLineEdit.EchoMode.Password)
    field.setMaxLength(1000)
    return field
