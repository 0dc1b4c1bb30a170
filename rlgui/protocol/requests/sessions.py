"""Renaming, relinking, deleting and comparing sessions, and backing them all up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from annotated_types import Len

from rlgui.arrays import Floats
from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import ConsoleCall, Id, Name
from rlgui.protocol.requests.people import Done, Errors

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
    """A session by its truth. Each claim counts as decided before any answer."""

    session: int
    label: str
    figures: dict[str, str]
    false_accepts: Floats  # at each threshold, from the strictest; empty without both kinds
    false_rejects: Floats
    people: tuple[PersonErrors, ...]


@dataclass(frozen=True)
class Comparison:
    evaluations: tuple[Evaluation, ...]
    differences: dict[str, tuple[str, ...]]  # each setting that differs, session by session

    @property
    def rows(self) -> list[list[str]]:
        figures = self.evaluations[0].figures
        rows = [[name, *(each.figures[name] for each in self.evaluations)] for name in figures]
        return rows + [[f"Setting: {name}", *values] for name, values in self.differences.items()]


@dataclass(frozen=True)
class CompareSessions(ConsoleCall[Comparison]):
    roles, slow = OPERATORS, True
    sessions: Annotated[tuple[Id, ...], Len(1, MOST_COMPARED)]


@dataclass(frozen=True)
class RenameSession(ConsoleCall[None]):
    session: Id
    title: Name


@dataclass(frozen=True)
class RelinkSession(ConsoleCall[Done]):
    """To where its stream has moved."""

    names_files = slow = True
    session: Id
    path: Path


@dataclass(frozen=True)
class DeleteSession(ConsoleCall[None]):
    """Its people stay enrolled. `with_people` they go, if no other session shares them."""

    slow = True
    session: Id
    with_people: bool = False


@dataclass(frozen=True)
class BackUp(ConsoleCall[Done]):
    names_files = slow = True
    path: Path


@dataclass(frozen=True)
class Restore(ConsoleCall[Done]):
    names_files = slow = True
    backup: Path
    folder: Path  # a new or empty one
