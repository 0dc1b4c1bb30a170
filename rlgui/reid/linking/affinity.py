"""How strongly each tracklet is tied to the few that look most like it.

In each camera, a tracklet has one unit of belief to share among its lookalikes and "nobody here".
A person who left twenty tracklets there gets a twentieth on each, so one rule serves a doorway that
everyone passes once and a room in which a few people stay.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.sparse import coo_array, csr_array

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job, Progress

_PER_CAMERA, _KEPT = 40, 80
_CELLS_AT_ONCE = 8_000_000
_SAMPLED, _LIKELY_TRUE = 600, 0.44
# Lookalikes within this share of the best similarity are counted as one person's.
_AS_ALIKE, _USUAL_REPEATS, _MOST_REPEATS = 0.56, 1.7, 9.0
# The ranks at which a tracklet's lookalikes are strangers, in repeats.
_STRANGERS_FROM, _STRANGERS_SPAN = 1.5, 2.75
_STRANGERS_WEIGHT, _CROWDED = 0.52, 0.25
# Light and pose make any two tracklets of one camera more alike.
_OWN_CAMERA = 0.46
_TEMPERATURE, _NOBODY, _NOBODY_BY_REPEATS = 0.083, 0.2, -0.085
_FAINT = 0.3
_AT_ONCE_WEIGHT, _BALANCINGS = -0.4, 8


@dataclass(frozen=True)
class Affinities:
    weights: csr_array  # symmetric; negative for two that were in one picture at once
    points: Floats
    repeats: float  # how many tracklets a person leaves in a camera, over the usual

    def closest(self, tracklet: int, most: int) -> Ints:
        span = slice(*self.weights.indptr[tracklet : tracklet + 2])
        weights = self.weights.data[span]
        best = np.argsort(-weights, kind="stable")[:most]
        return np.asarray(self.weights.indices[span][best[weights[best] > 0]])

    def weakened(self, pairs: Ints, factor: float) -> "Affinities":
        marked = _symmetric(pairs[:, 0], pairs[:, 1], np.ones(len(pairs)), self.weights.shape[0])
        return replace(self, weights=self.weights - (1 - factor) * self.weights * marked.sign())

    def among(self, kept: Bools) -> "Affinities":
        """The others are tied to nobody."""
        return replace(self, weights=csr_array(self.weights * kept * kept[:, None]))


def measure_affinities(points: Floats, cameras: Ints, at_once: Ints) -> Job[Affinities]:
    """`points` have unit length, and `at_once` has a row for each pair that was seen together."""
    count = len(points)
    cameras = np.unique(cameras, return_inverse=True)[1]
    together = _symmetric(at_once[:, 0], at_once[:, 1], np.ones(len(at_once)), count)
    nearest = _Nearest(points, cameras, together)
    repeats = nearest.repeats()
    first = round(repeats * _STRANGERS_FROM)
    ranks = first, first + round(repeats * _STRANGERS_SPAN) + 1
    strangers = np.zeros((count, cameras.max() + 1), np.float32)
    found = []
    for start in range(0, count, step := max(_CELLS_AT_ONCE // count, 1)):
        yield Progress("Comparing tracklets", start / count)
        rows = np.arange(start, min(start + step, count))
        alike, others = nearest.by_camera(rows)
        for camera, each in enumerate(alike):
            # In a small camera, the last ranks are opposites rather than usual strangers.
            middle = nearest.sizes[camera] // 2
            strangers[rows, camera] = each[
                :, min(ranks[0], middle) : min(ranks[1], middle + 1)
            ].mean(1)
        values, columns = np.hstack(alike), np.hstack(others)
        fair = np.where(cameras[columns] == cameras[rows, None], _OWN_CAMERA * values, values)
        best = np.argsort(-fair, 1, kind="stable")[:, :_KEPT]
        values, columns = np.take_along_axis(values, best, 1), np.take_along_axis(columns, best, 1)
        real = values > -1
        found.append((rows.repeat(real.sum(1)), columns[real], values[real]))
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    graph = _symmetric(rows, columns, values + 2, count).tocoo()
    relative = repeats / _USUAL_REPEATS
    shares = _shares(graph.row, graph.col, graph.data - 2, cameras, strangers.clip(-0.2), relative)
    weights = csr_array((shares, (graph.row, graph.col)), graph.shape) + _AT_ONCE_WEIGHT * together
    return Affinities(weights, points, relative)


def seen_at_once(videos: Ints, starts: Floats, ends: Floats) -> Ints:
    """Returns the pairs of tracklets that are in one video at one time. −1 is no video."""
    # A track that breaks often begins again before its last box has gone.
    starts, ends, pairs = starts + 0.15, ends - 0.15, [np.zeros((0, 2), np.intp)]
    for video in np.unique(videos[videos >= 0]):
        members = np.flatnonzero((videos == video) & (ends > starts))
        members = members[np.argsort(starts[members], kind="stable")]
        for at, until in enumerate(np.searchsorted(starts[members], ends[members]).tolist()):
            later = members[at + 1 : min(until, at + 1 + 4 * _KEPT)]
            pairs.append(np.column_stack([np.full_like(later, members[at]), later]))
    return np.concatenate(pairs)


class _Nearest:
    def __init__(self, points: Floats, cameras: Ints, together: csr_array) -> None:
        self._cameras, self._together = cameras, together
        self._order, self.sizes = np.argsort(cameras, kind="stable"), np.bincount(cameras)
        self._places = np.argsort(self._order)
        self._points = torch.from_numpy(np.ascontiguousarray(points[self._order], np.float32))

    def by_camera(self, rows: Ints) -> tuple[list[Floats], list[Ints]]:
        """Their best similarities in each camera, in falling order, and whose those are."""
        alike = self._points[self._places[rows]] @ self._points.T
        barred = self._together[rows].tocoo()
        alike.numpy()[barred.row, self._places[barred.col]] = -1
        alike.numpy()[np.arange(len(rows)), self._places[rows]] = -1
        parts = torch.split(alike, self.sizes.tolist(), 1)
        best = [part.topk(min(_PER_CAMERA, part.shape[1])) for part in parts]
        starts = np.cumsum(self.sizes) - self.sizes
        whose = [
            self._order[at + each.indices.numpy()] for at, each in zip(starts, best, strict=True)
        ]
        return [each.values.numpy() for each in best], whose

    def repeats(self) -> float:
        """From the better of the best matches, which are likely to be true ones."""
        count, several = len(self._cameras), len(self.sizes) > 1
        rows = np.unique(np.linspace(0, count - 1, _SAMPLED).astype(int))
        rows = rows[:: max(len(rows) * count // (4 * _CELLS_AT_ONCE), 1)]
        bests, counts = [], []
        for camera, alike in enumerate(self.by_camera(rows)[0]):
            alike = alike[self._cameras[rows] != camera] if several else alike
            bests.append(alike[:, 0])
            counts.append((alike > _AS_ALIKE * alike[:, :1]).sum(1) + (not several))
        best = np.concatenate(bests)
        # With many cameras, most of them have not seen a given person.
        good = best >= np.quantile(best, 1 - _LIKELY_TRUE / max(len(self.sizes) - 1, 2))
        return float(np.clip(np.concatenate(counts)[good].mean(), 1, _MOST_REPEATS))


def _shares(
    rows: Ints, columns: Ints, alike: Floats, cameras: Ints, strangers: Floats, repeats: float
) -> Floats:
    width = strangers.shape[1]
    ours, theirs = rows * width + cameras[columns], columns * width + cameras[rows]
    usual = (strangers.ravel()[ours] + strangers.ravel()[theirs]) / 2
    # Among thousands, even the best stranger is very alike, and all of that is discounted.
    lead = alike - _STRANGERS_WEIGHT * usual - (usual - _CROWDED).clip(0) / repeats**2
    lead = np.where(cameras[rows] == cameras[columns], _OWN_CAMERA * lead, lead)
    odds = np.exp((lead - _NOBODY - _NOBODY_BY_REPEATS * np.log(repeats)) / _TEMPERATURE)
    # Among a few people, faint ties to everyone else would add up, and join them all.
    odds *= (alike / _FAINT).clip(0, 1) ** 2
    # Sinkhorn's balancing, so that a lookalike who has a better match of their own gets less.
    scales = np.ones(strangers.size)
    for _ in range(_BALANCINGS):
        scales = np.sqrt(scales / (np.bincount(ours, odds * scales[theirs], len(scales)) + 1))
    return np.asarray(odds * scales[ours] * scales[theirs])


def _symmetric(rows: Ints, columns: Ints, values: Floats, count: int) -> csr_array:
    """The values must be positive."""
    one_way = coo_array((values, (rows, columns)), (count, count)).tocsr()
    return one_way.maximum(one_way.T)
