"""How each operator answers, judged without any truth.

Near the threshold the model is often wrong, and far from it seldom. An operator who errs goes
against it as often in both places; one who rubber-stamps, in neither. So the model's error and the
operator's manner are fitted together, by Bayes' rule on a grid.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rlgui.arrays import Floats, State
from rlgui.protocol.verify.standing import HABITS, Manner, Standing

_ERROR_RATES = np.arange(11) / 20
_BREAKS_HABIT = 0.02
_WORTH_KEEPING = 0.6  # the weight of an answer whose sample is remembered
_GUESSING, _ERRING = 0.4, 0.1
# The model takes a claim at the margin m to be genuine with the chance
# floor + (1 − floor − fooled)·σ(lean − slope·m), where the lean has the impostors' share in it.
# Lookalikes fool it one way only, so whoever refuses them is not taken for a guesser.
_SLOPES = np.array([1.0, 1.5, 2.2, 3.2, 5.0])[:, None, None, None]
_LEANS = np.array([-3, -1.8, -0.8, 0, 0.8])[:, None, None]
_FLOORS = np.array([0.003, 0.02, 0.003, 0.003])[:, None]
_FOOLED = np.array([0.003, 0.02, 0.1, 0.3])[:, None]
_SHAPE = len(_SLOPES), len(_LEANS), len(_FLOORS), len(_ERROR_RATES) + len(HABITS)
_MANNER_PRIOR = np.array([0.8, *[0.018] * 10, 0.008, 0.002, 0.01])
_PRIOR = np.broadcast_to(_MANNER_PRIOR / np.prod(_SHAPE[:-1]), _SHAPE)
# The chance, at each answer, that the operator's manner changes: a good record is no shield.
_CHANGES = 1 / 1000
# Under this chance that their answers are of little use, an operator is known to be sound.
_SETTLED = 0.01
# In weighing an answer the model is doubted more than that, or it could never be put right.
_HUMBLE_SLOPE, _HUMBLE_FLOOR = 1.5, 0.1
# Anyone slips this often, which makes an answer against a very sure model worth a second look.
_SLIPS = 0.03
# Whoever agrees with the model on this share of their latest unasked answers is not picking errors.
_PICKS_NO_ERRORS, _UNASKED_ANSWERS = 0.4, 10


class AnswerWeight(NamedTuple):
    """In one answer."""

    weight: float = 1.0  # the chance that it is right, as far as learning goes; 0 teaches nothing
    error_rate: float = 0.0  # its operator's
    suspicious: bool = False
    maybe_echo: bool = False  # it sides with the model, which its operator never went against

    @property
    def worth_keeping(self) -> bool:
        return self.weight > _WORTH_KEEPING


class Reliability:
    def __init__(self) -> None:
        self._chances: dict[str, Floats] = {}
        self._agreeing: dict[str, float] = {}
        self._standings: dict[str, Standing] = {}  # as their chances are now
        self.unsettled = True  # whether the latest operator needs more spot checks

    def standing(self, operator: str) -> Standing:
        if operator not in self._standings:
            self._standings[operator] = self._judge(operator)
        return self._standings[operator]

    def _judge(self, operator: str) -> Standing:
        chances = self._chances.get(operator, _PRIOR).sum((0, 1, 2))
        by_rate, by_habit = np.split(chances, [len(_ERROR_RATES)])
        if by_habit.sum() > 0.7:
            return Standing(HABITS[by_habit.argmax()])
        rate = float(_ERROR_RATES[np.searchsorted(by_rate.cumsum(), by_rate.sum() / 2)])
        if rate >= _ERRING:
            return Standing(Manner.GUESSES if rate >= _GUESSING else Manner.ERRS, rate)
        doubtful = by_rate[_ERROR_RATES >= 2 * _ERRING].sum()
        return Standing(Manner.UNKNOWN if doubtful > _SETTLED else Manner.CAREFUL, rate)

    def standings(self) -> dict[str, Standing]:
        return {operator: self.standing(operator) for operator in self._chances}

    def weigh(self, operator: str, genuine: bool, accepted: bool, margin: float) -> AnswerWeight:
        """`accepted` is what the model had decided, and `margin` its log odds of an impostor."""
        manner, rate = self.standing(operator)
        by_habit = dict(zip(HABITS, (True, False, accepted), strict=True))
        agreement = -margin if genuine else margin
        plain = float(expit(_HUMBLE_SLOPE * agreement))
        suspicious = _credence(plain, max(rate, _SLIPS)) < 0.5
        if manner == Manner.GUESSES or by_habit.get(manner) == genuine:
            return AnswerWeight(0.0, 0.5, suspicious)
        humble = _HUMBLE_FLOOR + (1 - 2 * _HUMBLE_FLOOR) * plain
        echoes = self._chances.get(operator, _PRIOR)[..., -1].sum() > _MANNER_PRIOR[-1] / 2
        maybe_echo = bool(echoes) and genuine == accepted
        return AnswerWeight(_credence(humble, rate), rate, suspicious, maybe_echo)

    def answers_everything(self, operator: str, agrees: bool) -> bool:
        """Takes in an unasked answer. Those of someone who picks out errors say nothing of them."""
        share = self._agreeing.get(operator, 0.0)
        self._agreeing[operator] = share + (agrees - share) / _UNASKED_ANSWERS
        return share > _PICKS_NO_ERRORS

    def observe(
        self, operator: str, genuine: bool, accepted: bool, margin: float, impostors: float = 0.5
    ) -> None:
        """`impostors` is their share of the claims. Where there are none, Yes is no mere habit."""
        lean = math.log((1 - impostors) / impostors)
        true = _FLOORS + (1 - _FLOORS - _FOOLED) * expit(lean + _LEANS - _SLOPES * margin)
        yes = np.empty(_SHAPE)
        yes[..., : -len(HABITS)] = true * (1 - _ERROR_RATES) + (1 - true) * _ERROR_RATES
        habits = np.array([1, 0, accepted])
        yes[..., -len(HABITS) :] = (1 - _BREAKS_HABIT) * habits + _BREAKS_HABIT * true
        chances = (1 - _CHANGES) * self._chances.get(operator, _PRIOR) + _CHANGES * _PRIOR
        chances *= yes if genuine else 1 - yes
        self._chances[operator] = chances / chances.sum()
        self._standings.pop(operator, None)
        self.unsettled = self.standing(operator).manner == Manner.UNKNOWN

    def state(self) -> State:
        held = {"operators": list(self._chances), "chances": list(self._chances.values())}
        return held | {"unsettled": self.unsettled, "agreeing": list(self._agreeing.items())}

    def restore(self, state: State) -> None:
        self._chances = dict(zip(state["operators"], state["chances"], strict=True))
        self.unsettled, self._agreeing = state["unsettled"], dict(state["agreeing"])


def from_error_rate(evidence: Floats) -> Floats:
    """An operator's chances, given only the log likelihood of each error rate from 0 up."""
    likelihood = np.exp(evidence - evidence.max())
    chances = _PRIOR * np.pad(likelihood, (0, _SHAPE[-1] - len(likelihood)))
    return np.asarray(chances / chances.sum())


def _credence(chance: float, error_rate: float) -> float:
    right = chance * (1 - error_rate)
    return right / (right + (1 - chance) * error_rate)
