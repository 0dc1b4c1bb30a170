"""Searches a case: by time and place, and for someone."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from annotated_types import Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Id, Name, Photo, Request
from rlgui.protocol.reid.case import Corners, Identity, Sighting

# How alike someone is to a photo or a sighting.
STANDS_OUT, POSSIBLE, UNLIKELY = "Stands out", "Possible", "Like any stranger"
HIT_COLUMNS = "rank", "identity", "camera", "tracklet", "score", "name", "when", "match"


@dataclass(frozen=True)
class Scope:
    """It says when and where to look. A zone or a line is on the picture of the one camera."""

    since: datetime | None = None
    until: datetime | None = None
    camera: Name | None = None
    zone: Corners | None = None  # two opposite corners
    line: Corners | None = None  # its ends


@dataclass(frozen=True)
class Hit:
    identity: Identity
    sighting: Sighting  # the one that fits best; its `start` is when it does
    match: str  # how it fits, in words
    score: float | None = None  # higher is better


@dataclass(frozen=True)
class Hits:
    summary: str
    best: tuple[Hit, ...] = ()
    warnings: tuple[str, ...] = ()


class SearchCase(Request[Hits]):
    """Lists whoever is within the scope, or ranks them by one of the other four."""

    roles, slow, cancellable = OPERATORS, True, True
    session: Id | None = None
    photo: Photo | None = None
    sighting: Id | None = None  # whose own identity is left out
    words: Annotated[str, Len(1, 200)] | None = None
    companion: Id | None = None  # an identity with whom they were in one picture
    scope: Scope = Scope()
