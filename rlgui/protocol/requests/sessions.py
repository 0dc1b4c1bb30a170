"""Starting, watching, adjusting, comparing, exporting and deleting sessions of either kind."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Len

from rlgui.arrays import Floats
from rlgui.protocol.access import OPERATORS
from rlgui.protocol.controls import Controls
from rlgui.protocol.exports import LogTable, Selection
from rlgui.protocol.message import MOST_ID, Done, Id, Name, Passphrase, Request
from rlgui.protocol.records import Trends
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.people import Errors
from rlgui.protocol.sessions import SessionSummary
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings

MOST_COMPARED = 8
PERSON_COLUMNS = "False accepts", "False rejects", "EER"


@dataclass(frozen=True)
class PersonErrors:
    name: str
    errors: Errors
    equal_error_rate: float | None  # needs both genuine and false claims

    @property
    def cells(self) -> tuple[str, str, str]:
        accepts, impostors, rejects, genuine = self.errors
        rate = "–" if self.equal_error_rate is None else f"{self.equal_error_rate:.1%}"
        return f"{accepts:,} of {impostors:,}", f"{rejects:,} of {genuine:,}", rate


@dataclass(frozen=True)
class Evaluation:
    """This is a session by its truth. Each claim counts as decided before any answer."""

    session: int
    label: str
    figures: dict[str, str]
    false_accepts: Floats  # at each threshold, from the strictest; empty without both kinds
    false_rejects: Floats
    people: tuple[PersonErrors, ...]

    @property
    def name(self) -> str:
        return f"Session {self.session}"


@dataclass(frozen=True)
class Comparison:
    evaluations: tuple[Evaluation, ...]
    differences: dict[str, tuple[str, ...]]  # each setting that differs, session by session

    @property
    def rows(self) -> list[list[str]]:
        figures = self.evaluations[0].figures
        rows = [[name, *(each.figures[name] for each in self.evaluations)] for name in figures]
        return rows + [[f"Setting: {name}", *values] for name, values in self.differences.items()]


class StartSession(Request[None]):
    """Start a verification session, or go on with one, and have the console watch it."""

    names_files = True
    origin: SourceSpec
    settings: Settings
    fresh: bool = False  # even where a followed session could go on
    controls: Controls = field(default_factory=Controls)  # also for a session that goes on
    simulated_error: float | None = None  # of an operator who answers from the stream's truth


class StartCameras(Request[None]):
    """Starts a camera session. The console's session stays open until the new one is ready."""

    names_files = slow = cancellable = True
    source: Cameras | Benchmark | Footage
    settings: ReidSettings
    fresh: bool = False
    controls: Controls = field(default_factory=Controls)


class WatchSession(Request[None]):
    """Have the console told what changes in this session, or else in the latest."""

    roles = OPERATORS
    session: Id | None = None


class Play(Request[None]):
    session: Id
    playing: bool


class AdjustSession(Request[None]):
    """Change any of a session's controls. Those that are left out stay as they are."""

    route = "PATCH /sessions/{session}"
    session: Id
    controls: Controls


class ListSessions(Request[list[SessionSummary]]):
    roles = OPERATORS


class ShowTrends(Request[Trends]):
    """Returns the course of a verification session, or of its `last` samples."""

    roles, slow = OPERATORS, True
    session: Id
    last: Id = MOST_ID


class FetchExport(Request[bytes]):
    """Returns one table of a session's log as a file, or its report."""

    route, slow, cancellable = "POST /sessions/{session}/export", True, True
    session: Id
    format: Literal["csv", "xlsx", "jsonl", "html"] = "csv"
    table: LogTable | None = None
    selection: Selection | None = None


class CompareSessions(Request[Comparison]):
    roles, slow = OPERATORS, True
    sessions: Annotated[tuple[Id, ...], Len(1, MOST_COMPARED)]


class RenameSession(Request[None]):
    session: Id
    title: Name


class RelinkSession(Request[Done]):
    """To where its stream has moved."""

    names_files = slow = True
    session: Id
    path: Path


class DeleteSession(Request[None]):
    """Deletes a session.

    Its people stay enrolled. `with_people` they go, if no other session shares them.
    """

    slow = True
    session: Id
    with_people: bool = False


class BackUp(Request[Done]):
    names_files = slow = True
    path: Path
    passphrase: Passphrase = None


class Restore(Request[Done]):
    names_files = slow = True
    backup: Path
    folder: Path  # a new or empty one
    passphrase: Passphrase = None
