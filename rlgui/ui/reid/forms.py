"""The two dialogs that start work on the user's own tracklets: matching, and training."""

import os
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from rlgui.reid.settings import DEFAULT_ENCODER
from rlgui.sources.tracklet import Cameras
from rlgui.ui.theme import HUGE, LARGE
from rlgui.ui.widgets.basics import button, column, label, row

_ENCODER_HINT = "A timm name or its folder. The first use of a name downloads it."


class _Form(QDialog):
    """It keeps what was typed, so that a refused folder is quick to put right."""

    def __init__(self, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(640)
        self._form = QFormLayout()
        self._required: list[QLineEdit] = []
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setDefault(True)
        self.go.setEnabled(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self._form, buttons, margin=HUGE, spacing=LARGE))

    def _folder(self, name: str, hint: str, otherwise: str = "") -> QLineEdit:
        """It must be filled in, unless something is done `otherwise`."""
        field, title = QLineEdit(placeholderText=otherwise), label(name)
        title.setBuddy(field)
        field.setAccessibleName(name.replace("&", ""))
        field.textChanged.connect(self._check)
        if not self._form.rowCount():
            field.setFocus()
        self._required += [] if otherwise else [field]

        def browse() -> None:
            field.setText(
                QFileDialog.getExistingDirectory(self, hint, field.text()) or field.text()
            )

        chooser = button("Choose…", browse)
        chooser.setAutoDefault(False)
        self._form.addRow(title, row((field, 1), chooser))
        self._form.addRow("", label(hint, "muted"))
        return field

    def _check(self) -> None:
        self.go.setEnabled(all(field.text().strip() for field in self._required))


def path_in(field: QLineEdit) -> Path:
    # Unlike Path.expanduser, it leaves a name such as ~draft alone.
    return Path(os.path.expanduser(field.text().strip()))  # noqa: PTH111


class MatchForm(_Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Match two cameras", "Match")
        self.query = self._folder("&Query", "One camera: a folder of frames for each tracklet.")
        self.gallery = self._folder("&Gallery", "The other camera, laid out the same way.")
        self.model = self._folder("&Model", "From training.", "None: calibrate on the footage")
        self.encoder = self._folder("&Encoder", _ENCODER_HINT, f"The model's, or {DEFAULT_ENCODER}")

    @property
    def cameras(self) -> Cameras:
        model = path_in(self.model) if self.model.text().strip() else None
        encoder = self.encoder.text().strip() or None
        return Cameras(path_in(self.query), path_in(self.gallery), model, encoder)


class TrainForm(_Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Train a model", "Train")
        self.tracklets = self._folder(
            "&Tracklets", "Laid out as person, then tracklet, then frames."
        )
        self.out = self._folder("&Save as", "The model's folder. The profile is that of Settings.")
        self.encoder = self._folder("&Encoder", _ENCODER_HINT, DEFAULT_ENCODER)
