"""What the enrolled people's features could plausibly be, in the units that they came in."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property, reduce

import numpy as np

from rlgui.arrays import Bools, Floats, State
from rlgui.verify.compiled import compiled

# A feature is implausible once it is this many times too large, or too small.
_FACTOR = 4.0
# So many implausible features make a sample nonsense. One is enough if it is out by this much.
_SHARE, _LEAST_FEATURES, _WILD_FACTOR = 0.25, 3, 10_000.0
# So does having nearly one value throughout, where there are features enough to tell.
_FLAT, _LEAST_WIDTH = 0.05, 5
# A column is in other units if this share of it is implausible, and its median is out by this much.
_MOST_ROWS, _UNIT_FACTOR, _SURE_FACTOR = 0.8, 8.0, 200.0


@dataclass(frozen=True)
class Ranges:
    """
    >>> ranges = Ranges.empty(3).including(np.array([[0.1, 0.2, 0.4], [0.2, 0.3, 0.5]]))
    >>> ranges.nonsense(np.array([0.3, 0.1, 0.9])), ranges.nonsense(np.array([150, 250, 450]))
    (False, True)
    """

    low: Floats  # the least of the people's 5th percentiles
    high: Floats  # the greatest of their 95th
    flattest: float  # the least of the people's usual distances from greatest to least feature

    @classmethod
    def empty(cls, width: int) -> "Ranges":
        return cls(np.full(width, np.inf), np.full(width, -np.inf), -1.0)

    @classmethod
    def of(cls, width: int, people: Iterable[Floats]) -> "Ranges":
        return reduce(Ranges.including, people, cls.empty(width))

    @classmethod
    def core(cls, samples: Floats) -> "Ranges":
        """Of the middle half of one person's samples, which a few rows of nonsense cannot widen."""
        low, high = np.quantile(samples, [0.25, 0.75], axis=0)
        return cls(low, high, float(np.median(np.ptp(samples, axis=1))))

    def including(self, samples: Floats) -> "Ranges":
        """Returns the ranges with one more person."""
        samples = np.unique(samples, axis=0)
        core = Ranges.core(samples)
        sound = [values for values in samples if not core.nonsense(values)]
        low, high = np.quantile(sound or samples, [0.05, 0.95], axis=0)
        flattest = core.flattest if self.flattest < 0 else min(core.flattest, self.flattest)
        return Ranges(np.minimum(self.low, low), np.maximum(self.high, high), flattest)

    def implausible(self, values: Floats) -> Bools:
        least, most = self._limits
        return np.asarray((values < least) | (values > most))

    def nonsense(self, values: Floats) -> bool:
        """Says whether nobody like the enrolled people could have produced this sample."""
        width, (span, count) = len(values), _span_and_outliers(values, *self._limits)
        if width >= _LEAST_WIDTH and span < _FLAT * self.flattest:
            return True
        if not count:
            return False
        enough = min(max(math.ceil(_SHARE * width), _LEAST_FEATURES), width)
        return bool(count >= enough or (np.abs(values) > _WILD_FACTOR * self._sizes).any())

    def out_of_scale(self, rows: Floats) -> dict[int, float]:
        """The features that seem to be in other units, each with its ratio to the enrolled size."""
        suspects = self.implausible(rows).mean(0) >= _MOST_ROWS
        ratios = {}
        for at in np.flatnonzero(suspects).tolist():
            usual = float(abs(self.low[at]) + abs(self.high[at])) / 2
            size = float(np.quantile(np.abs(rows[:, at]), 0.5, method="lower"))
            if size and usual and not usual / _UNIT_FACTOR < size < usual * _UNIT_FACTOR:
                ratios[at] = min(max(size / usual, 1e-300), 1e300)
        # One feature can be that far from a thin enrolment by chance, but not this far.
        is_far = any(not 1 / _SURE_FACTOR < ratio < _SURE_FACTOR for ratio in ratios.values())
        return ratios if is_far or len(ratios) >= _SHARE * rows.shape[1] else {}

    @cached_property
    def _sizes(self) -> Floats:
        """A feature that was always zero has no scale by which to be too large."""
        sizes = np.maximum(np.abs(self.low), np.abs(self.high))
        return np.where(sizes > 0, sizes, np.inf)

    @cached_property
    def _limits(self) -> tuple[Floats, Floats]:
        """A feature that keeps well clear of zero, as a duration does, may not come close to it."""
        low, high, reach = self.low, self.high, _FACTOR * self._sizes
        clear = 0.1 * (high - low)
        return (
            np.where(low > clear, low / _FACTOR, -reach),
            np.where(high < -clear, high / _FACTOR, reach),
        )

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}


@compiled
def _span_and_outliers(values: Floats, least: Floats, most: Floats) -> tuple[float, int]:
    return values.max() - values.min(), ((values < least) | (values > most)).sum()
