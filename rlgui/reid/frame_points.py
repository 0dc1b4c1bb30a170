"""The frames of all tracklets as points, fetched only when an episode first needs them."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.jobs import Job
from rlgui.reid.episode import Side
from rlgui.reid.space import Metric

# The features of these frames of these tracklets, a row for each.
Fetch: TypeAlias = Callable[[Ints, Ints], Job[Floats]]

_FETCH_AT_ONCE = 2048


def reading_order(length: int, rng: np.random.Generator | None = None) -> Ints:
    """Random with `rng`. Otherwise each next frame lies far from those read: ½, ¼, ¾, ⅛ …"""
    if rng:
        return rng.permutation(length)
    bits = length.bit_length()
    counts = np.arange(1, 2**bits + 1)
    mirrored = sum(((counts >> bit) & 1) << (bits - 1 - bit) for bit in range(bits))
    frames = (np.asarray(mirrored) * length) >> bits
    return np.asarray(frames[np.sort(np.unique(frames, return_index=True)[1])])


class FramePoints:
    def __init__(self, orders: list[Ints], cameras: Ints, space: Metric, fetch: Fetch) -> None:
        self.cameras = cameras
        self.space = space
        self.lengths: Ints = np.array([len(order) for order in orders])
        self._fetch = fetch
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._frames = np.concatenate(orders)
        self._points = np.zeros((len(self._frames), space.basis.shape[1]), np.float32)
        self._known = np.zeros(len(self._frames), bool)

    def extend(self, orders: list[Ints], cameras: Ints) -> None:
        new = FramePoints(orders, cameras, self.space, self._fetch)
        new._starts += len(self._frames)
        for name in ("cameras", "lengths", "_starts", "_frames", "_points", "_known"):
            setattr(self, name, np.concatenate([getattr(self, name), getattr(new, name)]))

    def frames(self, tracklets: Ints, steps: int) -> Ints:
        """(tracklets, steps): the frame that each step reads. A short tracklet repeats."""
        return self._frames[self._rows(tracklets, steps)]

    def read(self, tracklets: Ints, steps: int, whitening: Floats | None = None) -> Job[Side]:
        rows = self._rows(tracklets, steps)
        missing = np.unique(rows[~self._known[rows]])
        for start in range(0, len(missing), _FETCH_AT_ONCE):
            some = missing[start : start + _FETCH_AT_ONCE]
            owners = np.searchsorted(self._starts, some, "right") - 1
            features = yield from self._fetch(owners, self._frames[some])
            # In double precision, a point does not depend on what else was fetched with it.
            self._points[some] = self.space.reduce(features.astype(float), self.cameras[owners])
            self._known[some] = True
        points: Floats = self._points[rows.ravel()]
        if whitening is not None:
            points = points @ whitening
        return Side(points.reshape(*rows.shape, points.shape[1]), self.lengths[tracklets])

    def means(self, tracklets: Ints, frames: int) -> Job[Floats]:
        """Returns the mean of each one's first frames."""
        means = np.zeros((len(tracklets), self._points.shape[1]), np.float32)
        for start in range(0, len(tracklets), _FETCH_AT_ONCE):
            side = yield from self.read(tracklets[start : start + _FETCH_AT_ONCE], frames)
            sums = (side.points * side.fresh[..., None]).sum(1)
            means[start : start + _FETCH_AT_ONCE] = sums / side.fresh.sum(1, keepdims=True)
        return means

    def _rows(self, tracklets: Ints, steps: int) -> Ints:
        return self._starts[tracklets, None] + np.arange(steps) % self.lengths[tracklets, None]
