"""Judges whether it is the model or an operator who is wrong, without any truth.

A model that fails does so in one direction, and not for long once it is corrected. An operator who
errs goes against it both ways, and goes on doing so. Both are followed by Bayes' rule, and the
model is doubted first: it is taken to change far more readily than an operator does.
"""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, State
from rlgui.protocol.verify.constants import DEFAULTS, Constants
from rlgui.protocol.verify.flags import HABITS, Manner, Standing

# An operator errs at one of these rates, or has one of the HABITS.
ERROR_RATES = np.arange(11) / 20
OPERATOR_PRIOR = np.array([0.96, *[0.003] * 10, 0.002, 0.001, 0.007])
# For each state of the model: the share of its refusals that are of owners after all, the share of
# its accepts that are of impostors, and the state's chance at the outset. The first is sound.
_LOCKED_OUT, _FOOLED, _MODEL_PRIOR = np.array(
    [[0.0, 0.005, 0.94], [0.5, 0.005, 0.02], [0.95, 0.1, 0.02], [0.0, 0.7, 0.02]]
).T
_LIKELY, _SETTLED = 0.9, 0.01
_UNASKED_ANSWERS = 10  # by which it is told whether someone only picks out errors


class AnswerWeight(NamedTuple):
    """It says how far one answer is believed."""

    weight: float = 1.0  # the chance that it is right, as far as learning goes; 0 teaches nothing
    suspicious: bool = False  # whether it deserves a second look


class Reliability:
    def __init__(self, constants: Constants = DEFAULTS) -> None:
        self._constants = constants
        self._operators: dict[str, Floats] = {}
        self._agreeing: dict[str, float] = {}
        self._model = _MODEL_PRIOR
        self.unsettled = True  # whether the latest operator needs more spot checks

    @property
    def model_fails(self) -> bool:
        """Says whether answers keep going against the model, and the operator is not to blame."""
        return bool(1 - self._model[0] > _LIKELY)

    def owner_chance(self, by_model: float) -> float:
        """The chance that a claim is genuine, from the model's own and how far it is trusted."""
        return float(self._model @ _in_each_state(by_model))

    def standing(self, operator: str) -> Standing:
        chances = self._operators.get(operator, OPERATOR_PRIOR)
        by_rate, by_habit = np.split(chances, [len(ERROR_RATES)])
        if by_habit.max() > _LIKELY:
            return Standing(HABITS[by_habit.argmax()])
        if by_rate[ERROR_RATES >= 0.4].sum() > _LIKELY:
            return Standing(Manner.GUESSES, 0.5)
        rate = float(ERROR_RATES[np.searchsorted(by_rate.cumsum(), by_rate.sum() / 2)])
        if rate >= 0.1:
            return Standing(Manner.ERRS, rate)
        doubtful = by_rate[ERROR_RATES >= 0.2].sum() + by_habit.sum()
        return Standing(Manner.UNKNOWN if doubtful > _SETTLED else Manner.CAREFUL, rate)

    def standings(self) -> dict[str, Standing]:
        return {operator: self.standing(operator) for operator in self._operators}

    def weigh(self, operator: str, genuine: bool, accepted: bool, by_model: float) -> AnswerWeight:
        """`accepted` is what the model had decided, and `by_model` its chance of an owner."""
        manner, rate = self.standing(operator)
        chance = self.owner_chance(by_model)
        agreement = chance if genuine else 1 - chance
        suspicious = (
            _credence(
                by_model if genuine else 1 - by_model, max(rate, self._constants.operator_slips)
            )
            < 0.5
        )
        by_habit = dict(zip(HABITS, (True, False, accepted), strict=True))
        if manner == Manner.GUESSES or by_habit.get(manner) == genuine:
            return AnswerWeight(0.0, suspicious)
        return AnswerWeight(_credence(agreement, rate), suspicious)

    def answers_everything(self, operator: str, agrees: bool) -> bool:
        """Takes in an unasked answer. Those of someone who picks out errors say nothing of them."""
        share = self._agreeing.get(operator, 0.0)
        self._agreeing[operator] = share + (agrees - share) / _UNASKED_ANSWERS
        return share > 0.5

    def bear_out(self, operator: str) -> AnswerWeight:
        """They said Yes to a refused sample that is like the name's other latest claims.

        That takes no model to judge: a habit of saying Yes would let in someone else each time.
        """
        model = self._model * (_LOCKED_OUT + self._constants.run_by_chance)
        self._model = _drawn_back(model / model.sum(), _MODEL_PRIOR, self._constants.model_changes)
        return AnswerWeight(_credence(0.5, self.standing(operator).error_rate))

    def observe(self, operator: str, genuine: bool, accepted: bool, by_model: float) -> None:
        owner = _in_each_state(by_model)[:, None]
        erring = owner * (1 - ERROR_RATES) + (1 - owner) * ERROR_RATES
        by_habit = (1 - self._constants.operator_slips) * np.array(
            [1, 0, accepted]
        ) + self._constants.operator_slips * owner
        yes = np.hstack([erring, by_habit])
        theirs = self._operators.get(operator, OPERATOR_PRIOR)
        joint = np.outer(self._model, theirs) * (yes if genuine else 1 - yes)
        joint /= joint.sum()
        self._model = _drawn_back(joint.sum(1), _MODEL_PRIOR, self._constants.model_changes)
        self._operators[operator] = _drawn_back(
            joint.sum(0), OPERATOR_PRIOR, self._constants.operator_changes
        )
        self.unsettled = self.standing(operator).manner == Manner.UNKNOWN

    def settle(self, operator: str) -> None:
        """Trusts an operator at a site where too few impostors come for a spot check to tell."""
        by_rate = self._operators.get(operator, OPERATOR_PRIOR)[: len(ERROR_RATES)]
        self.unsettled &= bool(by_rate[ERROR_RATES >= 0.2].sum() > _SETTLED)

    def state(self) -> State:
        return {
            "operators": list(self._operators.items()),
            "agreeing": list(self._agreeing.items()),
            "model": self._model,
            "unsettled": self.unsettled,
        }

    def restore(self, state: State) -> None:
        self._operators, self._agreeing = dict(state["operators"]), dict(state["agreeing"])
        self._model, self.unsettled = state["model"], state["unsettled"]


def _in_each_state(by_model: float) -> Floats:
    return np.asarray(by_model * (1 - _FOOLED) + (1 - by_model) * _LOCKED_OUT)


def _drawn_back(chances: Floats, prior: Floats, share: float) -> Floats:
    return np.asarray((1 - share) * chances + share * prior)


def _credence(chance: float, error_rate: float) -> float:
    right = chance * (1 - error_rate)
    return right / (right + (1 - chance) * error_rate)
