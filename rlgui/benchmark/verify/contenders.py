"""What sits an exam claim by claim, and learns from answers."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import torch

from rlgui.arrays import Floats
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.outcomes import Answered


class Verdict(NamedTuple):
    score: float
    margin: float  # under 0 accepts
    asked: bool


class Contender(Protocol):
    def enrol(self, people: dict[int, Floats]) -> Iterator[float]: ...

    def check(self, person: int, values: Floats) -> Verdict:
        """Score a claim, and only then learn what can be learned without an answer."""

    def learn(self, person: int, values: Floats, genuine: bool, accepted: bool) -> None: ...


class Product:
    """The models and the gate of a session, without its log."""

    def __init__(self, width: int, settings: Settings, device: torch.device) -> None:
        self.models = Pipeline.new(width, settings, device)
        self.log_odds: list[float] = []  # of each claim so far, from the threshold

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        return self.models.verifier.enrol(people)

    def check(self, person: int, values: Floats) -> Verdict:
        found, asked = self.models.check(person, values)
        self.log_odds.append(found.margin)
        return Verdict(found.score, found.score - found.threshold, asked)

    def learn(self, person: int, values: Floats, genuine: bool, accepted: bool) -> None:
        self.models.learn(
            Answered(person, values, genuine, True, SIMULATED_OPERATOR, None, accepted)
        )
