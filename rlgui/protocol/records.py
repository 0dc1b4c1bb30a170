"""What the log holds, as plain immutable values. Importing this does not load SQLAlchemy."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, NamedTuple

from annotated_types import Len

from rlgui.arrays import Floats, Ints
from rlgui.protocol.access import OWNER, Caller
from rlgui.protocol.verify.context import place_names
from rlgui.protocol.verify.flags import Flag


class Decision(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    NOT_ENROLLED = "not_enrolled"
    INVALID = "invalid"
    UNSURE = "unsure"  # its episode needs another sample
    UNUSED = "unused"  # its episode had ended
    ENROLLING = "enrolling"  # it counts towards the person's enrolment
    UNUSABLE = "unusable"  # its keys have no rhythm that could be checked, as after a paste


UNSCORED = Decision.INVALID, Decision.NOT_ENROLLED, Decision.ENROLLING, Decision.UNUSABLE


class Answer(StrEnum):
    YES = "yes"  # it is the claimed person, or the two tracklets are one
    NO = "no"
    NONE = "none"  # of the candidates shown
    SKIP = "skip"


class EventKind(StrEnum):
    ENROL = "enrol"
    SAMPLE = "sample"
    ANSWER = "answer"
    UNDO = "undo"
    ERASE = "erase"
    EXPIRE = "expire"
    RANKING = "ranking"
    MORE_FRAMES = "more_frames"
    PROMPT = "prompt"
    ALERT = "alert"
    UPGRADE = "upgrade"
    HOLD = "hold"
    RELEASE = "release"
    DELETE = "delete"
    MERGE = "merge"
    FOOTAGE = "footage"
    REGROUP = "regroup"
    CONTROLS = "controls"
    REPLY = "reply"
    CAMERA = "camera"  # an alert about live cameras


# These change what was logged before them.
REWRITES = EventKind.ERASE, EventKind.EXPIRE, EventKind.DELETE, EventKind.MERGE


class SampleFilter(StrEnum):
    ALL = "All samples"
    WAITING = "Waiting"
    ACCEPTED = "Accepted"
    REJECTED = "Rejected"
    CORRECTED = "Corrected"
    SUSPICIOUS = "For a second look"
    FLAGGED = "Flagged"
    PROBLEMS = "Not scored"


@dataclass(frozen=True)
class Narrowing:
    """Which samples to list. Empty text leaves none out."""

    state: SampleFilter = SampleFilter.ALL
    person: Annotated[str, Len(0, 200)] = ""
    place: Annotated[str, Len(0, 1000)] = ""
    words: Annotated[str, Len(0, 200)] = ""  # each is in the name, the sender or the context


ERASED_NAME = "(erased)"
OPERATOR, SIMULATED_OPERATOR, DEADLINE_OPERATOR = "operator", "simulated", "(deadline)"
SUSPENSION_OPERATOR = "(suspension)"
NAMELESS_OPERATORS = OPERATOR, SIMULATED_OPERATOR, DEADLINE_OPERATOR, SUSPENSION_OPERATOR


def operator_of(caller: Caller) -> str:
    return OPERATOR if caller.owner else caller.name


def final_decision(decision: Decision, answer: Answer | None) -> Decision:
    if answer in (None, Answer.SKIP):
        return decision
    return Decision.ACCEPT if answer == Answer.YES else Decision.REJECT


class Given(NamedTuple):
    """This is an answer about a sample."""

    answer: Answer
    operator: str
    named: int | None = None  # with a No, who it was instead
    second_look: bool = False
    refuses: bool = False  # a skip that rejects: at a deadline with that rule, or on a suspension


class SampleRecord(NamedTuple):
    id: int
    position: int
    row: int
    at: str
    claimed_id: int | None
    claimed: str
    truth: str | None
    decision: Decision
    score: float | None
    threshold: float | None
    asked: bool
    problem: str | None
    context: dict[str, str]
    answerable: bool  # scored, and not erased since
    answer_id: int | None  # of the answer that stands
    answer: Answer | None
    named: str | None  # who the answer said it was instead
    suspicious: bool | None
    flag: Flag | None
    operator: str | None  # who answered
    refused: bool | None  # at its deadline
    source: str | None  # the token that sent it, and its own key for it
    key: str | None
    session_id: int
    right_by_truth: bool | None
    shadow: bool | None = None  # its sender was told to let it in, whatever the decision

    @property
    def answered(self) -> bool:
        return self.answer in (Answer.YES, Answer.NO)

    @property
    def model_was_right(self) -> bool | None:
        """By the truth where there is one, and otherwise by the answer."""
        if self.right_by_truth is None and self.answered:
            return not self.corrected
        return self.right_by_truth

    @property
    def place(self) -> str:
        sender = self.source if self.source != OWNER.name else None
        places = (self.context[name] for name in place_names(self.context))
        return next(places, None) or sender or ""

    @property
    def note(self) -> str | None:
        return self.flag.note if self.flag else self.problem

    @property
    def waiting(self) -> bool:
        return self.asked and self.answerable and self.answer is None

    @property
    def final(self) -> Decision:
        return Decision.REJECT if self.refused else final_decision(self.decision, self.answer)

    @property
    def corrected(self) -> bool:
        return final_decision(self.decision, self.answer) != self.decision


@dataclass(frozen=True)
class UpdateRecord:
    """What an answer did when it was given; the arrays have a row for each tree."""

    answer: Answer
    score_before: float
    score_after: float
    nodes: Ints
    edits: Ints
    rewards: Floats
    q_values: Floats | None


class Tally(NamedTuple):
    seen: int = 0
    asked: int = 0
    waiting: int = 0
    corrected: int = 0
    unscored: int = 0
    unused: int = 0  # came after their episode had ended


@dataclass(frozen=True)
class PersonRecord:
    id: int
    entry: int | None  # in the workspace's directory
    name: str
    enrolled: int
    claims: int
    rejected: int
    answered: int
    recent_errors: int  # among the latest answers about them
    recent_answers: int


class OperatorRecord(NamedTuple):
    name: str
    answers: int
    corrections: int
    suspicious: int


@dataclass(frozen=True)
class Trends:
    """Rates over stretches of the stream, and the DQN's course over the answers. NaN is no data."""

    positions: Floats
    false_accepts: Floats
    false_rejects: Floats
    asked: Floats
    judged_by_truth: bool
    answers: Floats
    loss: Floats
    reward: Floats
