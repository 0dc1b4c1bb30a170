"""What sits an exam claim by claim, and learns from answers."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import torch

from rlgui.arrays import Floats
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.outcomes import Answered, Assessment, Claim


class Verdict(NamedTuple):
    score: float
    margin: float  # under 0 accepts
    asked: bool


class Contender(Protocol):
    def enrol(self, people: dict[int, Floats]) -> Iterator[float]: ...

    def check(self, person: int, values: Floats) -> Verdict:
        """Score a claim, and only then learn what can be learned without an answer."""

    def answer(self, genuine: bool, prompted: bool = True) -> None:
        """Learn from an answer about the claim that was checked last."""


class Product:
    """It holds the models and the gate of a session, without its log."""

    _latest: Assessment

    def __init__(self, width: int, settings: Settings, device: torch.device) -> None:
        self.models = Pipeline.new(width, settings, device)
        self.log_odds: list[float] = []  # of each claim so far, from the threshold

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        return self.models.verifier.enrol(people)

    def check(self, person: int, values: Floats) -> Verdict:
        found, asked = self.models.check(Claim(person, values))
        self._latest = found
        self.log_odds.append(found.margin)
        return Verdict(found.score, found.score - found.threshold, asked)

    def answer(self, genuine: bool, prompted: bool = True) -> None:
        self.models.verifier.learn(answer_to(self._latest, genuine, prompted))


def answer_to(found: Assessment, genuine: bool, prompted: bool = True) -> Answered:
    """Returns the simulated operator's Yes or No, as a session would hand it to the verifier."""
    return Answered(
        found.claim,
        genuine,
        prompted=prompted,
        operator=SIMULATED_OPERATOR,
        accepted=found.accepted,
        flag=found.flag,
    )
