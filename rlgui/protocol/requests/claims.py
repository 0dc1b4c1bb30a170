"""The requests that have a reply: what doors, programs and admins call, and how a console joins.

Their docstrings are the routes' descriptions in the OpenAPI schema.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Interval, Len

from rlgui.protocol.access import DOORS, EVERYONE, OPERATORS, TokenRole
from rlgui.protocol.controls import Controls, Deadline, EpisodeRule, Hold
from rlgui.protocol.events import EventBatch
from rlgui.protocol.exports import LogTable, Selection
from rlgui.protocol.message import Id, Name, Note, Request, Seconds, Share, Values
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import Answer, Decision
from rlgui.protocol.verify.flags import Flag
from rlgui.protocol.verify.settings import Copies

MOST_CONTEXT = 50  # names in one session
MOST_PHOTO_BYTES, MOST_PHOTO_PIXELS = 750_000, 4_000_000
KEPT_PHOTO_SIDE = 480  # pixels
Context = Annotated[dict[Name, Annotated[str, Len(0, 1000)]], Len(0, MOST_CONTEXT)]
Photo = Annotated[str, Len(0, MOST_PHOTO_BYTES * 4 // 3)]  # a JPEG or PNG file in base 64
_Number = Annotated[float, Interval(ge=-1e15, le=1e15)]


@dataclass(frozen=True)
class KeyPress:
    """The key as a browser names it, and when it went down and came up, in milliseconds."""

    key: Annotated[str, Len(1, 30)]
    down: _Number
    up: _Number | None = None


Keys = Annotated[list[KeyPress], Len(1, 5000)]
# Each reading is the time in seconds, then x, y and z in g or m/s².
Readings = Annotated[list[Annotated[list[_Number], Len(4, 4)]], Len(2, 20_000)]


@dataclass(frozen=True)
class SessionInfo:
    id: int
    name: str
    features: tuple[str, ...]  # in the order in which it takes their values
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClaimOutcome:
    """All that a door is told. `decision` is the model's, and `final` takes the answer in."""

    id: int
    key: str | None
    claimed: str
    decision: Decision
    asked: bool
    answer: Answer | None
    final: Decision


