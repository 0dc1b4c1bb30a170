"""Decides which samples the operator is asked about."""

import numpy as np

from rlgui.arrays import State
from rlgui.protocol.verify.constants import DEFAULTS, Constants

WINDOW = 300
_EAGER_SAMPLES = 60
# A spot check is a sample so plain that a wrong answer is the operator's.
_SURE_RANK = 0.5


class Gate:
    """Asks about the recent samples whose answers are worth most, as far as the budget goes.

    Each sample earns `budget` of a prompt, and a prompt costs one. It begins with a few in hand, so
    that it can ask from the first claim.
    """

    def __init__(
        self, budget: float, spot_checks: bool = False, constants: Constants = DEFAULTS
    ) -> None:
        self.budget, self._constants = budget, constants
        self._credit = constants.first_credit
        self._recent = np.zeros(WINDOW)
        self._seen = self._asked = 0
        self._spot_checks = spot_checks

    def consider(self, uncertainty: float, worth_asking: bool = True, wary: bool = False) -> bool:
        """While `wary` of the operator, more of the prompts are spot checks."""
        recent, constants = self._recent[: self._seen], self._constants
        # Eager at first, when there is little to rank against and an answer is worth most.
        rank = np.count_nonzero(recent > uncertainty) / max(len(recent) + 1, _EAGER_SAMPLES)
        credit = self._credit + self.budget
        # Pickier when poor, so that a reserve is there when doubtful samples come in a run.
        spare = (credit - constants.reserve) / constants.most_credit
        share = self.budget * (1 + (1 - self.budget) * spare)
        due = (self._asked + 1) % (constants.wary_checks if wary else constants.usual_checks) == 0
        spot_check = self._spot_checks and due and rank > _SURE_RANK
        # A budget of 100% is how a site has an operator see every claim.
        wanted = (worth_asking and rank < share) or spot_check or self.budget >= 1
        ask = bool(self.budget and credit >= 1 and wanted)
        self.record(uncertainty, ask)
        return ask

    def record(self, uncertainty: float, asked: bool) -> None:
        """Take in a sample whose outcome is settled, as when a log is read back."""
        self._recent[self._seen % WINDOW] = uncertainty
        self._seen += 1
        self._asked += asked
        self._credit = min(self._credit + self.budget - asked, self._constants.most_credit)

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
