"""Decides which samples the operator is asked about."""

import numpy as np

from rlgui.arrays import State

WINDOW = 300
_EAGER_SAMPLES = 60
_MAX_CREDIT = 12.0
_RESERVE = 4.0
# One prompt in so many is a spot check: a sample so plain that a wrong answer is the operator's.
_WARY_CHECKS, _USUAL_CHECKS = 3, 20
_SURE_RANK = 0.5


class Gate:
    """Asks about the most uncertain share of recent samples, and never about more than that share.

    Each sample earns `budget` of a prompt and a prompt costs one, so the cap holds at every moment.
    """

    def __init__(self, budget: float, spot_checks: bool = False) -> None:
        self.budget = budget
        self._credit = 0.0
        self._recent = np.zeros(WINDOW)
        self._seen = self._asked = 0
        self._spot_checks = spot_checks

    def consider(self, uncertainty: float, wary: bool = False) -> bool:
        """While `wary` of the operator, more of the prompts are spot checks."""
        recent = self._recent[: self._seen]
        # Eager at first, when there is little to rank against and an answer is worth most.
        rank = np.count_nonzero(recent > uncertainty) / max(len(recent) + 1, _EAGER_SAMPLES)
        credit = self._credit + self.budget
        # Pickier when poor, so that a reserve is there when doubtful samples come in a run.
        share = self.budget * (1 + (1 - self.budget) * (credit - _RESERVE) / _MAX_CREDIT)
        due = (self._asked + 1) % (_WARY_CHECKS if wary else _USUAL_CHECKS) == 0
        spot_check = self._spot_checks and due and rank > _SURE_RANK
        ask = bool(credit >= 1 and (rank < share or spot_check))
        self.record(uncertainty, ask)
        return ask

    def record(self, uncertainty: float, asked: bool) -> None:
        """Take in a sample whose outcome is settled, as when a log is read back."""
        self._recent[self._seen % WINDOW] = uncertainty
        self._seen += 1
        self._asked += asked
        self._credit = min(self._credit + self.budget - asked, _MAX_CREDIT)

    def state(self) -> State:
        return {
            "budget": self.budget,
            "credit": self._credit,
            "recent": self._recent,
            "seen": self._seen,
            "asked": self._asked,
        }

    def restore(self, state: State) -> None:
        self.budget, self._credit = state["budget"], state["credit"]
        self._recent, self._seen = state["recent"], state["seen"]
        self._asked = state["asked"]
