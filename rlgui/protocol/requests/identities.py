"""A site: any number of cameras whose sightings are linked into identities."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from annotated_types import Interval, Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Done, Id, Note, Photo, Request

MOST_LISTED, MOST_PICTURES = 2000, 200
LINK_COLUMNS = (
    "camera",
    "tracklet",
    "identity",
    "name",
    "start",
    "end",
    "began",
    "source",
    "suggested",
)
# The chance, at most, that someone who was never seen would look as alike.
FOUND, POSSIBLE = 0.05, 0.3
Sightings = Annotated[tuple[Id, ...], Len(1, 50_000)]


@dataclass(frozen=True)
class Sighting:
    """A sighting is one tracklet of a site. It is known by its number in the site."""

    number: int
    identity: int
    camera: str
    tracklet: str
    start: float | None  # seconds into its video, if it was cut from one
    end: float | None
    began: str | None  # its video, if that is known
    source: str

    @property
    def moment(self) -> datetime | None:
        if self.began is None or self.start is None:
            return None
        return datetime.fromtimestamp(datetime.fromisoformat(self.began).timestamp() + self.start)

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
        if moment := self.moment:
            return f"{moment:%Y-%m-%d %H:%M:%S}"
        return "" if self.start is None else f"{clock(self.start)} into {Path(self.source).name}"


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

    @property
    def title(self) -> str:
        if self.suggested and not self.dismissed:
            return f"{self.suggested}? (suggested)"
        return self.name or f"{'Thing' if self.dismissed else 'Visitor'} {self.id}"


@dataclass(frozen=True)
class SiteView:
    session: int
    simulated: bool
    identities: tuple[Identity, ...]  # the named, and then those seen most
    matching: int  # of which only so many are listed
    sightings: int
    cameras: tuple[str, ...]


@dataclass(frozen=True)
class IdentityPage:
    identity: Identity
    sightings: tuple[Sighting, ...]  # in order of time
    suggestions: int = 0  # further sightings that the agent takes for them


@dataclass(frozen=True)
class Lookalike:
    identity: Identity
    chance: float

    @property
    def verdict(self) -> str:
        return (
            "found"
            if self.chance <= FOUND
            else "possible"
            if self.chance <= POSSIBLE
            else "unlikely"
        )


@dataclass(frozen=True)
class Lookalikes:
    best: tuple[Lookalike, ...]
    note: str = ""

    @property
    def summary(self) -> str:
        first = self.best[0] if self.best else None
        if first and first.chance <= FOUND:
            return f"Found: {first.identity.title}."
        if first and first.chance <= POSSIBLE:
            return f"Not found for sure. {first.identity.title} is possible, and so is a stranger."
        return "Not found. Nobody here looks more alike than a stranger would."


@dataclass(frozen=True)
class Still:
    seconds: float
    jpeg: str  # in base 64
    box: tuple[float, float, float, float] | None  # left, top, right and bottom, as shares


class Change(StrEnum):
    DESCRIBE = "describe"
    MERGE = "merge"
    SPLIT = "split"
    DISMISS = "dismiss"


class ShowSite(Request[SiteView | None]):
    """That session if it is a site, and otherwise the latest."""

    roles = OPERATORS
    session: Id | None = None
    words: Annotated[str, Len(0, 200)] = ""  # each is in a name, a note or a camera's name
    dismissed: bool = False


class ShowIdentity(Request[IdentityPage | None]):
    """None once it has been merged or erased, which an answer can do at any moment."""

    roles = OPERATORS
    identity: Id


class ShowPictures(Request[dict[int, str]]):
    """Returns a small JPEG file in base 64 for each sighting that has frames."""

    roles = OPERATORS
    session: Id
    sightings: Annotated[tuple[Id, ...], Len(1, MOST_PICTURES)]


class ShowVideo(Request[list[Still]]):
    """Returns a second or two of a sighting's video. There are none past its end."""

    roles, slow = OPERATORS, True
    session: Id
    sighting: Id
    since: Annotated[float, Interval(ge=0, le=1e9)]


class FindIdentity(Request[Lookalikes]):
    """By a photo; or by a sighting, whose own identity is then left out."""

    roles, slow = OPERATORS, True
    session: Id | None = None
    photo: Photo | None = None
    sighting: Id | None = None


# The reply to an edit is the identity to look at afterwards.


class DescribeIdentity(Request[int]):
    roles, slow = OPERATORS, True
    identity: Id
    name: Annotated[str, Len(0, 200)]
    note: Note = ""
    person: Id | None = None


class MergeIdentities(Request[int]):
    roles, slow = OPERATORS, True
    identity: Id
    others: Annotated[tuple[Id, ...], Len(1, MOST_LISTED)]


class SplitIdentity(Request[int]):
    """The sightings show one other person."""

    roles, slow = OPERATORS, True
    identity: Id
    sightings: Sightings


class DismissIdentity(Request[int]):
    """Marks an identity as not a person; or, with `dismissed` false, as one after all."""

    roles, slow = OPERATORS, True
    identity: Id
    dismissed: bool = True


IdentityEdit = DescribeIdentity | MergeIdentities | SplitIdentity | DismissIdentity


class UndoEdit(Request[int]):
    """Undoes the operator's own latest edit in this site."""

    roles, slow = OPERATORS, True
    session: Id


class SaveReport(Request[Done]):
    """Saves a page about one identity. `clips` go into a folder beside it."""

    names_files = slow = True
    identity: Id
    path: Path
    blur: bool = False  # everything but this person
    clips: bool = False


class SaveClip(Request[Done]):
    names_files = slow = True
    session: Id
    sighting: Id
    path: Path
    blur: bool = False


def clock(seconds: float) -> str:
    minutes, whole = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{whole:02}"
        if minutes >= 60
        else f"{minutes}:{whole:02}"
    )
