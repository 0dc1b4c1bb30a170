"""The dialogs that start work on the user's own footage: matching, training and cutting."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from rlgui.protocol.reid.cameras import Cameras, TrackedVideo
from rlgui.protocol.reid.settings import DEFAULT_ENCODER
from rlgui.protocol.requests import CutVideo
from rlgui.ui.widgets.dialogs import TABLES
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

    def add_camera(self, folder: Path) -> bool:
        """As the query, or if that is there as the gallery. True once both are."""
        if self.gallery.text() or not self.query.text():
            self.gallery.clear()
            self.query.setText(str(folder))
            return False
        self.gallery.setText(str(folder))
        return True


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


class VideoForm(Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Cut tracklets from a video", "Cut")
        self.video = self.field(
            "&Video",
            "One camera's video, or a folder of its frames.",
            files="All files (*)",
            folder=True,
        )
        self.tracks = self.field(
            "&Tracks", "A tracker's boxes: frame, id, left, top, width, height.", files=TABLES
        )
        self.out = self.field(
            "&Save as", "A new folder for this camera's tracklets.", "Beside the video", folder=True
        )

    def show_footage(self, footage: TrackedVideo) -> None:
        self.video.setText(str(footage.video))
        self.tracks.setText(str(footage.tracks or ""))
        self.out.clear()
        self.open()

    @property
    def command(self) -> CutVideo:
        video = path_in(self.video)
        out = (
            path_in(self.out)
            if self.out.text().strip()
            else video.parent / f"{video.stem} tracklets"
        )
        return CutVideo(video, path_in(self.tracks), out)
