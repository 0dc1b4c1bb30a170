"""The contenders for whole logins: a model, with whatever ends its episodes."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple, Protocol

import torch

from rlgui.arrays import Floats
from rlgui.benchmark.verify.contenders import answer_to
from rlgui.benchmark.verify.logins.firm import Attempt
from rlgui.benchmark.verify.logins.rules import Rule
from rlgui.benchmark.verify.self_training import SelfTrainingNeighbours
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.protocol.verify.episodes import BOUND, Episode, EpisodeAction
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.outcomes import Answered, Claim
from rlgui.verify.stopping.agent import MOST

ENTRY_SECONDS = 10.0


class LoginOutcome(NamedTuple):
    accepted: bool
    entries: int
    asked: bool


class Door(Protocol):
    """It is never to look at whether an attempt is genuine."""

    rule: Rule

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]: ...

    def margins(self, attempt: Attempt) -> list[float]:
        """Returns the margins of all the attempt's entries. Changes nothing."""

    def episode(self, attempt: Attempt, failures: int) -> LoginOutcome: ...

    def answer(self, genuine: bool, prompted: bool) -> None:
        """Learn from an answer about the last episode."""


class ProductDoor:
    """It holds the models and the gate of a session. The rule decides, unless the DQN is to."""

    _latest: Answered

    def __init__(self, width: int, settings: Settings, device: torch.device) -> None:
        self._models = Pipeline.new(width, settings, device)
        self.rule, self.by_dqn = Rule(BOUND, BOUND), False

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        return self._models.verifier.enrol(people)

    def margins(self, attempt: Attempt) -> list[float]:
        found = (
            self._models.verifier.assess(attempt.person, row, attempt.time)
            for row in attempt.entries
        )
        return [min(max(each.margin, -MOST), MOST) for each in found]

    def episode(self, attempt: Attempt, failures: int) -> LoginOutcome:
        kind = Episode if self.by_dqn else _ruled_by(self.rule)
        episode = kind(limit=len(attempt.entries), by_dqn=True, failures=failures)
        while episode.verdict == EpisodeAction.UNSURE:
            at = len(episode.looks)
            time = attempt.time + at * ENTRY_SECONDS
            claim = Claim(attempt.person, attempt.entries[at], time=time)
            found, asked, episode = self._models.check_in(episode, claim, at)
        self._latest = answer_to(found, genuine=True)._replace(episode=episode)
        return LoginOutcome(episode.verdict == EpisodeAction.ACCEPT, len(episode.looks), asked)

    def answer(self, genuine: bool, prompted: bool) -> None:
        self._models.verifier.learn(self._latest._replace(genuine=genuine, prompted=prompted))


class PeerDoor:
    """Like rlgui, it learns from an episode only once that has ended, and by its mean margin."""

    _latest: tuple[int, Floats]

    def __init__(self, budget: float) -> None:
        self._peer = SelfTrainingNeighbours(budget)
        self.rule = Rule(0.5, 0.5)  # about as patient, on its scale, as rlgui's untuned one

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        return self._peer.enrol(people)

    def margins(self, attempt: Attempt) -> list[float]:
        return [self._peer.margin(attempt.person, row) for row in attempt.entries]

    def episode(self, attempt: Attempt, failures: int) -> LoginOutcome:
        margins, verdict = list[float](), EpisodeAction.UNSURE
        while verdict == EpisodeAction.UNSURE:
            margins.append(self._peer.margin(attempt.person, attempt.entries[len(margins)]))
            verdict = self.rule.verdict(margins, len(attempt.entries), failures)
        accepted, mean, used = verdict == EpisodeAction.ACCEPT, fmean(margins), len(margins)
        self._latest = attempt.person, attempt.entries[:used]
        margin = min(mean, 0.0) if accepted else max(mean, 0.0)
        asked = self._peer.observe(attempt.person, attempt.entries[:used], margin)
        return LoginOutcome(accepted, used, asked)

    def answer(self, genuine: bool, prompted: bool) -> None:
        person, entries = self._latest
        for row in entries:
            self._peer.learn(person, row, genuine)


def _ruled_by(rule: Rule) -> type[Episode]:
    """Only the verdict differs, so that screening, learning and the gate are the product's own."""

    class Ruled(Episode):
        @property
        def verdict(self) -> EpisodeAction:
            if self.refused or not self.looks:
                return super().verdict
            return rule.verdict(self.margins, self.limit, self.failures)

    return Ruled
