"""Describes a pair by its place among the other tracklets of both cameras."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.reid.scale import Scale

# Similarities are in strangers' spreads. This one stands in where there is no rival.
_NOBODY = -3.0
_RIVALS = 8
# Tracklets of one camera that are less alike than this are likely, and surely, other people.
_OTHER_PERSON = 4.0, 2.0


class LineupMembers(NamedTuple):
    """Some of one camera's tracklets."""

    numbers: Ints
    points: Floats  # pooled, and of unit length
    frames: Ints  # how many were pooled
    total: int  # of the camera's tracklets, members or not

    def places(self, numbers: Ints) -> Ints:
        return np.asarray((numbers[:, None] == self.numbers).argmax(1))


@dataclass(frozen=True)
class Lineup:
    queries: LineupMembers
    gallery: LineupMembers
    scale: Scale

    def describe(self, queries: Ints, candidates: Ints) -> Floats:
        """Returns a row for each pair of a query and a candidate. Both must be members."""
        rows, columns = self.queries.places(queries), self.gallery.places(candidates)
        forward, backward = self._directions
        similarity = forward.across[rows, columns]
        # Whether the tracklets that resemble one side also resemble those near the other.
        circles = (backward.circles[rows] @ forward.across * forward.circles[columns]).sum(1)
        features = [
            *(similarity, circles, 5 * (similarity * self.scale.spread + self.scale.location)),
            *forward.describe(rows, columns),
            *backward.describe(columns, rows),
            *(20 * self.scale.spread, 20 * self.scale.location, self.scale.noise),
        ]
        return np.stack(np.broadcast_arrays(*features), -1, dtype=np.float32) / 3

    def contested(self, queries: Ints, candidates: Ints) -> Bools:
        """For each pair, whether another query is more like the candidate."""
        columns = self._directions[0].across[:, self.gallery.places(candidates)]
        return np.asarray(columns.argmax(0) != self.queries.places(queries))

    @cached_property
    def _directions(self) -> tuple["_Direction", "_Direction"]:
        across = self.scale.standard(self.queries.points @ self.gallery.points.T)
        spread = self.scale.spread
        return _Direction(across, self.gallery, spread), _Direction(across.T, self.queries, spread)


class _Direction:
    """One camera's tracklets are the seekers, in the rows, and the other's their candidates."""

    def __init__(self, across: Floats, candidates: LineupMembers, spread: float) -> None:
        self.across = across
        self._frames = candidates.frames
        self._within = candidates.points @ candidates.points.T / spread
        np.fill_diagonal(self._within, _NOBODY)
        closeness = np.exp(self._within - self._within.max(1, keepdims=True))
        self.circles = closeness / closeness.sum(1, keepdims=True)
        self._neighbours, self._claims = _best(self._within), _best(across.T)

        best, count = _best(across), len(self._within)
        mutual = across.argmax(0)[across.argmax(1)] == np.arange(len(across))
        self._site: list[float] = [
            *(np.log(count), 3 / count, np.log(max(candidates.total / count, 1))),
            *np.quantile(best[:, 0], [0.2, 0.5, 0.8]),
            *np.median(best[:, [1, 3]], 0),
            *(3 * mutual.mean(), best[mutual, 0].mean(), (best[:, 0] - best[:, 1])[mutual].mean()),
            *np.quantile(self._neighbours[:, 0], [0.2, 0.5, 0.8]),
            *np.median(self._neighbours[:, [1, 3]], 0),
        ]

    def describe(self, seekers: Ints, candidates: Ints) -> list[Floats | float]:
        pairs = np.arange(len(seekers))
        others, alike = self.across[seekers], self._within[candidates]
        others[pairs, candidates] = _NOBODY
        best, rival = _best(others), others.argmax(1)
        # A rival that has a better match of its own is less of one.
        claims = self._claims[rival]
        taken = np.where(self.across[seekers, rival] < claims[:, 0], claims[:, 0], claims[:, 1])
        return [
            *(best[:, 0], best[:, 1], best[:, 2:].mean(1), taken, alike[pairs, rival]),
            (others.sum(1) - _NOBODY) / max(others.shape[1] - 1, 1),
            *(np.where(alike < most, others, _NOBODY).max(1) for most in _OTHER_PERSON),
            (self.circles[candidates] * others).sum(1),
            *(self._neighbours[candidates, 0], self._neighbours[candidates, 1:].mean(1)),
            3 / np.sqrt(self._frames[candidates]),
            *self._site,
        ]


def _best(similarities: Floats) -> Floats:
    """Returns each row's highest, in falling order."""
    padded = np.hstack([similarities, np.full((len(similarities), _RIVALS), _NOBODY, np.float32)])
    return np.sort(padded, 1)[:, : -_RIVALS - 1 : -1]
