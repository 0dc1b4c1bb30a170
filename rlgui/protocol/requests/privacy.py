"""Erasure and the retention period."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval, Len

from rlgui.protocol.message import Id, Request


@dataclass(frozen=True)
class ErasureReport:
    lines: tuple[str, ...]  # what it takes; none if it only finished an earlier erasure
    sessions: int = 0
    tracklets: int = 0
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Retention:
    days: int
    people_days: int = 0
    live_days: int | None = None  # None in a workspace that has had no live camera
    warnings: tuple[str, ...] = ()


class Erase(Request[ErasureReport]):
    """List what an erasure would take, or with `confirmed` carry it out.

    Give a `name`, a `person` by their number in the workspace, a `tracklet`, or an `identity`.
    """

    route = "POST /erasures"
    name: Annotated[str, Len(0, 4096)] | None = None
    session: Id | None = None  # in which alone to look for the name
    person: Id | None = None
    tracklet: Annotated[str, Len(0, 4096)] | None = None
    confirmed: bool = False
    identity: Id | None = None


class SetRetention(Request[Retention]):
    """Keep data for this many days, or with 0 until it is erased. Without `days`, only tell.

    After `people_days` without a claim, a person's enrolment and samples go. After `live_days`,
    live cameras' video goes, and their sightings that have no name.
    """

    route = "PUT /retention"
    days: Annotated[int, Interval(ge=0, le=36_500)] | None = None
    people_days: Annotated[int, Interval(ge=0, le=36_500)] | None = None
    live_days: Annotated[int, Interval(ge=0, le=36_500)] | None = None
