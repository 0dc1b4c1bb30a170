"""A verifier with its gate: what a session, its replay and the benchmarks all drive."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from rlgui.arrays import Floats, State
from rlgui.protocol.verify.episodes import Course, Verdict
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.verify.default.episodic import Episodic
from rlgui.verify.default.verifier import DefaultVerifier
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
        return cls(new_verifier(width, settings, device), _gate(settings))

    def check(self, claimed: int | None, values: Floats) -> tuple[Assessment, bool]:
        """Score a sample, only then learn from it, and say whether to ask about it."""
        found, wary = self.verifier.check(claimed, values), self.verifier.reliability.unsettled
        return found, not found.flag and self.gate.consider(found.uncertainty, wary)

    def check_in(
        self, course: Course, claimed: int, values: Floats, row: int
    ) -> tuple[Assessment, bool, Course]:
        """As `check`, for the next sample of an episode. Only its last can be asked about."""
        found, course = self.episodic.check(course, claimed, values, row)
        ended = course.verdict != Verdict.UNSURE and not found.flag
        wary = self.verifier.reliability.unsettled
        return found, ended and self.gate.consider(found.uncertainty, wary), course

    @property
    def episodic(self) -> Episodic:
        assert isinstance(self.verifier, DefaultVerifier)
        return self.verifier.episodic

    def learn(self, answered: Answered) -> UpdateReport:
        person, values, genuine, prompted, operator, named, accepted, flagged, course = answered
        verifier = self.verifier
        if flagged:
            return verifier.no_update(verifier.assess(person, values), AnswerWeight(weight=0.0))
        lesson = verifier.learn(person, values, genuine, prompted, operator, accepted)
        if named is not None:
            verifier.learn_name(named, values, person, operator)
        if course:
            self.episodic.learn(course, person, genuine, lesson)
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
