"""Names the videos and folders that are to be added to a site. Free of NumPy."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from rlgui.protocol.message import Name
from rlgui.protocol.reid.cameras import absolute_model
from rlgui.protocol.reid.detection import DetectorSettings, TracksForm


@dataclass(frozen=True)
class Source:
    """A video, or a folder of tracklets. None leaves a detail to its name and its metadata."""

    path: Path
    camera: Name | None = None
    began: datetime | None = None
    tracks: Path | None = None  # of a video


@dataclass(frozen=True)
class Footage:
    """What is to be added to the site."""

    sources: tuple[Source, ...]
    detection: DetectorSettings = field(default_factory=DetectorSettings)
    encoder: str | None = None
    truth: Path | None = None  # from which an operator is simulated
    tracks_form: TracksForm = field(default_factory=TracksForm)

    def absolute(self) -> "Footage":
        """For an engine that has another working folder."""
        return Footage(
            tuple(
                replace(
                    each, path=each.path.absolute(), tracks=each.tracks and each.tracks.absolute()
                )
                for each in self.sources
            ),
            replace(self.detection, detector=absolute_model(self.detection.detector)),
            self.encoder and absolute_model(self.encoder),
            self.truth and self.truth.absolute(),
            self.tracks_form,
        )
