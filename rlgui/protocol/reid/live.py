"""What is known of a live camera: how it was set up, how it is doing, and when it saw nothing."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NamedTuple

from annotated_types import Len

from rlgui.protocol.message import Share
from rlgui.protocol.reid.footage import DetectorSettings, Height, Looks

MOST_LIVE_CAMERAS, MOST_MASKS, MOST_ADDRESS = 64, 50, 2000
LIVE_DAYS = 7  # for which video and unnamed people are kept, unless that is changed
Mask = tuple[Share, Share, Share, Share]  # left, top, right and bottom, as shares of the picture
Masks = Annotated[tuple[Mask, ...], Len(0, MOST_MASKS)]
_WEBCAM = re.compile(r"webcam:(.+)|/dev/(video\d+|v4l/.+)", re.IGNORECASE)


class AddressKind(StrEnum):
    STREAM = "stream"
    WEBCAM = "webcam"
    FOLDER = "folder"


def kind_of(address: str) -> AddressKind:
    if "://" in address:
        return AddressKind.STREAM
    return AddressKind.WEBCAM if _WEBCAM.fullmatch(address) else AddressKind.FOLDER


def absolute_address(address: str) -> str:
    """Returns it for an engine that has another working folder."""
    address = address.strip()
    is_folder = address and kind_of(address) == AddressKind.FOLDER
    return str(Path(address).absolute()) if is_folder else address


@dataclass(frozen=True)
class DetectorChoices:
    """None leaves a setting as it is. An empty `cluster` is none."""

    detector: str | None = None
    looks: Looks | None = None
    height: Height | None = None
    cluster: str | None = None

    def over(self, usual: DetectorSettings) -> DetectorSettings:
        return DetectorSettings(
            self.detector or usual.detector,
            self.looks or usual.looks,
            self.height or usual.height,
            usual.cluster if self.cluster is None else self.cluster or None,
        )


@dataclass(frozen=True)
class LiveCamera:
    name: str
    address: str  # as much of it as may be shown
    session: int  # the case that gets its sightings
    detection: DetectorSettings
    masks: tuple[Mask, ...] = ()
    seen_at: float | None = None  # the time of its latest picture, in seconds since 1970


class Gap(NamedTuple):
    """It is a time in which a camera's pictures were not searched, in seconds since 1970."""

    camera: str
    since: float
    until: float
    cause: str


class CameraHealth(StrEnum):
    LIVE = "Live"
    STARTING = "Starting"
    DOWN = "Down"
    UNWATCHED = "Not watched"


@dataclass(frozen=True)
class Pulse:
    """It says how a camera that is watched is doing. The counts are since the watch began."""

    problem: str | None = None
    seen_at: float | None = None
    behind: float = 0.0  # seconds from a picture to the end of its search
    looks: int = 0
    dropped: int = 0  # looks for which the machine had no time
    is_recording: bool = True  # it is not while the disk is nearly full
    picture: str | None = None  # the latest, as a small JPEG file in base 64
    size: tuple[int, int] = 0, 0  # the camera's own width and height


@dataclass(frozen=True)
class CameraState:
    camera: LiveCamera
    health: CameraHealth
    pulse: Pulse

    @property
    def words(self) -> str:
        if self.health != CameraHealth.LIVE:
            return ": ".join(filter(None, (self.health, self.pulse.problem)))
        words = f"{self.health}, {self.pulse.behind:.1f} s behind, {self.pulse.dropped:,} dropped"
        return words if self.pulse.is_recording else f"{words}, not recording"


@dataclass(frozen=True)
class CameraAlert:
    """It is open for as long as its cause lasts."""

    id: int
    at: str
    text: str
