"""The dialogs that start work on the user's own footage: matching and training."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import DEFAULT_ENCODER
from rlgui.ui.widgets.form import Form, path_in

_ENCODER_HINT = "A timm name or its folder. The first use of a name downloads it."


class MatchForm(Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Match two cameras", "Match")
        self.query = self.field(
            "&Query", "One camera: a folder of frames for each tracklet.", folder=True
        )
        self.gallery = self.field(
            "&Gallery", "The other camera, laid out the same way.", folder=True
        )
        self.model = self.field(
            "&Model", "From training.", "None: calibrate on the footage", folder=True
        )
        self.encoder = self.field(
            "&Encoder", _ENCODER_HINT, f"The model's, or {DEFAULT_ENCODER}", folder=True
        )
        self.follow = QCheckBox("&Watch both folders for new tracklets")
        self.fields.addRow("", self.follow)

    @property
    def cameras(self) -> Cameras:
        model = path_in(self.model) if self.model.text().strip() else None
        encoder, follow = self.encoder.text().strip() or None, self.follow.isChecked()
        return Cameras(path_in(self.query), path_in(self.gallery), model, encoder, follow)

    def add_camera(self, folder: Path) -> None:
        """As the query, or if that is there as the gallery."""
        if self.gallery.text() or not self.query.text():
            self.gallery.clear()
            self.query.setText(str(folder))
        else:
            self.gallery.setText(str(folder))


class TrainForm(Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Train a model", "Train")
        self.tracklets = self.field(
            "&Tracklets", "Laid out as person, then tracklet, then frames.", folder=True
        )
        self.out = self.field(
            "&Save as", "The model's folder. The profile is that of Settings.", folder=True
        )
        self.encoder = self.field("&Encoder", _ENCODER_HINT, DEFAULT_ENCODER, folder=True)
