"""How often each operator errs, judged without any truth.

Near the threshold the model is often wrong, and far from it seldom. An operator who errs goes
against it as often in both places. So the two rates are fitted together, by Bayes' rule on a grid.
"""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, State

_ERROR_RATES = np.arange(10) / 20
# The model errs at a margin m with the chance floor + (1 − 2·floor)·σ(−slope·m).
_SLOPES, _FLOORS = np.array([1.0, 1.5, 2.2, 3.2])[:, None, None], np.array([[0.01], [0.04]])
# An operator is taken to be right until the evidence is strong.
_PRIOR = np.where(_ERROR_RATES > 0, -3.0, 0.0)
_FADING = 1 - 1 / 1500
# In weighing an answer the model is doubted more than that, or it could never be put right.
_HUMBLE_SLOPE, _HUMBLE_FLOOR = 1.5, 0.1
# Anyone slips this often, which makes an answer against a very sure model worth a second look.
_SLIPS = 0.03


class Belief(NamedTuple):
    """In one answer."""

    weight: float = 1.0  # the chance that it is right, as far as learning goes
    error_rate: float = 0.0  # its operator's
    suspicious: bool = False


class Reliability:
    def __init__(self) -> None:
        self._evidence: dict[str, Floats] = {}

    def error_rate(self, operator: str) -> float:
        evidence = self._evidence.get(operator)
        if evidence is None:
            return 0.0
        return float(_ERROR_RATES[(evidence.max((0, 1)) + _PRIOR).argmax()])

    def error_rates(self) -> dict[str, float]:
        return {operator: self.error_rate(operator) for operator in self._evidence}

    def weigh(self, operator: str, agreement: float) -> Belief:
        """`agreement` is the model's margin in log odds, positive if it sided with the answer."""
        rate = self.error_rate(operator)
        humble = _chance_right(agreement, _HUMBLE_SLOPE, _HUMBLE_FLOOR)
        plain = _chance_right(agreement, _HUMBLE_SLOPE, 0.0)
        suspicious = _credence(plain, max(rate, _SLIPS)) < 0.5
        return Belief(_credence(humble, rate), rate, suspicious)

    def observe(self, operator: str, agreement: float) -> None:
        right = _chance_right(agreement, _SLOPES, _FLOORS)
        likelihood = right * (1 - _ERROR_RATES) + (1 - right) * _ERROR_RATES
        self._evidence[operator] = _FADING * self._evidence.get(operator, 0) + np.log(likelihood)

    def state(self) -> State:
        return {"operators": list(self._evidence), "evidence": list(self._evidence.values())}

    def restore(self, state: State) -> None:
        self._evidence = dict(zip(state["operators"], state["evidence"], strict=True))


def _chance_right(agreement: float, slope: Floats | float, floor: Floats | float) -> Floats:
    """That the answer is the truth, by the model alone."""
    return np.asarray(floor + (1 - 2 * floor) * (1 + np.tanh(slope * agreement / 2)) / 2)


def _credence(chance: Floats, error_rate: float) -> float:
    right = chance * (1 - error_rate)
    return float(right / (right + (1 - chance) * error_rate))
