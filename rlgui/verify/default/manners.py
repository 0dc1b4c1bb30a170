"""A person's other manners: another pocket, pace or keyboard. Only answers can begin one.

A manner lies far from where the person was enrolled, and has no reach beyond its confirmed samples.
"""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Bools, Floats

NEEDED = 3  # Yes answers
_KEPT = 24
# Squared distances, as multiples of one sample's from its person's centre. Two samples of one
# manner lie about 2 apart.
_FAR, _ALIKE = 3.0, 4.5


@dataclass
class Manners:
    points: Floats  # confirmed, newest first
    values: Floats

    @classmethod
    def none(cls, width: int) -> "Manners":
        return cls(np.zeros((0, width), np.float32), np.zeros((0, width)))

    def like(self, point: Floats, home: Floats, spread: float) -> Bools:
        """Which confirmed samples are of this point's manner."""
        apart = ((self.points - point) ** 2).sum(1)
        return np.asarray(apart < min(_ALIKE * spread, float(((point - home) ** 2).sum())))

    def add(self, point: Floats, values: Floats) -> None:
        self.points = np.concatenate([point[None], self.points])[:_KEPT]
        self.values = np.concatenate([values[None], self.values])[:_KEPT]

    def drop(self, which: Bools) -> None:
        self.points, self.values = self.points[~which], self.values[~which]


def is_far(point: Floats, home: Floats, spread: float) -> bool:
    return float(((point - home) ** 2).sum()) > _FAR * spread


def nearer(points: Floats, manner: Floats, home: Floats) -> Bools:
    """Which points lie nearer to the manner's centre than to home."""
    centre = manner.mean(0)
    return np.asarray(((points - centre) ** 2).sum(1) < ((points - home) ** 2).sum(1))
