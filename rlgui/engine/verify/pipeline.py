"""A verifier with its gate: what a session, its replay and the benchmarks all drive."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import torch

from rlgui.arrays import Floats, State
from rlgui.protocol.verify.episodes import CAUTION, Course, Verdict, evidence
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Assessment, UpdateReport, score_past
from rlgui.verify.profiles import new_verifier
from rlgui.verify.reliability import AnswerWeight
from rlgui.verify.verifier import BaseVerifier

_WORTH_LEARNING = 0.6  # an answer's weight


@dataclass
class Pipeline:
    verifier: BaseVerifier
    gate: Gate

    @classmethod
    def new(cls, width: int, settings: Settings, device: torch.device) -> "Pipeline":
        return cls(new_verifier(width, settings, device), _gate(settings))

    def check(self, claimed: int | None, values: Floats) -> tuple[Assessment, bool]:
        """Score a sample, only then learn from it, and say whether to ask about it."""
        found, wary = self.verifier.check(claimed, values), self.verifier.reliability.unsettled
        return found, not found.flag and self.gate.consider(found.uncertainty, wary)

    def check_in(
        self, course: Course, claimed: int, values: Floats, row: int
    ) -> tuple[Assessment, bool, Course]:
        """As `check`, for the next sample of an episode. The score is that of all its samples."""
        verifier = self.verifier
        found = verifier.check(claimed, values)
        margin = found.margin + verifier.strictness + CAUTION
        if found.flag and found.score == 1.0:
            # Whatever came before, it ends here.
            return found, False, verifier.stopper.refuse(course, row)
        # A copy is no evidence for the claim, or a replay could be piled up.
        course = verifier.stopper.look(course, row, max(margin, 0.0) if found.flag else margin)
        pressing = found.urgent or course.doubtful
        found = found._replace(
            score=score_past(found.threshold, fmean(course.margins)),
            uncertainty=0.0 if pressing else -abs(evidence(course.margins)),
        )
        if course.verdict == Verdict.REJECT:
            found = found._replace(score=max(found.score, found.threshold))
        ended = course.verdict != Verdict.UNSURE and not found.flag
        wary = verifier.reliability.unsettled
        return found, ended and self.gate.consider(found.uncertainty, wary), course

    def learn(self, answered: Answered) -> UpdateReport:
        person, values, genuine, prompted, operator, named, accepted, flagged, course = answered
        verifier = self.verifier
        if flagged:
            return verifier.no_update(verifier.assess(person, values), AnswerWeight(weight=0.0))
        lesson = verifier.learn(person, values, genuine, prompted, operator, accepted)
        if named is not None:
            verifier.learn_name(named, values, person, operator)
        if course and lesson.belief.weight > _WORTH_LEARNING:
            verifier.stopper.learn(course, genuine)
        return lesson


@dataclass
class Rules:
    """What one session keeps to itself, though it shares the verifier."""

    gate: Gate
    strictness: float
    copies: Copies

    def state(self) -> State:
        return {"gate": self.gate.state(), "strictness": self.strictness, "copies": self.copies}

    def restore(self, state: State) -> None:
        self.gate.restore(state["gate"])
        self.strictness, self.copies = state["strictness"], Copies(state["copies"])


class Pipelines:
    """One roster's verifier, with the rules of each session that shares it."""

    def __init__(self, verifier: BaseVerifier, settings_of: Callable[[int], Settings]) -> None:
        self.verifier, self._settings_of = verifier, settings_of
        self.known_rules: dict[int, Rules] = {}

    def rules(self, session_id: int) -> Rules:
        if session_id not in self.known_rules:
            settings = self._settings_of(session_id)
            self.known_rules[session_id] = Rules(
                _gate(settings), settings.strictness, settings.copies
            )
        return self.known_rules[session_id]

    def of(self, session_id: int) -> Pipeline:
        """Good until another session's is taken."""
        rules = self.rules(session_id)
        self.verifier.strictness, self.verifier.copies = rules.strictness, rules.copies
        return Pipeline(self.verifier, rules.gate)


def _gate(settings: Settings) -> Gate:
    return Gate(settings.budget, settings.whole_default)
