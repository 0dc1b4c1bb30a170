"""Decides which samples the operator is asked about."""

import numpy as np

from rlgui.arrays import State

WINDOW = 300
_EAGER_SAMPLES = 60
_MAX_CREDIT = 12.0
_RESERVE = 4.0


class Gate:
    """Asks about the most uncertain share of recent samples, and never about more than that share.

    Each sample earns `budget` of a prompt and a prompt costs one, so the cap holds at every moment.
    """

    def __init__(self, budget: float) -> None:
        self.budget = budget
        self._credit = 0.0
        self._recent = np.zeros(WINDOW)
        self._seen = 0

    def consider(self, uncertainty: float) -> bool:
        recent = self._recent[: self._seen]
        # Eager at first, when there is little to rank against and an answer is worth most.
        rank = np.count_nonzero(recent > uncertainty) / max(len(recent) + 1, _EAGER_SAMPLES)
        credit = self._credit + self.budget
        # Pickier when poor, so that a reserve is there when doubtful samples come in a run.
        share = self.budget * (1 + (1 - self.budget) * (credit - _RESERVE) / _MAX_CREDIT)
        ask = bool(credit >= 1 and rank < share)
        self.record(uncertainty, ask)
        return ask

    def record(self, uncertainty: float, asked: bool) -> None:
        """Take in a sample whose outcome is settled, as when a log is read back."""
        self._recent[self._seen % WINDOW] = uncertainty
        self._seen += 1
        self._credit = min(self._credit + self.budget - asked, _MAX_CREDIT)

    def state(self) -> State:
        return {
            "budget": self.budget,
            "credit": self._credit,
            "recent": self._recent,
            "seen": self._seen,
        }

    def restore(self, state: State) -> None:
        self.budget, self._credit = state["budget"], state["credit"]
        self._recent, self._seen = state["recent"], state["seen"]