@dataclass(frozen=True)
class ScoredClaim(ClaimOutcome):
    """For operators and admins. A door could climb the score."""

    score: float | None
    threshold: float | None
    flag: Flag | None
    note: str | None
    context: dict[str, str]
    operator: str | None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class EnrolledNames:
    names: tuple[str, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ErasureReport:
    lines: tuple[str, ...]  # what it takes; none if it only finished an earlier erasure
    sessions: int = 0
    tracklets: int = 0
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Retention:
    days: int
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Joined:
    console: str
    name: str
    role: TokenRole
    retention_days: int
    port: int  # on which a console has had the engine serve, or 0


@dataclass(frozen=True)
class OpenSession(Request[SessionInfo]):
    """Start a session for claims, or go on with the one that has this name.

    A new one has nobody enrolled, unless it shares the people of the session `people_of`, or with
    `enrolled` those of whichever has these features. In place of `features`, give the `phrase`
    that people type, or `raw`: "text" for any typing, and "gait" for accelerometer readings.
    """

    route = "POST /sessions"
    name: Annotated[str, Len(0, 200)]
    features: Annotated[list[Name], Len(0, 2000)] = field(default_factory=list)
    budget: Share | None = None
    copies: Copies | None = None
    deadline: Deadline | None = None
    profile: Profile = Profile.DEFAULT
    seed: Annotated[int, Interval(ge=0, lt=2**64)] = 0
    hold: Hold | None = None
    enrolled: bool = False
    people_of: Id | None = None
    episodes: EpisodeRule | None = None
    phrase: Name | None = None
    raw: Literal["text", "gait"] | None = None


@dataclass(frozen=True)
class FindSessions(Request[list[SessionInfo]]):
    """The sessions that take claims, oldest first."""

    route, roles = "GET /sessions", EVERYONE


@dataclass(frozen=True)
class AdjustSession(Request[None]):
    """Change a session's budget, strictness, copies, deadline, hold or rule for episodes."""

    route = "PATCH /sessions/{session}"
    session: Id
    controls: Controls


@dataclass(frozen=True)
class Enrol(Request[EnrolledNames]):
    """Enrol people, each on at least five rows of values. The reply lists everyone.

    With `again`, someone who is enrolled already starts over from these rows. `keys` and `motion`
    hold raw entries or recordings of each person, from which the rows are made.
    """

    route = "POST /sessions/{session}/people"
    session: Id
    people: dict[Name, list[Values]] = field(default_factory=dict)
    again: bool = False
    keys: dict[Name, list[Keys]] = field(default_factory=dict)
    motion: dict[Name, list[Readings]] = field(default_factory=dict)


@dataclass(frozen=True)
class DescribePerson(Request[None]):
    """Change what operators see of a person, or suspend them. An empty `photo` removes it."""

    route = "PATCH /sessions/{session}/people"
    session: Id
    name: Name
    contact: Note | None = None
    notes: Note | None = None
    photo: Photo | None = None
    suspended: bool | None = None


@dataclass(frozen=True)
class GetPeople(Request[EnrolledNames]):
    """Those who are enrolled."""

    route, roles = "GET /sessions/{session}/people", OPERATORS
    session: Id


@dataclass(frozen=True)
class SendClaim(Request[ScoredClaim | ClaimOutcome]):
    """Check a claim. The same `key` from the same token gives the first claim, and logs nothing.

    Give its `values`, or its raw `keys` or `motion`, of which only the features are kept. A claim
    that names an `episode` may be `unsure`: send another sample with the same name.
    """

    route, roles = "POST /sessions/{session}/claims", DOORS
    session: Id
    claimed: Name
    values: Values | None = None
    key: Name | None = None
    context: Context = field(default_factory=dict)
    time: Name | None = None  # in ISO 8601
    photo: Photo | None = None
    episode: Name | None = None
    keys: Keys | None = None
    motion: Readings | None = None


@dataclass(frozen=True)
class GetClaim(Request[ScoredClaim | ClaimOutcome]):
    """A claim's outcome, as soon as its prompt is closed, or after `wait` seconds."""

    route, roles, waits = "GET /sessions/{session}/claims/{claim}", EVERYONE, True
    session: Id
    claim: Id
    wait: Seconds = 0


@dataclass(frozen=True)
class PutAnswer(Request[ScoredClaim]):
    """Answer a claim. Another operator's answer stands, unless `replace` is set."""

    route, roles = "PUT /sessions/{session}/claims/{claim}/answer", OPERATORS
    session: Id
    claim: Id
    answer: Literal["yes", "no", "skip"]
    replace: bool = False
    operator: Name | None = None  # only the workspace's owner may answer under another name


@dataclass(frozen=True)
class UndoAnswer(Request[ScoredClaim | None]):
    """Take back your own latest answer, if you have one."""

    route, roles = "POST /sessions/{session}/undo", OPERATORS
    session: Id


@dataclass(frozen=True)
class GetPrompts(Request[list[ScoredClaim]]):
    """The claims that wait for an answer, oldest first. None is lent to you by this."""

    route, roles = "GET /sessions/{session}/prompts", OPERATORS
    session: Id


@dataclass(frozen=True)
class NextPrompt(Request[ScoredClaim | None]):
    """Borrow the oldest prompt that nobody else has. Those with an open alert go first."""

    route, roles = "POST /sessions/{session}/prompts/next", OPERATORS
    session: Id


@dataclass(frozen=True)
class FetchExport(Request[bytes]):
    """One table of a session's log as a file, or its report."""

    route = "POST /sessions/{session}/export"
    session: Id
    format: Literal["csv", "xlsx", "jsonl", "html"] = "csv"
    table: LogTable | None = None
    selection: Selection | None = None


@dataclass(frozen=True)
class Erase(Request[ErasureReport]):
    """List what an erasure would take, or with `confirmed` carry it out.

    Give a `name`, a `person` by their number in the workspace, a `tracklet`, or an `identity`.
    """

    route = "POST /erasures"
    name: Annotated[str, Len(0, 4096)] | None = None
    session: Id | None = None  # in which alone to look for the name
    person: Id | None = None
    tracklet: Annotated[str, Len(0, 4096)] | None = None
    confirmed: bool = False
    identity: Id | None = None


@dataclass(frozen=True)
class SetRetention(Request[Retention]):
    """Keep data for this many days, or with 0 until it is erased. Without `days`, only tell."""

    route = "PUT /retention"
    days: Annotated[int, Interval(ge=0, le=36_500)] | None = None


@dataclass(frozen=True)
class Join(Request[Joined]):
    """Become a console. With `rows`, it gets rows of results in place of cards."""

    route, roles = "POST /consoles", OPERATORS
    rows: bool = False


@dataclass(frozen=True)
class ReadEvents(Request[EventBatch]):
    """The console's events after the first `after`, as soon as there are any."""

    route, roles, waits = "GET /consoles/{console}/events", OPERATORS, True
    console: Name
    after: Id = 0
    wait: Seconds = 0


@dataclass(frozen=True)
class Leave(Request[None]):
    """The console's prompt goes back to the queue."""

    route, roles = "DELETE /consoles/{console}", OPERATORS
    console: Name
