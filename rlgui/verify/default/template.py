"""A ceiling on how far a sample may lie from the claimed person, whoever else is enrolled.

The default score compares the person with the others. That says little when there are few others,
and nothing about a sample that is far from everyone.
"""

import math
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats
from rlgui.verify.compiled import compiled

_MOST_DEVIATIONS = 6.0  # so that one long pause does not decide
# A new sample of the person's own lies about 1 away, and further while their samples are few.
_CEILING, _FEW_SAMPLES = 1.58, 15.0
# Each doubling of the people raises the ceiling by this share, and leaves more to the comparison.
_SLACK = 0.21
_STEEPNESS = 6.0
_MOST_MARGIN = 4.5  # past the most lenient strictness


class Template(NamedTuple):
    """Scaled Manhattan distance from one person's samples, in their own mean deviations."""

    centre: Floats
    deviation: Floats
    samples: int

    @classmethod
    def of(cls, samples: Floats) -> "Template":
        return cls(*_centre_and_deviation(np.sort(samples.T.copy())), len(samples))

    def margin(self, values: Floats, people: int) -> float:
        """How far the sample is past the ceiling, in the log odds of the default score."""
        if math.isnan(distance := _distance(values, self.centre, self.deviation)):
            return -math.inf
        slack = 1 + _SLACK * math.log2(people)
        past = math.log(max(distance, 1e-3) / (slack * (_CEILING + _FEW_SAMPLES / self.samples**2)))
        return min(_STEEPNESS * past * (slack**2 if past < 0 else 1), _MOST_MARGIN)


@compiled
def _distance(values: Floats, centre: Floats, deviation: Floats) -> float:
    """Over the features that vary, and NaN if none does."""
    total, count = 0.0, 0
    for at in range(len(values)):
        if deviation[at] > 1e-100:
            total += min(abs(values[at] - centre[at]) / deviation[at], _MOST_DEVIATIONS)
            count += 1
    return total / count


@compiled
def _centre_and_deviation(ordered: Floats) -> tuple[Floats, Floats]:
    """From a sorted row for each feature. The centre is halfway from the median to the mean."""
    centre, deviation = np.empty(len(ordered)), np.zeros(len(ordered))
    for at, line in enumerate(ordered):
        median = (line[(len(line) - 1) // 2] + line[len(line) // 2]) / 2
        centre[at] = middle = (median + line.mean()) / 2
        if line[-1] > line[0]:
            deviation[at] = np.abs(line - middle).mean()
    return centre, deviation
