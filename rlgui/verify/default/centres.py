"""Compares a sample with people's centres, as linear discriminant analysis would."""

import math
from collections.abc import Sequence

import numpy as np

from rlgui.arrays import Floats

_WEIGHT, _RIVALS = 7.0, 5
# A centre that rests on a few noisy samples lies too far out, and is drawn back to this share.
_KEPT = 0.85
_CORRELATION, _NOISE = 0.6, 3.0


class Centres:
    def __init__(self, enrolled: Floats) -> None:
        """A direction counts by how much the `enrolled` centres differ along it."""
        between = np.atleast_2d(np.cov(enrolled.T))
        between = _CORRELATION * between + (1 - _CORRELATION) * np.diag(np.diag(between))
        spread, axes = np.linalg.eigh(between)
        self._axes = (axes * np.sqrt(spread.clip(0) / (spread + _NOISE))).astype(np.float32)

    def log_odds(self, centres: Floats, point: Floats, own: int, left_out: Sequence[int]) -> float:
        """Of an impostor: the distance to the `own` row's centre against the nearest others'."""
        drawn = _KEPT * centres + (1 - _KEPT) * centres.mean(0)
        distances = (((drawn - point) @ self._axes) ** 2).sum(1) + 1e-6
        rivals = np.sort(np.delete(distances, [own, *left_out]))[:_RIVALS]
        return _WEIGHT * math.log(distances[own] / rivals.mean())
