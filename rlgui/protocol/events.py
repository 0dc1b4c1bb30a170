"""What the engine tells a console. Events share no memory with the models."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from rlgui.arrays import Floats, Pixels
from rlgui.jobs import Progress
from rlgui.protocol.actions import Action
from rlgui.protocol.controls import Deadline, Hold
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import (
    Decision,
    Narrowing,
    OperatorRecord,
    PersonRecord,
    SampleRecord,
    SessionRecord,
    SessionSummary,
    Tally,
    Trends,
    UpdateRecord,
)
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.cards import EpisodeView, IdentityView, MatchView
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord
from rlgui.protocol.sources import Preview, SourceSpec
from rlgui.protocol.verify.cards import Inspection, ScoreHistory, TreeView
from rlgui.protocol.verify.settings import Copies
from rlgui.protocol.verify.standing import Standing

PAGE_SIZE = 200
Stream = Literal["playing", "paused", "held", "watching", "ended"]


class Event:
    pass


class Snapshot(Event):
    """Replaces every earlier one of its type, so only the latest need be shown."""


Emit = Callable[[Event], None]


class _ByKind:
    """Has pydantic carry any event, without loading pydantic here."""

    def __get_pydantic_core_schema__(self, *_: object) -> Any:
        from pydantic_core import core_schema as schemas

        from rlgui.protocol.wire import read_event, write_event

        writing = schemas.plain_serializer_function_ser_schema(write_event)
        pair = schemas.list_schema(min_length=2, max_length=2)
        return schemas.no_info_after_validator_function(read_event, pair, serialization=writing)


@dataclass(frozen=True)
class Notice(Event):
    text: str
    level: Literal["done", "warning", "error"] = "error"


@dataclass(frozen=True)
class Working(Snapshot):
    progress: Progress | None  # None when the work is over
    cancellable: bool = False


@dataclass(frozen=True)
class SessionChanged(Event):
    session: SessionRecord | None

    def of(self, kind: SessionKind) -> SessionRecord | None:
        return self.session if self.session and self.session.kind == kind else None


@dataclass(frozen=True)
class Status(Snapshot):
    """Everything that it counts is on disk."""

    tally: Tally
    stream: Stream
    total: int | None  # samples or queries, if that is known
    updates: int
    device: str
    budget: float
    strictness: float
    per_second: float | None = None  # of samples; the rest are of cameras
    effort: float = 0.0
    images_per_pair: float = 0.0
    encoded: int = 0


@dataclass(frozen=True)
class SamplesListed(Event):
    samples: tuple[SampleRecord, ...]  # newest first
    only: Narrowing
    place: Literal["instead", "above", "below"]
    before: int | None = None  # the sample that a page below follows


@dataclass(frozen=True)
class CardShown(Event):
    card: Inspection | MatchView | None


@dataclass(frozen=True)
class LatestShown(Snapshot):
    """The newest scored sample, for the bars to follow while the card is empty."""

    inspection: Inspection


@dataclass(frozen=True)
class TypedChecked(Event):
    decision: Decision


@dataclass(frozen=True)
class ScoresShown(Snapshot):
    """Of whoever was claimed last, or of the person in a row that the operator picked."""

    name: str
    history: ScoreHistory


@dataclass(frozen=True)
class DeskShown(Snapshot):
    open_alerts: int
    handover: Action | None  # the latest


@dataclass(frozen=True)
class AnswerChanged(Event):
    """An answer, or its undoing, is on disk."""

    sample: SampleRecord
    lesson: UpdateRecord | None
    mine: bool  # or another operator's


@dataclass(frozen=True)
class LiveTrends(Snapshot):
    trends: Trends


@dataclass(frozen=True)
class TreeShown(Event):
    view: TreeView


@dataclass(frozen=True)
class PeopleListed(Snapshot):
    people: tuple[PersonRecord, ...]
    operators: tuple[OperatorRecord, ...]
    standings: dict[str, Standing]  # of the operators


@dataclass(frozen=True)
class TradeOffShown(Snapshot):
    strictness: float
    choices: Floats
    rates: Floats  # for each choice: a row of false accepts, one of false rejects; NaN is unknown
    copies: Copies
    deadline: Deadline
    hold: Hold


@dataclass(frozen=True)
class SessionsListed(Snapshot):
    summaries: tuple[SessionSummary, ...]
    running: tuple[int, ...]  # those that are taking in a stream


@dataclass(frozen=True)
class SessionShown(Snapshot):
    session_id: int
    trends: Trends


@dataclass(frozen=True)
class QueriesChanged(Event):
    queries: tuple[QueryRecord, ...]
    whole: bool = False  # and so any other is gone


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

    source: SourceSpec | Cameras | Footage | Benchmark


@dataclass(frozen=True)
class SourceChecked(Event):
    preview: Preview


@dataclass(frozen=True)
class SetFetched(Event):
    source: SourceSpec | Benchmark


@dataclass(frozen=True)
class SceneShown(Event):
    frame: tuple[int, int, int]  # its session, its tracklet, and its place in that
    image: Pixels
    box: tuple[float, float, float, float]  # left, top, width and height
    caption: str


@dataclass(frozen=True)
class RowsMade(Event):
    """Of a command's output. They are in the log."""

    rows: list[list[Any]]


@dataclass(frozen=True)
class Finished(Event):
    """A command has been given all its rows."""

    summary: SessionSummary
    status: Status
    unsure: int = 0  # queries; and of those, the ones that were not asked about
    unasked: int = 0
    frames: int = 0
    identities: int = 0  # of a site


@dataclass(frozen=True)
class EventBatch:
    """Over HTTP, each event is a pair of its kind and its fields."""

    events: tuple[Annotated[Event, _ByKind()], ...]
    after: int  # to give with the next read
