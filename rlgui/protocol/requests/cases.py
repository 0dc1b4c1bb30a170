"""A case as a whole: its name, its footage, and the pictures in that."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, NamedTuple

from annotated_types import Interval, Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import MOST_NAME, Done, Id, Name, Request
from rlgui.protocol.reid.case import Corners, FootageRecord, Identity
from rlgui.protocol.reid.live import Gap

MOST_LISTED, MOST_PICTURES = 2000, 200
Reference = Annotated[str, Len(0, MOST_NAME)]
VideoSeconds = Annotated[float, Interval(ge=0, le=1e9)]


@dataclass(frozen=True)
class CaseView:
    session: int
    name: str
    reference: str
    simulated: bool
    identities: tuple[Identity, ...]  # the named, and then those seen most
    matching: int  # of which only so many are listed
    sightings: int
    footage: tuple[FootageRecord, ...]
    confirmed: dict[int, int]  # how many sightings of each identity
    operator: str  # who asked
    undo: str  # what the operator's Undo would take back, in words; or empty
    redo: str
    gaps: tuple[Gap, ...] = ()  # of its live cameras

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.camera for each in self.footage))


class Span(NamedTuple):
    """It says when a sighting is in its video."""

    footage: int
    identity: int
    start: float
    end: float


class Boxed(NamedTuple):
    sighting: int
    identity: int
    title: str
    corners: Corners


@dataclass(frozen=True)
class Still:
    footage: int
    seconds: float
    jpeg: str  # in base 64
    size: tuple[int, int]  # the video's width and height, which the JPEG may not have
    boxes: tuple[Boxed, ...] = ()


class ShowCase(Request[CaseView | None]):
    """That session if it is a case, and otherwise the latest."""

    roles = OPERATORS
    session: Id | None = None
    words: Annotated[str, Len(0, 200)] = ""  # each is in a name, a note or a camera's name
    dismissed: bool = False


class DescribeCase(Request[None]):
    session: Id
    name: Name | None = None
    reference: Reference | None = None


class EditFootage(Request[None]):
    """Gives footage another camera, or another start."""

    slow = True
    footage: Id
    camera: Name | None = None
    began: datetime | None = None


class RemoveFootage(Request[Done]):
    """Takes footage out of its case, with all that was cut from it. The user's file stays."""

    slow = True
    footage: Id


class ShowTimeline(Request[list[Span]]):
    roles, slow = OPERATORS, True
    session: Id


class ShowPictures(Request[dict[int, str]]):
    """Returns a small JPEG file in base 64 for each sighting that has frames."""

    roles = OPERATORS
    session: Id
    sightings: Annotated[tuple[Id, ...], Len(1, MOST_PICTURES)]


class ShowVideo(Request[list[Still]]):
    """Returns what a second or two of playing at that speed shows. There are none past the end."""

    roles, slow = OPERATORS, True
    footage: Id
    since: VideoSeconds
    speed: Annotated[float, Interval(ge=0.1, le=16)] = 1.0


class ShowFrame(Request[Still | None]):
    """Returns in full size the frame that shows at that time, or the one before or after it."""

    roles, slow = OPERATORS, True
    footage: Id
    seconds: VideoSeconds
    step: Annotated[int, Interval(ge=-1, le=1)] = 0
