"""What the window can ask of the worker."""

from dataclasses import dataclass
from pathlib import Path

from rlgui.dqn.settings import Device
from rlgui.sources.origin import Origin
from rlgui.store.choices import LogTable
from rlgui.store.records import Answer, SampleFilter
from rlgui.verify.settings import Settings


class Command:
    pass


class SessionCommand(Command):
    """Meant for the open session, and dropped if there is none."""


@dataclass(frozen=True)
class OpenWorkspace(Command):
    path: Path
    resume: bool  # its latest session


@dataclass(frozen=True)
class StartSession(Command):
    origin: Origin
    settings: Settings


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
class ListSessions(Command):
    pass


@dataclass(frozen=True)
class ShowSession(Command):
    session_id: int


@dataclass(frozen=True)
class Export(Command):
    path: Path
    table: LogTable
    session_id: int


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


@dataclass(frozen=True)
class GiveAnswer(SessionCommand):
    sample_id: int
    answer: Answer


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
class EnrolFromClaims(SessionCommand):
    person: int


@dataclass(frozen=True)
class Rename(SessionCommand):
    person: int
    name: str


@dataclass(frozen=True)
class Erase(SessionCommand):
    person: int
