"""What a case consists of: footage, sightings and identities."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self

from annotated_types import Interval

from rlgui.errors import RlguiError

Pixel = Annotated[float, Interval(ge=-1e5, le=1e5)]
Corners = tuple[Pixel, Pixel, Pixel, Pixel]  # two points of a video's picture, each as x and y
_YEARS = 1971, 2200
BY_AN_OPERATOR = "an operator"


@dataclass(frozen=True)
class FootageRecord:
    """It is a video, or a folder of tracklets, in a case."""

    id: int
    camera: str
    source: str
    sha256: str | None
    began: str | None
    began_from: str | None  # in words
    seconds: float | None
    detector: str | None
    unread: str | None  # what could not be searched, in words
    sightings: int

    @property
    def name(self) -> str:
        return Path(self.source).name

    @property
    def start(self) -> str:
        return when(self.began, 0) if self.began else "Not known"

    @property
    def length(self) -> str:
        return "" if self.seconds is None else clock(round(self.seconds))

    def without_paths(self) -> Self:
        return replace(self, source=self.name)

    def time_at(self, seconds: float) -> str:
        """Gives a frame's time, to the hundredth of a second."""
        if self.began is None:
            return f"{clock(seconds)}.{round(seconds * 1000) % 1000 // 10:02} into {self.name}"
        moment = moment_of(self.began, seconds)
        return f"{moment:%Y-%m-%d %H:%M:%S}.{moment.microsecond // 10_000:02} {moment:%z}"


@dataclass(frozen=True)
class Sighting:
    """A sighting is one tracklet of a case. It is known by its number in the case."""

    number: int
    identity: int
    camera: str
    tracklet: str
    start: float | None  # seconds into its video, if it was cut from one
    end: float | None
    began: str | None  # its video, if that is known
    source: str
    footage: int
    sureness: (
        float | None
    )  # the agent's mean chance that it shows the same as its identity's others

    def without_paths(self) -> Self:
        return replace(self, source=Path(self.source).name)

    @property
    def label(self) -> str:
        return f"{self.camera}/{self.tracklet}"

    @property
    def moment(self) -> datetime | None:
        if self.began is None or self.start is None:
            return None
        return moment_of(self.began, self.start)

    @property
    def time(self) -> str:
        """Returns its time of day, or else its time in its video, or else its name."""
        if self.moment:
            return f"{self.moment:%H:%M:%S}"
        return self.tracklet if self.start is None else clock(self.start)

    @property
    def duration(self) -> str:
        return "" if self.start is None or self.end is None else clock(round(self.end - self.start))

    @property
    def when(self) -> str:
        if self.start is None:
            return ""
        if self.began:
            return when(self.began, self.start)
        return f"{clock(self.start)} into {Path(self.source).name}"


@dataclass(frozen=True)
class Identity:
    id: int
    name: str  # the enrolled person's, if it is tied to one and has none of its own
    note: str
    person: int | None  # in the directory
    dismissed: bool  # as not a person
    cover: int  # a sighting
    sightings: int
    cameras: tuple[str, ...]
    suggested: str = ""  # the name of someone whom the agent takes it for, until there is a Yes
    suggests: int | None = None  # their identity

    @property
    def title(self) -> str:
        if self.suggested and not self.dismissed:
            return f"{self.suggested}? (suggested)"
        return self.name or f"{'Thing' if self.dismissed else 'Identity'} {self.id}"


@dataclass(frozen=True)
class Confirmation:
    """It says who has looked at one sighting and found it to be its identity's."""

    first: str | None = None
    second: str | None = None  # who looked without seeing the first's answers
    agrees: bool = False  # the second
    others: int = 0  # the sightings of other identities that the second chose as well

    @property
    def words(self) -> str:
        said = f"Confirmed by {self.first}" if self.first else "Grouped by the model; not confirmed"
        if self.second:
            said += f". At a second look, {self.second} {'agreed' if self.agrees else 'DISAGREED'}"
        return said


class Change(StrEnum):
    DESCRIBE = "describe"
    MERGE = "merge"
    SPLIT = "split"
    DISMISS = "dismiss"
    RESTORE = "restore"  # what was dismissed
    CONFIRM = "confirm"
    MOVE = "move"
    COVER = "cover"
    SECOND_LOOK = "second look"

    @property
    def says_who_is_who(self) -> bool:
        return self in (Change.MERGE, Change.SPLIT, Change.CONFIRM, Change.MOVE)


def checked_start(began: datetime) -> datetime:
    if not _YEARS[0] <= began.year <= _YEARS[1]:
        raise RlguiError(f"Footage must begin between the years {_YEARS[0]} and {_YEARS[1]}.")
    return began


def moment_of(began: str, seconds: float) -> datetime:
    """Returns it in this machine's zone."""
    return datetime.fromtimestamp(datetime.fromisoformat(began).timestamp() + seconds).astimezone()


def when(began: str, seconds: float) -> str:
    return f"{moment_of(began, seconds):%Y-%m-%d %H:%M:%S}"


def clock(seconds: float) -> str:
    minutes, whole = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{whole:02}"
        if minutes >= 60
        else f"{minutes}:{whole:02}"
    )
