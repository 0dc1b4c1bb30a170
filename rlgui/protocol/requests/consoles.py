"""How a console joins the engine, hears what changes, and leaves. A command is a console too.

Any request may name its console in the header `Rlgui-Console`. It is then made in the name of that
console's operator, and the console is shown its progress.
"""

from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Interval

from rlgui.protocol.access import OPERATORS, TokenRole
from rlgui.protocol.dqn import Device
from rlgui.protocol.events import EngineEvent, Status
from rlgui.protocol.message import Id, Name, Request, Seconds
from rlgui.protocol.sessions import SessionSummary

FASTEST = 1e6  # samples a second


@dataclass(frozen=True)
class Joined:
    console: str
    name: str
    role: TokenRole
    retention_days: int
    port: int  # on which a console has had the engine serve, or 0


class Join(Request[Joined]):
    """Become a console. A `command` runs its session at full speed, and reads rows of results."""

    route, roles = "POST /consoles", OPERATORS
    command: bool = False


@dataclass(frozen=True)
class EventBatch:
    events: tuple[EngineEvent, ...]
    after: int  # to give with the next read


class ReadEvents(Request[EventBatch]):
    """Returns the console's events after the first `after`, as soon as there are any."""

    route, roles, waits = "GET /consoles/events", OPERATORS, True
    after: Id = 0
    wait: Seconds = 0


class Leave(Request[None]):
    """The console's prompt goes back to the queue."""

    roles = OPERATORS


class Cancel(Request[bool]):
    """Cancel the request whose progress the console is shown, and say whether there was one."""

    roles = OPERATORS


class SetDevice(Request[None]):
    device: Device


class SetPace(Request[None]):
    per_second: Annotated[float, Interval(ge=0.01, le=FASTEST)]
    pause_on_prompt: bool


class SetOperator(Request[None]):
    """A console that has a token answers under the token's name instead."""

    names_files = True
    name: Name


class Serve(Request[None]):
    """Let doors and consoles with a token in, on the loopback address. Port 0 stops that."""

    names_files = True
    port: Annotated[int, Interval(ge=0, le=65_535)]


@dataclass(frozen=True)
class Finished:
    summary: SessionSummary
    status: Status
    unsure: int = 0  # queries; and of those, the ones that were not asked about
    unasked: int = 0
    frames: int = 0
    identities: int = 0  # of a site


@dataclass(frozen=True)
class Output:
    rows: list[list[Any]]  # they are in the log
    more: bool  # are ready to be read
    finished: Finished | None = None


class ReadRows(Request[Output]):
    """Returns a command's next rows. `finish` ends a live run, once it has been given them all."""

    names_files = True
    finish: bool = False
