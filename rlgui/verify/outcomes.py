"""What a verifier is given, and what it reports about a sample and about an answer."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rlgui.arrays import Floats, Ints
from rlgui.protocol.inspection import EditPlan
from rlgui.protocol.records import Answer, Decision, Given
from rlgui.protocol.verify.episodes import Episode
from rlgui.protocol.verify.flags import Alarm, Flag
from rlgui.verify.reliability import AnswerWeight

# The default profile's scores are squashed log odds; this keeps them from crowding at 0 and 1.
_TEMPERATURE = 3.0


def squashed(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / _TEMPERATURE / 2) / 2


class Claim(NamedTuple):
    """This is a sample as it arrives. Nothing in it tells whose it really is."""

    person: int | None  # None where samples make no claim
    values: Floats
    sample: int = 0  # its id in the log. With 0, the verifier numbers it
    time: float | None = None  # in seconds. None turns off what rests on a name's earlier failures
    missing: float = 0.0  # the share of its values that had to be filled in


class Assessment(NamedTuple):
    """This is a verdict on one claim. The score runs from 0 to 1, and higher means impostor."""

    person: int
    claim: Claim
    point: Floats  # the sample in the space that the trees split
    leaves: Ints
    tree_outputs: Floats
    score: float
    threshold: float
    uncertainty: float  # by which the gate ranks it
    worth_asking: bool = True
    evidence: float = 0.0  # the matcher's log odds of an impostor
    margin: float = 0.0  # the same after the policy's defences, and before strictness
    doubt: float = 0.0  # the margin, with less faith in unconfirmed references
    unknown: bool = False  # whether it is unlike every other enrolled person, too
    alarm: Alarm | None = None  # that this sample is part of
    flag: Flag | None = None  # known only on arrival

    @property
    def accepted(self) -> bool:
        return self.score < self.threshold


class Answered(NamedTuple):
    """This is an operator's Yes or No about a claim, which has a person."""

    claim: Claim
    genuine: bool
    prompted: bool = True  # False for a row that the operator picked out unasked
    operator: str | None = None  # None for an answer that is taken as certain
    named: int | None = None  # who it was instead
    accepted: bool | None = None  # by the model, at the time
    flag: Flag | None = None
    episode: Episode | None = None  # of the episode that the sample ended

    @classmethod
    def of(
        cls,
        claim: Claim,
        given: Given,
        asked: bool,
        decision: str,
        flag: str | None,
        episode: Episode | None,
    ) -> "Answered":
        return cls(
            claim,
            genuine=given.answer == Answer.YES,
            prompted=asked,
            operator=None if given.second_look else given.operator,
            named=given.named,
            accepted=decision == Decision.ACCEPT,
            flag=Flag(flag) if flag else None,
            episode=episode,
        )

    @property
    def samples(self) -> set[int]:
        """Returns the ids of all the samples that the answer goes for."""
        return {self.claim.sample, *(self.episode.samples if self.episode else ())}


class Feedback(NamedTuple):
    """This is an answer, with the model's view of its sample and of its operator."""

    answered: Answered
    assessment: Assessment
    weight: AnswerWeight


@dataclass(frozen=True)
class UpdateReport:
    """It says what one answer did, tree by tree."""

    plan: EditPlan
    edits: Ints  # the actions, with those that the tree's depth forbids replaced
    nodes: Ints  # each tree's terminal node before its edit
    rewards: Floats
    loss: float | None
    score_before: float
    score_after: float
    belief: AnswerWeight
