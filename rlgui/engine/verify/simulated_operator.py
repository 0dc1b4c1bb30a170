"""An operator who knows the truth, and may err. This is truth's only way toward a model."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import numpy as np

Name = TypeVar("Name", bound=Hashable)


class SimulatedOperator(Generic[Name]):
    def __init__(self, error_rate: float = 0.0, seed: int = 0) -> None:
        self._error_rate = error_rate
        self._rng = np.random.default_rng([seed, 2])

    def confirms(self, claimed: Name, truth: Name) -> bool:
        return (claimed == truth) != self._errs()

    def names(self, proposed: Name, truth: Name, enrolled: Callable[[], list[Name]]) -> Name:
        """In error, it confirms a wrong proposal, or puts another in place of a right one."""
        if not self._errs():
            return truth
        others = [name for name in enrolled() if name != truth]
        return others[self._rng.integers(len(others))] if proposed == truth and others else proposed

    def _errs(self) -> bool:
        return bool(self._rng.random() < self._error_rate)
