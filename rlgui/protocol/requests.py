"""What the window can ask of the worker."""

from dataclasses import dataclass, field
from pathlib import Path

from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import LogTable, Selection
from rlgui.protocol.records import Answer, SampleFilter
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.settings import ReidControls, ReidSettings
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Copies, Settings


class Command:
    pass


class Query(Command):
    """Only reads the log."""


class FileJob(Command):
    """Works on the user's files, and needs no workspace."""


class SessionCommand(Command):
    """Meant for the open session, and dropped if there is none."""


@dataclass(frozen=True)
class OpenWorkspace(Command):
    path: Path
    resume: bool  # its latest session


@dataclass(frozen=True)
class StartSession(Command):
    origin: SourceSpec
    settings: Settings
    fresh: bool = False  # even where a followed session could go on
    budget: float | None = None  # for a session that goes on, in place of its own


@dataclass(frozen=True)
class StartReview(Command):
    source: Cameras | Benchmark
    settings: ReidSettings
    fresh: bool = False
    controls: ReidControls = field(default_factory=ReidControls)  # for a session that goes on


@dataclass(frozen=True)
class TrainModel(Command):
    tracklets: Path
    out: Path
    encoder: str | None
    settings: ReidSettings


@dataclass(frozen=True)
class Cancel(Command):
    """The background job that is running."""


@dataclass(frozen=True)
class Recognise(FileJob):
    paths: tuple[Path, ...]
    walks: bool = False  # known to be recordings


@dataclass(frozen=True)
class CheckSource(FileJob):
    origin: SourceSpec


@dataclass(frozen=True)
class CutVideo(FileJob):
    video: Path
    tracks: Path
    out: Path


@dataclass(frozen=True)
class FetchSet(FileJob):
    name: str
    copy: str | None = None


@dataclass(frozen=True)
class ShowScene(FileJob):
    crop: Path


@dataclass(frozen=True)
class ResumeSession(Command):
    session_id: int


@dataclass(frozen=True)
class SetDevice(Command):
    device: Device


@dataclass(frozen=True)
class SetPace(Command):
    per_second: float
    pause_on_prompt: bool


@dataclass(frozen=True)
class ListSessions(Query):
    pass


@dataclass(frozen=True)
class ShowSession(Query):
    session_id: int


@dataclass(frozen=True)
class ListEpisodes(Query):
    session_id: int
    ranking_id: int


@dataclass(frozen=True)
class ShowEpisode(Query):
    session_id: int
    episode_id: int


@dataclass(frozen=True)
class Export(Command):
    path: Path
    table: LogTable | None  # None for a report
    session_id: int
    selection: Selection | None = None


@dataclass(frozen=True)
class SetOperator(Command):
    name: str


@dataclass(frozen=True)
class SetRetention(Command):
    days: int


@dataclass(frozen=True)
class EraseTracklet(Command):
    """With all that are confirmed to match it."""

    name: str


@dataclass(frozen=True)
class PlanErasure(Command):
    """Asks what an erasure would take."""

    erasure: "Erase | EraseTracklet"


@dataclass(frozen=True)
class KeepUp(Command):
    """The worker gives it to itself when the workspace's upkeep is due."""


@dataclass(frozen=True)
class Play(SessionCommand):
    playing: bool


@dataclass(frozen=True)
class StepOnce(SessionCommand):
    pass


@dataclass(frozen=True)
class SetBudget(SessionCommand):
    budget: float


@dataclass(frozen=True)
class Select(SessionCommand):
    """Put a sample on the card, or with None go back to the prompts."""

    sample_id: int | None


class Answering(SessionCommand):
    """Carried out even while the window closes."""


@dataclass(frozen=True)
class GiveAnswer(Answering):
    sample_id: int
    answer: Answer
    named: str | None = None  # with a No, who it was instead


@dataclass(frozen=True)
class SetStrictness(SessionCommand):
    strictness: float


@dataclass(frozen=True)
class SetCopies(SessionCommand):
    copies: Copies


@dataclass(frozen=True)
class ShowTradeOff(SessionCommand):
    pass


@dataclass(frozen=True)
class Undo(SessionCommand):
    pass


@dataclass(frozen=True)
class ListSamples(SessionCommand):
    only: SampleFilter
    before: int | None = None  # for the next page down


@dataclass(frozen=True)
class InspectTree(SessionCommand):
    sample_id: int
    tree: int


@dataclass(frozen=True)
class ListPeople(SessionCommand):
    pass


@dataclass(frozen=True)
class EnrolFile(SessionCommand):
    path: Path


@dataclass(frozen=True)
class EnrolTyped(SessionCommand):
    name: str
    entries: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class ClaimTyped(SessionCommand):
    name: str
    entry: tuple[float, ...]


@dataclass(frozen=True)
class EnrolFromClaims(SessionCommand):
    person: int


@dataclass(frozen=True)
class Rename(SessionCommand):
    person: int
    name: str


@dataclass(frozen=True)
class Erase(SessionCommand):
    person: int


@dataclass(frozen=True)
class ShowMatch(SessionCommand):
    """Put a query on the card, or with None the next prompt. None for `rank` picks a candidate."""

    query: int | None
    rank: int | None = None


@dataclass(frozen=True)
class Review(Answering):
    episode_id: int
    answer: Answer


@dataclass(frozen=True)
class MoreFrames(SessionCommand):
    episode_id: int


@dataclass(frozen=True)
class SetEffort(SessionCommand):
    effort: float


@dataclass(frozen=True)
class MatchAgain(SessionCommand):
    """Every query that has no confirmed match."""
