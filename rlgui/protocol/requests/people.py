"""The workspace's people. Each is known by the number of their entry in its directory."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

from annotated_types import Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.message import Done, Id, Name, Note, Passphrase, Photo, Request
from rlgui.protocol.records import SampleRecord
from rlgui.protocol.verify.flags import Alarm

PEOPLE_SUFFIX = ".people"


@dataclass(frozen=True)
class GallerySummary:
    """The people who are enrolled for one kind of sample, known by the session that began it."""

    id: int
    title: str
    kind: str  # in words
    people: int
    simulated: bool

    @property
    def label(self) -> str:
        simulated = ", simulated" if self.simulated else ""
        return f"{self.kind.capitalize()}, from session {self.id} ({self.title}{simulated})"


@dataclass(frozen=True)
class EnrolmentRecord:
    gallery: GallerySummary
    samples: int  # 0 for a name that was only claimed
    claims: int
    drift: float | None  # known while its models are open


@dataclass(frozen=True)
class PersonRow:
    id: int
    name: str
    contact: str
    suspended: bool
    held: bool
    alerts: tuple[Alarm, ...]  # that are open
    enrolments: tuple[EnrolmentRecord, ...]
    rejected: int
    recent_errors: int  # among the latest answers about them
    recent_answers: int

    @property
    def claims(self) -> int:
        return sum(each.claims for each in self.enrolments)

    @property
    def status(self) -> str:
        return "suspended" if self.suspended else "held" if self.held else "active"


class Errors(NamedTuple):
    """The model's, before any answer. They are judged by the truth, or else by the answers."""

    false_accepts: int = 0
    impostors: int = 0
    false_rejects: int = 0
    genuine: int = 0


@dataclass(frozen=True)
class PersonPage:
    id: int
    notes: str
    photo: str | None  # a JPEG file in base 64
    everywhere: bool
    errors: Errors
    history: tuple[SampleRecord, ...]  # newest first
    actions: tuple[OperatorAction, ...]


class FindPeople(Request[list[PersonRow]]):
    roles = OPERATORS
    session: Id | None = None  # whose people alone to list
    words: Annotated[str, Len(0, 200)] = ""  # each is in a name, the contact or the notes


class ListGalleries(Request[list[GallerySummary]]):
    roles = OPERATORS


class ShowPerson(Request[PersonPage]):
    roles = OPERATORS
    person: Id


class ReportPerson(Request[bytes]):
    """Returns a page of HTML that says all that is held on a person, and who has looked at it."""

    route, slow = "GET /people/{person}/report", True
    person: Id


class EditPerson(Request[int]):
    """None leaves a detail as it is, and an empty photo removes it. No `person` adds one."""

    person: Id | None
    name: Name | None = None
    contact: Note | None = None
    notes: Note | None = None
    photo: Photo | None = None
    everywhere: bool | None = None  # their name means them in every new session


class DescribePerson(Request[None]):
    """Change what operators see of a person, or suspend them. An empty `photo` removes it."""

    route = "PATCH /sessions/{session}/people"
    session: Id
    name: Name
    contact: Note | None = None
    notes: Note | None = None
    photo: Photo | None = None
    suspended: bool | None = None


class Suspend(Request[None]):
    roles = OPERATORS
    person: Id
    text: Note = ""
    alert: Id | None = None  # that it was done for


class Reinstate(Request[None]):
    person: Id


class ClearHold(Request[None]):
    roles = OPERATORS
    person: Id
    text: Note = ""
    alert: Id | None = None


class MergePeople(Request[None]):
    """`other` becomes part of `person`, who keeps their name."""

    slow = True
    person: Id
    other: Id


class EnrolFromClaims(Request[Done]):
    """Enrols a person anew on the claims that got a Yes.

    For someone who is not enrolled, any claim will do.
    """

    person: Id
    gallery: Id


class EnrolFromFile(Request[Done]):
    """Enrols a person on their rows of a table. They start over if they are enrolled."""

    names_files = slow = True
    person: Id
    gallery: Id
    path: Path


class ImportPeople(Request[Done]):
    """Imports a table of names, a folder of photos, or an export of people."""

    names_files = slow = True
    path: Path
    session: Id | None = None  # whose people its names mean, where several have them
    passphrase: Passphrase = None
    column_roles: dict[str, str] = field(default_factory=dict)  # of a table's columns


class ExportPeople(Request[Done]):
    names_files = slow = True
    path: Path
    people: tuple[Id, ...]
    passphrase: Passphrase = None
