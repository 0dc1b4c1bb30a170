"""What a verifier reports about a sample and about an answer."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rlgui.arrays import Floats, Ints
from rlgui.protocol.records import Answer, Decision, Given
from rlgui.protocol.verify.cards import EditPlan
from rlgui.protocol.verify.episodes import Course
from rlgui.protocol.verify.flags import Alarm, Flag
from rlgui.verify.reliability import AnswerWeight

# The default profile's scores are squashed log odds; this keeps them from crowding at 0 and 1.
_TEMPERATURE = 2.0


def squashed(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds / _TEMPERATURE))


def score_past(threshold: float, margin: float) -> float:
    return squashed(_TEMPERATURE * math.log(threshold / (1 - threshold)) + margin)


class Assessment(NamedTuple):
    """A verdict on one claim. The score runs from 0 to 1, and higher means impostor."""

    person: int
    values: Floats
    point: Floats  # the sample in the space that the trees split
    leaves: Ints
    tree_outputs: Floats
    score: float
    threshold: float
    uncertainty: float
    neighbour: int | None = None  # whose genuine sample lies nearest
    margin: float = 0.0  # above the threshold, in log odds
    compared: float = 0.0  # the log odds by comparison with others, before any ceiling
    nearest: float = math.inf  # the squared distance to the nearest remembered sample
    alarm: Alarm | None = None  # that this sample is part of
    urgent: bool = False  # to be asked about, because the model may have been misled
    manner: int = 0  # how many confirmed samples of another manner it is like
    flag: Flag | None = None  # known only on arrival

    @property
    def accepted(self) -> bool:
        return self.score < self.threshold

    @property
    def persistent(self) -> bool:
        """Whether it is like the source that keeps failing as this person."""
        return self.alarm == Alarm.ONE_SOURCE


class Feedback(NamedTuple):
    """An answer, with the model's view of its sample."""

    assessment: Assessment
    genuine: bool
    prompted: bool
    belief: AnswerWeight


@dataclass(frozen=True)
class UpdateReport:
    """What one answer did, tree by tree."""

    plan: EditPlan
    edits: Ints  # the actions, with those that the tree's depth forbids replaced
    nodes: Ints  # each tree's terminal node before its edit
    rewards: Floats
    loss: float | None
    score_before: float
    score_after: float
    belief: AnswerWeight


class Answered(NamedTuple):
    person: int
    values: Floats
    genuine: bool
    prompted: bool
    operator: str | None  # None for an answer that is taken as certain
    named: int | None = None  # who it was instead
    accepted: bool | None = None  # by the model, at the time
    flagged: bool = False
    course: Course | None = None  # of the episode that the sample ended

    @classmethod
    def of(
        cls, person: int, values: Floats, given: Given, asked: bool, decision: str, flag: str | None
    ) -> "Answered":
        operator = None if given.second_look else given.operator
        told = given.answer == Answer.YES, asked, operator, given.named
        return cls(person, values, *told, decision == Decision.ACCEPT, flag is not None)
