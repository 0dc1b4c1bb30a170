"""Names where a session's samples come from, so that it can be opened again."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from rlgui.names import tidy_name
from rlgui.protocol.file_options import ColumnRole

KEYSTROKE_DEMO, GAIT_DEMO, LOGIN_DEMO = "keystroke", "gait", "web login"
STANDARD_INPUT = "-"
FILE_KINDS = "files", "feed", "table"
WHICHEVER_FITS = 0  # in place of a session's number


class Walk(NamedTuple):
    path: str
    person: str
    is_claim: bool = False  # or else it enrols them


@dataclass(frozen=True)
class SourceSpec:
    """`location` is the stream's path, the demo's or the program's name, or the phrase."""

    kind: Literal["files", "feed", "table", "walks", "demo", "typing", "program"]
    location: str
    enrolment: str | None = None
    roles: dict[str, str] = field(default_factory=dict)  # those that the user chose
    follow: bool = False  # whether a feed waits for more
    walks: tuple[Walk, ...] = ()
    rate: float | None = None  # of walks that have no times
    features: tuple[str, ...] = ()  # of a program's samples
    identify: bool = False  # the samples make no claim
    people_of: int | None = None  # the session whose people it shares, in place of an enrolment

    @classmethod
    def of(
        cls,
        first: Path | None,
        stream: Path | None = None,
        roles: dict[str, str] | None = None,
        follow: bool = False,
        identify: bool = False,
        people_of: int | None = None,
    ) -> "SourceSpec":
        """With no `first`, the stream is for people who are enrolled already."""
        people_of = None if first else people_of or WHICHEVER_FITS
        made = partial(cls, roles=roles or {}, identify=identify, people_of=people_of)
        if stream is None:
            assert first
            return made("table", str(first.absolute()))
        piped = str(stream) == STANDARD_INPUT
        location = STANDARD_INPUT if piped else str(stream.absolute())
        enrolment = str(first.absolute()) if first else None
        if piped or follow or stream.is_dir():
            return made("feed", location, enrolment, follow=follow)
        return made("files", location, enrolment)

    def tidied(self) -> "SourceSpec":
        """Returns it in a form that can be compared.

        A program's name is a name, where a path has to be exact.
        """
        if self.kind == "program":
            return replace(self, location=tidy_name(self.location), people_of=None)
        return self

    @property
    def handed_in(self) -> bool:
        """Says whether its samples come as requests, and not from a stream."""
        return self.kind in ("typing", "program")

    @property
    def title(self) -> str:
        name = "Standard input" if self.location == STANDARD_INPUT else Path(self.location).name
        return {
            "feed": f"{name} (live)" if self.follow else name,
            "table": f"{name} (replay)",
            "walks": self.location,
            "demo": f"{self.location.capitalize()} demo",
            "typing": "Live typing",
            "program": self.location,
        }.get(self.kind, name)


class Column(NamedTuple):
    name: str
    role: ColumnRole
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """What a session would make of an origin. With an `error` it could not start."""

    origin: SourceSpec
    columns: tuple[Column, ...]
    error: str | None
    summary: str = ""
    warnings: tuple[str, ...] = ()
