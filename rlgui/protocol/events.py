"""What the worker tells the window. Events share no memory with the models."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rlgui.arrays import Floats, Pixels
from rlgui.jobs import Progress
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import (
    OperatorRecord,
    PersonRecord,
    SampleFilter,
    SampleRecord,
    SessionRecord,
    SessionSummary,
    Tally,
    Trends,
    UpdateRecord,
)
from rlgui.protocol.reid.cameras import Benchmark, Cameras, TrackedVideo
from rlgui.protocol.reid.cards import EpisodeView, IdentityView, MatchView
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord
from rlgui.protocol.requests import Command
from rlgui.protocol.sources import Preview, SourceSpec
from rlgui.protocol.verify.cards import Inspection, TreeView
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.settings import Copies
from rlgui.protocol.verify.standing import Standing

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
    cancellable: bool = False


@dataclass(frozen=True)
class WorkspaceOpened(Event):
    path: Path
    retention_days: int


@dataclass(frozen=True)
class ErasurePlanned(Event):
    lines: tuple[str, ...]  # what it would take
    erasure: Command  # to send, if the operator agrees


@dataclass(frozen=True)
class SessionChanged(Event):
    session: SessionRecord | None

    def of(self, kind: SessionKind) -> SessionRecord | None:
        return self.session if self.session and self.session.kind == kind else None


@dataclass(frozen=True)
class Status(Snapshot):
    """Everything that it counts is on disk."""

    tally: Tally
    stream: Literal["playing", "paused", "held", "ended"]
    per_second: float
    updates: int
    device: str
    budget: float
    strictness: float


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
    lesson: UpdateRecord | None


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
    alarms: dict[int, Alarm]
    operators: tuple[OperatorRecord, ...]
    standings: dict[str, Standing]  # of the operators


@dataclass(frozen=True)
class TradeOffShown(Snapshot):
    strictness: float
    choices: Floats
    rates: (
        Floats  # for each choice: a row of false accepts, and one of false rejects; NaN is unknown
    )
    copies: Copies


@dataclass(frozen=True)
class SessionsListed(Snapshot):
    summaries: tuple[SessionSummary, ...]


@dataclass(frozen=True)
class SessionShown(Snapshot):
    session_id: int
    trends: Trends


@dataclass(frozen=True)
class ReviewStatus(Snapshot):
    """Everything that it counts is on disk."""

    tally: Tally
    matching: Literal["playing", "paused", "watching", "ended"]
    queries: int
    images_per_pair: float
    encoded: int
    updates: int
    device: str
    budget: float
    effort: float
    strictness: float


@dataclass(frozen=True)
class QueriesChanged(Event):
    queries: tuple[QueryRecord, ...]


@dataclass(frozen=True)
class MatchShown(Event):
    match: MatchView | None


@dataclass(frozen=True)
class IdentitiesListed(Snapshot):
    identities: tuple[IdentityView, ...]


@dataclass(frozen=True)
class RankingsListed(Snapshot):
    session_id: int
    bests: tuple[EpisodeRecord, ...]


@dataclass(frozen=True)
class EpisodesListed(Snapshot):
    ranking_id: int
    episodes: tuple[EpisodeRecord, ...]


@dataclass(frozen=True)
class EpisodeShown(Event):
    view: EpisodeView


@dataclass(frozen=True)
class ModelTrained(Event):
    path: Path


@dataclass(frozen=True)
class Recognised(Event):
    """Files for the operator to confirm in the dialog that fits them."""

    source: SourceSpec | Cameras | TrackedVideo | Benchmark


@dataclass(frozen=True)
class SourceChecked(Event):
    preview: Preview


@dataclass(frozen=True)
class VideoCut(Event):
    camera: Path


@dataclass(frozen=True)
class SetFetched(Event):
    source: SourceSpec | Benchmark


@dataclass(frozen=True)
class SceneShown(Event):
    crop: Path
    image: Pixels
    box: tuple[float, float, float, float]  # left, top, width and height
    caption: str
