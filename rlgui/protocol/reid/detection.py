"""How people are found in a video."""

from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Interval

DEFAULT_DETECTOR = "facebook/detr-resnet-50"


@dataclass(frozen=True)
class DetectorSettings:
    detector: str = DEFAULT_DETECTOR  # on Hugging Face, or a folder, or a YOLOX file
    looks: Annotated[float, Interval(ge=1, le=60)] = 5.0  # frames a second that it is shown
    height: Annotated[int, Interval(ge=128, le=2160)] = 480  # to which larger ones are shrunk
    cluster: str | None = None  # the address of a Dask scheduler


TRACK_ROLES = (
    *("frame", "id", "left", "top", "width", "height", "right", "bottom"),
    *("centre-x", "centre-y", "conf", "class", "visibility", "ignore"),
)


@dataclass(frozen=True)
class TracksForm:
    """What a file of boxes does not say by itself."""

    roles: dict[str, str] = field(default_factory=dict, hash=False)  # by name, or by number
    first_frame: Annotated[int, Interval(ge=0, le=1)] | None = None
