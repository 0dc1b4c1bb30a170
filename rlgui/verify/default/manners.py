"""A person's other manners: another pocket, pace or keyboard. Only answers can begin one.

A manner is kept as a shift. A sample of it is moved back by that shift, and then scored as usual.
"""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Bools, Floats

NEEDED = 3  # Yes answers
_KEPT = 24
# Squared distances, as multiples of one sample's from its person's centre. Two samples of one
# manner lie about 2 apart.
_FAR, _REMOTE, _ALIKE = 3.0, 5.0, 3.3


@dataclass
class Manners:
    points: Floats  # confirmed, newest first
    values: Floats
    home: Floats  # the mean of their usual samples

    @classmethod
    def none(cls, usual: Floats) -> "Manners":
        return cls(usual[:0].astype(np.float32), usual[:0], usual.mean(0))

    def like(self, point: Floats, home: Floats, spread: float) -> Bools:
        """Which confirmed samples are of this point's manner."""
        apart = ((self.points - point) ** 2).sum(1)
        return np.asarray(apart < min(_ALIKE * spread, float(((point - home) ** 2).sum())))

    def add(self, point: Floats, values: Floats) -> None:
        self.points = np.concatenate([point[None], self.points])[:_KEPT]
        self.values = np.concatenate([values[None], self.values])[:_KEPT]

    def drop(self, which: Bools) -> None:
        self.points, self.values = self.points[~which], self.values[~which]


def is_far(point: Floats, home: Floats, spread: float, rejected: bool) -> bool:
    """Far from everyone, a sample need not be rejected: it is no nearer to others than to them."""
    return float(((point - home) ** 2).sum()) > (_FAR if rejected else _REMOTE) * spread
