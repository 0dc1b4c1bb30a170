"""What doors, programs and operators ask about claims: enrolling, checking and answering."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Interval, Len

from rlgui.arrays import Floats
from rlgui.protocol.access import DOORS, EVERYONE, OPERATORS
from rlgui.protocol.controls import Deadline, EnrolAfter, EpisodeRule, Lockout
from rlgui.protocol.inspection import Inspection, ScoreHistory, TreeView
from rlgui.protocol.message import Done, Id, Name, Photo, Request, Seconds, Share, Values
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import Answer, Decision, Narrowing, OperatorRecord, SampleRecord
from rlgui.protocol.verify.flags import Flag, Standing
from rlgui.protocol.verify.settings import Copies

MOST_CONTEXT = 50  # names that one token brings to a session
PAGE_SIZE = 200
Context = Annotated[dict[Name, Annotated[str, Len(0, 1000)]], Len(0, MOST_CONTEXT)]
_Number = Annotated[float, Interval(ge=-1e15, le=1e15)]


@dataclass(frozen=True)
class KeyPress:
    """This is the key as a browser names it, and when it went down and came up, in milliseconds."""

    key: Annotated[str, Len(1, 30)]
    down: _Number
    up: _Number | None = None


Keys = Annotated[list[KeyPress], Len(0, 5000)]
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
    reason: str | None = field(default=None, kw_only=True)  # why it was not scored


@dataclass(frozen=True)
class ScoredClaim(ClaimOutcome):
    """This is a claim as operators and admins see it. A door could climb the score."""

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


class OpenSession(Request[SessionInfo]):
    """Start a session for claims, or go on with the one that has this name.

    A new one has nobody enrolled, unless it shares the people of the session `people_of`, or with
    `enrolled` those of whichever has these features. In place of `features`, give the `phrase`
    that people type, or `raw`: "password" where each has their own, "text" for any typing, "gait"
    for accelerometer readings, or the name of another kind of sample that is installed.
    """

    route = "POST /sessions"
    name: Annotated[str, Len(0, 200)]
    features: Annotated[list[Name], Len(0, 2000)] = field(default_factory=list)
    budget: Share | None = None
    copies: Copies | None = None
    deadline: Deadline | None = None
    profile: Profile = Profile.DEFAULT
    seed: Annotated[int, Interval(ge=0, lt=2**64)] = 0
    hold: Lockout | None = None
    enrolled: bool = False
    people_of: Id | None = None
    episodes: EpisodeRule | None = None
    phrase: Name | None = None
    raw: Name | None = None
    enrol_after: EnrolAfter | None = None
    shadow: bool | None = None
    tells_enrolled: bool | None = None


class FindSessions(Request[list[SessionInfo]]):
    """Returns the sessions that take claims, oldest first."""

    route, roles = "GET /sessions", EVERYONE


class Enrol(Request[EnrolledNames]):
    """Enrol people, each on at least five rows of values. The reply lists everyone.

    With `again`, someone who is enrolled already starts over from these rows. `keys`, `motion`
    and `raw` hold raw entries or recordings of each person, from which the rows are made.
    """

    route = "POST /sessions/{session}/people"
    session: Id
    people: dict[Name, list[Values]] = field(default_factory=dict)
    again: bool = False
    keys: dict[Name, list[Keys]] = field(default_factory=dict)
    motion: dict[Name, list[Readings]] = field(default_factory=dict)
    raw: dict[Name, list[Any]] = field(default_factory=dict)


class GetPeople(Request[EnrolledNames]):
    """Those who are enrolled."""

    route, roles = "GET /sessions/{session}/people", OPERATORS
    session: Id


class SendClaim(Request[ScoredClaim | ClaimOutcome]):
    """Check a claim. The same `key` from the same token gives the first claim, and logs nothing.

    Give its `values`, or its raw `keys` or `motion`, or as `raw` a recording of another kind. Only
    the features are kept. A claim that names an `episode` may be `unsure`: send another sample with
    the same name. With `consent`, a login's claim counts towards enrolling the person, and with a
    new `credential` towards enrolling them anew.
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
    raw: Any = None
    consent: bool = False
    credential: Name | None = None  # any text that changes when the password does


class GetClaim(Request[ScoredClaim | ClaimOutcome]):
    """Returns a claim's outcome, as soon as its prompt is closed, or after `wait` seconds."""

    route, roles, waits = "GET /sessions/{session}/claims/{claim}", EVERYONE, True
    session: Id
    claim: Id
    wait: Seconds = 0


class PutAnswer(Request[ScoredClaim]):
    """Answer a claim. Another operator's answer stands, unless `replace` is set."""

    route, roles = "PUT /sessions/{session}/claims/{claim}/answer", OPERATORS
    vital = True
    session: Id
    claim: Id
    answer: Literal["yes", "no", "skip"]
    replace: bool = False
    operator: Name | None = None  # only the workspace's owner may answer under another name
    named: Name | None = None  # with a No where samples make no claim, who it was instead


class UndoAnswer(Request[ScoredClaim | None]):
    """Take back your own latest answer, if you have one."""

    route, roles, vital = "POST /sessions/{session}/undo", OPERATORS, True
    session: Id


class GetPrompts(Request[list[ScoredClaim]]):
    """Returns the claims that wait for an answer, oldest first. None is lent to you by this."""

    route, roles = "GET /sessions/{session}/prompts", OPERATORS
    session: Id


class NextPrompt(Request[ScoredClaim | None]):
    """Borrow the oldest prompt that nobody else has. Those with an open alert go first."""

    route, roles = "POST /sessions/{session}/prompts/next", OPERATORS
    session: Id


class ShowClaim(Request[Inspection | None]):
    """Returns the card for a claim, or without one for the next prompt.

    An open prompt is lent to you.
    """

    roles = OPERATORS
    session: Id
    claim: Id | None = None


class InspectClaim(Request[Inspection]):
    """As the card shows a claim, but nothing is lent."""

    roles, slow = OPERATORS, True
    session: Id
    claim: Id


@dataclass(frozen=True)
class SamplePage:
    samples: tuple[SampleRecord, ...]  # newest first
    up_to: int  # the newest sample that was looked at


class ListSamples(Request[SamplePage]):
    """Returns the newest page of the samples between two ids."""

    roles, slow = OPERATORS, True
    session: Id
    only: Narrowing
    after: Id = 0
    before: Id | None = None


class ShowScores(Request[ScoreHistory | None]):
    """Returns the latest scores of the person whom a claim names."""

    roles, slow = OPERATORS, True
    session: Id
    claim: Id


class InspectTree(Request[TreeView | None]):
    roles = OPERATORS
    session: Id
    claim: Id
    tree: Id


@dataclass(frozen=True)
class TradeOff:
    strictness: float
    copies: Copies
    deadline: Deadline
    hold: Lockout
    choices: Floats  # of strictness
    rates: Floats  # for each choice: a row of false accepts, one of false rejects; NaN is unknown


class ShowTradeOff(Request[TradeOff]):
    roles = OPERATORS
    session: Id


@dataclass(frozen=True)
class Operators:
    records: list[OperatorRecord]
    standings: dict[str, Standing]


class ListOperators(Request[Operators]):
    roles = OPERATORS
    session: Id


class StepOnce(Request[None]):
    """Pause the stream, and check its next sample."""

    session: Id


class EnrolFile(Request[Done]):
    """Enrol those of a table's people who are not enrolled yet."""

    names_files = slow = True
    session: Id
    path: Path
