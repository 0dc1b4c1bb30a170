"""How people are found in a video."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

DEFAULT_DETECTOR = "facebook/detr-resnet-50"


@dataclass(frozen=True)
class Detection:
    detector: str = DEFAULT_DETECTOR  # on Hugging Face, or a folder, or a YOLOX file
    looks: Annotated[float, Interval(ge=1, le=60)] = 5.0  # frames a second that it is shown
    height: Annotated[int, Interval(ge=128, le=2160)] = 480  # to which larger ones are shrunk
    cluster: str | None = None  # the address of a Dask scheduler


TRACK_COLUMNS = (
    *("frame", "id", "left", "top", "width", "height", "right", "bottom"),
    *("centre-x", "centre-y", "conf", "class", "visibility"),
)


@dataclass(frozen=True)
class TracksForm:
    """What a file of boxes does not say by itself."""

    columns: tuple[str, ...] = ()  # in order; "-" is one that is not used
    first_frame: int | None = None
