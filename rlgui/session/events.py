"""What the worker tells the window. Events share no memory with the models."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rlgui.session.jobs import Progress
from rlgui.session.views import Inspection, TreeView
from rlgui.store.records import (
    LessonRecord,
    PersonRecord,
    SampleFilter,
    SampleRecord,
    SessionRecord,
    SessionSummary,
    Tally,
    Trends,
)

PAGE_SIZE = 200


class Event:
    pass


class Snapshot(Event):
    """Replaces every earlier one of its type, so only the latest need be shown."""


Emit = Callable[[Event], None]


@dataclass(frozen=True)
class Notice(Event):
    text: str
    level: Literal["done", "warning", "error"] = "error"


@dataclass(frozen=True)
class Working(Snapshot):
    progress: Progress | None  # None when the work is over


@dataclass(frozen=True)
class WorkspaceOpened(Event):
    path: Path


@dataclass(frozen=True)
class SessionChanged(Event):
    session: SessionRecord | None


@dataclass(frozen=True)
class Status(Snapshot):
    """Everything that it counts is on disk."""

    tally: Tally
    stream: Literal["playing", "paused", "held", "ended"]
    per_second: float
    updates: int
    device: str
    budget: float


@dataclass(frozen=True)
class SamplesListed(Event):
    samples: tuple[SampleRecord, ...]  # newest first
    only: SampleFilter
    place: Literal["instead", "above", "below"]
    before: int | None = None  # the sample that a page below follows


@dataclass(frozen=True)
class CardShown(Event):
    inspection: Inspection | None


@dataclass(frozen=True)
class LatestShown(Snapshot):
    """The newest scored sample, for the bars and plots to follow while the card is empty."""

    inspection: Inspection


@dataclass(frozen=True)
class AnswerChanged(Event):
    """An answer, or its undoing, is on disk."""

    sample: SampleRecord
    lesson: LessonRecord | None


@dataclass(frozen=True)
class LiveTrends(Snapshot):
    trends: Trends


@dataclass(frozen=True)
class TreeShown(Event):
    view: TreeView


@dataclass(frozen=True)
class PeopleListed(Snapshot):
    people: tuple[PersonRecord, ...]
    drift: dict[int, float]


@dataclass(frozen=True)
class SessionsListed(Snapshot):
    summaries: tuple[SessionSummary, ...]


@dataclass(frozen=True)
class SessionShown(Snapshot):
    session_id: int
    trends: Trends
