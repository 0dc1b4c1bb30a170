"""A verifier with its gate: what a session, its replay and the benchmarks all drive."""

from dataclasses import dataclass

import torch

from rlgui.arrays import Floats
from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Assessment, UpdateReport
from rlgui.verify.profiles import new_verifier
from rlgui.verify.reliability import AnswerWeight
from rlgui.verify.verifier import BaseVerifier


@dataclass
class Pipeline:
    verifier: BaseVerifier
    gate: Gate

    @classmethod
    def new(cls, width: int, settings: Settings, device: torch.device) -> "Pipeline":
        weighs_answers = settings.profile == Profile.DEFAULT and not settings.edits_only
        return cls(new_verifier(width, settings, device), Gate(settings.budget, weighs_answers))

    def check(self, claimed: int | None, values: Floats) -> tuple[Assessment, bool]:
        """Score a sample, only then learn from it, and say whether to ask about it."""
        found, wary = self.verifier.check(claimed, values), self.verifier.reliability.unsettled
        return found, not found.flag and self.gate.consider(found.uncertainty, wary)

    def learn(self, answered: Answered) -> UpdateReport:
        person, values, genuine, prompted, operator, named, accepted, flagged = answered
        verifier = self.verifier
        if flagged:
            return verifier.no_update(verifier.assess(person, values), AnswerWeight(weight=0.0))
        lesson = verifier.learn(person, values, genuine, prompted, operator, accepted)
        if named is not None:
            verifier.learn_name(named, values, person, operator)
        return lesson
