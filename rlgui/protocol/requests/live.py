"""Live cameras: adding and masking them, and how they are doing."""

from dataclasses import dataclass, field

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Done, Id, Name, Request
from rlgui.protocol.reid.live import CameraAlert, CameraState, DetectorChoices, Masks


class AddCamera(Request[Done]):
    """Adds a stream, a webcam or a recorder's folder. A name that is taken gets the new address."""

    names_files, slow = True, True
    name: Name
    address: str = field(repr=False)  # empty leaves it as it was
    detection: DetectorChoices = field(default_factory=DetectorChoices)
    masks: Masks | None = None  # None leaves them as they were
    session: Id | None = None
    encoder: str | None = None  # of a new case


class RemoveCamera(Request[Done]):
    """Stops watching a camera. What it has seen stays in its case."""

    names_files = True
    name: Name


class MaskCamera(Request[None]):
    """Replaces a camera's masks, from its next picture on."""

    name: Name
    masks: Masks


AboutCamera = AddCamera | RemoveCamera | MaskCamera


@dataclass(frozen=True)
class CameraList:
    cameras: tuple[CameraState, ...]
    latest: tuple[int, int] | None  # the session and the id of the episode that was played last


class ListCameras(Request[CameraList]):
    roles = OPERATORS
    pictures: bool = False


class ListCameraAlerts(Request[list[CameraAlert]]):
    roles = OPERATORS
