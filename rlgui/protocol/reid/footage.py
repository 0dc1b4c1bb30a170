"""Names the videos and folders to add to a site, and how people are found in them."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from rlgui.errors import RlguiError
from rlgui.protocol.message import Id, Name
from rlgui.protocol.models import MODELS
from rlgui.protocol.reid.cameras import absolute_model

AUTO_DETECTOR, HUB_DETECTOR = "auto", "facebook/detr-resnet-50"
Looks = Annotated[float, Interval(ge=1, le=60)]
Height = Annotated[int, Interval(ge=128, le=2160)]


@dataclass(frozen=True)
class DetectorSettings:
    detector: str = AUTO_DETECTOR  # or a fetched model, one on Hugging Face, a folder or a file
    looks: Looks = 5.0  # frames a second that it is shown
    height: Height = 480  # of a picture that one look takes in
    cluster: str | None = None  # the address of a Dask scheduler

    def settled(self, on_a_cpu: bool) -> "DetectorSettings":
        """Returns it with the detector that `auto`, or a fetched model's name, stands for."""
        if model := MODELS.get(self.detector):
            if not model.path.is_file():
                raise RlguiError(f"Fetch the detector first, with: rlgui models get {model.name}")
            return replace(self, detector=str(model.path))
        if self.detector != AUTO_DETECTOR:
            return self
        # A cluster's workers would not find a file of this machine's.
        fetched = (each.path for each in MODELS.values() if on_a_cpu and not self.cluster)
        return replace(self, detector=str(next(filter(Path.is_file, fetched), HUB_DETECTOR)))


TRACK_ROLES = (
    *("frame", "id", "left", "top", "width", "height", "right", "bottom"),
    *("centre-x", "centre-y", "conf", "class", "visibility", "ignore"),
)


@dataclass(frozen=True)
class TracksForm:
    """It says what a file of boxes does not say by itself."""

    roles: dict[str, str] = field(default_factory=dict, hash=False)  # by name, or by number
    first_frame: Annotated[int, Interval(ge=0, le=1)] | None = None


@dataclass(frozen=True)
class Source:
    """A video, or a folder of tracklets. None leaves a detail to its name and its metadata."""

    path: Path
    camera: Name | None = None
    began: datetime | None = None
    tracks: Path | None = None  # of a video


@dataclass(frozen=True)
class Footage:
    """It says what is to be added to a case."""

    sources: tuple[Source, ...]
    detection: DetectorSettings = field(default_factory=DetectorSettings)
    encoder: str | None = None
    truth: Path | None = None  # from which an operator is simulated
    tracks_form: TracksForm = field(default_factory=TracksForm)
    session: Id | None = None  # the case, if not the one that is open, or else the latest
    name: Name | None = None  # for the case
    reference: Name | None = None
    truth_roles: dict[str, str] = field(default_factory=dict, hash=False)  # of its columns

    def absolute(self) -> "Footage":
        """For an engine that has another working folder."""
        return replace(
            self,
            sources=tuple(
                replace(
                    each, path=each.path.absolute(), tracks=each.tracks and each.tracks.absolute()
                )
                for each in self.sources
            ),
            detection=replace(self.detection, detector=absolute_model(self.detection.detector)),
            encoder=self.encoder and absolute_model(self.encoder),
            truth=self.truth and self.truth.absolute(),
        )
