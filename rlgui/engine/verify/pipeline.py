"""A verifier with its gate: what a session, its replay and the benchmarks all drive."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch

from rlgui.arrays import State
from rlgui.protocol.controls import Controls
from rlgui.protocol.verify.episodes import Episode, EpisodeAction
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.verify.default.verifier import DefaultVerifier
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Assessment, Claim
from rlgui.verify.profiles import new_verifier
from rlgui.verify.verifier import BaseVerifier


@dataclass
class Pipeline:
    verifier: BaseVerifier
    gate: Gate

    @classmethod
    def new(cls, width: int, settings: Settings, device: torch.device) -> "Pipeline":
        return cls(new_verifier(width, settings, device), _gate(settings))

    def check(self, claim: Claim) -> tuple[Assessment, bool]:
        """Score a sample, only then learn from it, and say whether to ask about it."""
        found = self.verifier.check(claim)
        return found, self._asks(found)

    def check_in(
        self, episode: Episode, claim: Claim, row: int
    ) -> tuple[Assessment, bool, Episode]:
        """Checks the next sample of an episode. Only its last can be asked about."""
        found, episode = self.default_verifier.check_in(episode, claim, row)
        return found, episode.verdict != EpisodeAction.UNSURE and self._asks(found), episode

    @property
    def default_verifier(self) -> DefaultVerifier:
        """Only the default profile has episodes."""
        assert isinstance(self.verifier, DefaultVerifier)
        return self.verifier

    def _asks(self, found: Assessment) -> bool:
        wary = self.verifier.reliability.unsettled
        return not found.flag and self.gate.consider(found.uncertainty, found.worth_asking, wary)


@dataclass
class Rules:
    """It says what one session keeps to itself, though it shares the verifier."""

    gate: Gate
    strictness: float
    copies: Copies

    def adjust(self, changes: Controls) -> None:
        if changes.budget is not None:
            self.gate.budget = changes.budget
        if changes.strictness is not None:
            self.strictness = changes.strictness
        self.copies = changes.copies or self.copies

    def state(self) -> State:
        return {"gate": self.gate.state(), "strictness": self.strictness, "copies": self.copies}

    def restore(self, state: State) -> None:
        self.gate.restore(state["gate"])
        self.strictness, self.copies = state["strictness"], Copies(state["copies"])


class Pipelines:
    """This is one gallery's verifier, with the rules of each session that shares it."""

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

    def state(self) -> State:
        rules = {str(session_id): each.state() for session_id, each in self.known_rules.items()}
        return {"verifier": self.verifier.state(), "rules": rules}

    def restore(self, state: State) -> Iterator[float]:
        """Yields the share that is done, where models have to be derived from records."""
        self.verifier.restore(state["verifier"])
        for session_id, rules in state["rules"].items():
            self.rules(int(session_id)).restore(rules)
        yield from self.verifier.derive()


def _gate(settings: Settings) -> Gate:
    return Gate(settings.budget, settings.whole_default, settings.constants)


def warm_up(device: torch.device) -> None:
    """Loads and compiles what a first claim and a first answer would otherwise wait for."""
    rows = np.random.default_rng(0).normal(size=(21, 4))
    models = Pipeline.new(4, Settings(trees=2), device)
    list(models.verifier.enrol({0: rows[1:]}))
    found, _, _ = models.check_in(Episode(limit=1), Claim(0, rows[0], time=1.0), 1)
    models.verifier.learn(Answered(found.claim, genuine=True))
