"""What a console can ask of the engine. A command with no window is a console too."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from annotated_types import Interval, Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.controls import Controls
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import LogTable, Selection
from rlgui.protocol.message import ConsoleRequest, Id, Name, Values
from rlgui.protocol.records import Answer, Narrowing
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings

FASTEST = 1e6  # samples a second


class Query(ConsoleRequest):
    """Only reads the log."""

    roles = OPERATORS


class FileJob(ConsoleRequest):
    """Works on the user's files, in the background."""

    names_files = True


class SessionRequest(ConsoleRequest):
    """Meant for the console's open session, and dropped if there is none."""


class ReviewRequest(SessionRequest):
    """Those of them that an operator may make."""

    roles = OPERATORS


@dataclass(frozen=True)
class StartSession(ConsoleRequest):
    names_files = True
    origin: SourceSpec
    settings: Settings
    fresh: bool = False  # even where a followed session could go on
    controls: Controls = field(default_factory=Controls)  # also for a session that goes on
    simulated_error: float | None = None  # of an operator who answers from the stream's truth


@dataclass(frozen=True)
class StartCameras(ConsoleRequest):
    names_files = True
    source: Cameras | Benchmark | Footage
    settings: ReidSettings
    fresh: bool = False
    controls: Controls = field(default_factory=Controls)


@dataclass(frozen=True)
class WatchSession(ConsoleRequest):
    roles = OPERATORS
    session_id: Id | None = None  # None for the latest, if there is one


@dataclass(frozen=True)
class SetDevice(ConsoleRequest):
    device: Device


@dataclass(frozen=True)
class SetPace(ConsoleRequest):
    per_second: Annotated[float, Interval(ge=0.01, le=FASTEST)]
    pause_on_prompt: bool


@dataclass(frozen=True)
class SetOperator(ConsoleRequest):
    """A console that has a token answers under the token's name."""

    names_files = True
    name: Name


@dataclass(frozen=True)
class Serve(ConsoleRequest):
    """Lets doors and consoles with a token in, on the loopback address. 0 stops that."""

    names_files = True
    port: Annotated[int, Interval(ge=0, le=65_535)]


@dataclass(frozen=True)
class Export(ConsoleRequest):
    names_files = True
    path: Path
    table: LogTable | None  # None for a report
    session_id: Id
    selection: Selection | None = None


@dataclass(frozen=True)
class Cancel(ConsoleRequest):
    """The console's latest background job."""

    roles = OPERATORS


@dataclass(frozen=True)
class Finish(ConsoleRequest):
    """Ends a command's run, once it has been given all its rows."""

    names_files = True


@dataclass(frozen=True)
class TrainModel(FileJob):
    tracklets: Path
    out: Path
    encoder: str | None
    settings: ReidSettings


@dataclass(frozen=True)
class Recognise(FileJob):
    paths: tuple[Path, ...]
    walks: bool = False  # known to be recordings


@dataclass(frozen=True)
class CheckSource(FileJob):
    origin: SourceSpec


@dataclass(frozen=True)
class FetchSet(FileJob):
    name: str
    copy_from: str | None = None


@dataclass(frozen=True)
class ListSessions(Query):
    pass


@dataclass(frozen=True)
class ShowSession(Query):
    session_id: Id


@dataclass(frozen=True)
class ListEpisodes(Query):
    session_id: Id
    ranking_id: Id


@dataclass(frozen=True)
class ShowEpisode(Query):
    session_id: Id
    episode_id: Id


@dataclass(frozen=True)
class ShowScene(Query):
    """The full frame that one of a tracklet's frames was cut from."""

    session_id: Id
    tracklet: Id
    frame: Id


@dataclass(frozen=True)
class Play(SessionRequest):
    playing: bool


@dataclass(frozen=True)
class Adjust(SessionRequest):
    controls: Controls


@dataclass(frozen=True)
class Select(ReviewRequest):
    """Put a sample or a query on the card, or with None the next prompt."""

    item: Id | None
    rank: Id | None = None  # of a query's candidate


@dataclass(frozen=True)
class GiveAnswer(ReviewRequest):
    """On the card's sample, or its episode. It is carried out even while the engine stops."""

    item: Id
    answer: Answer
    named: Annotated[str, Len(0, 200)] | None = None  # with a No, who it was instead
    replace: bool = False  # another operator's answer


@dataclass(frozen=True)
class Undo(ReviewRequest):
    """The operator's own latest answer."""


@dataclass(frozen=True)
class ListPeople(ReviewRequest):
    pass


@dataclass(frozen=True)
class ListSamples(ReviewRequest):
    only: Narrowing
    before: Id | None = None  # for the next page down


@dataclass(frozen=True)
class InspectTree(ReviewRequest):
    sample_id: Id
    tree: Id


@dataclass(frozen=True)
class ShowTradeOff(ReviewRequest):
    pass


@dataclass(frozen=True)
class MoreFrames(ReviewRequest):
    episode_id: Id


@dataclass(frozen=True)
class StepOnce(SessionRequest):
    pass


@dataclass(frozen=True)
class EnrolFile(SessionRequest):
    names_files = True
    path: Path


@dataclass(frozen=True)
class EnrolTyped(SessionRequest):
    name: Name
    entries: list[Values]
    again: bool = False


@dataclass(frozen=True)
class ClaimTyped(SessionRequest):
    name: Name
    entry: Values
    episode: Name | None = None


@dataclass(frozen=True)
class MatchAgain(SessionRequest):
    """Every query that has no confirmed match."""
