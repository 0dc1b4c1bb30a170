"""Grows the trees of both profiles, all trees at once and a level at a time."""

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.verify.forest import GENUINE, IMPOSTOR, Forest


def grow_cohort_trees(
    forest: Forest, genuine: Floats, cohort: Floats, candidates: int, rng: np.random.Generator
) -> None:
    """Part a person from a cohort: each node takes the best, by Gini, of a few random splits."""
    points = np.concatenate([genuine, cohort]).astype(np.float32)
    count, width = points.shape
    trees = forest.trees[:, None]
    side = (np.arange(count) >= len(genuine)).astype(np.intp)
    # Both classes get the same total mass, that of the person's samples.
    weight = np.array([1.0, len(genuine) / len(cohort)], np.float32)
    row_starts = (np.arange(count) * width)[:, None]
    node = np.zeros((len(trees), count), np.intp)  # position within the level

    for depth in range(forest.max_depth):
        level = 1 << depth
        cell = node + trees * level
        cells = len(trees) * level
        feature = rng.integers(width, size=(cells, candidates))
        first, second = _two_members(cell, side, cells, rng)
        low, high = points[first[:, None], feature], points[second[:, None], feature]
        split = low + (high - low) * rng.random(feature.shape, np.float32)

        right = points.take(feature[cell] + row_starts) > split[cell]
        bins = (cell * 2 + side)[..., None] * candidates + np.arange(candidates)
        counts = np.bincount((bins * 2 + right).ravel(), minlength=cells * candidates * 4)
        mass = counts.reshape(cells, 2, candidates, 2) * weight[:, None, None]
        impurity = (mass[:, 0] * mass[:, 1] / (mass[:, 0] + mass[:, 1] + 1e-9)).sum(-1)
        best = impurity.argmin(1)

        chosen = np.arange(cells), best
        forest.feature[:, level : 2 * level] = feature[chosen].reshape(-1, level)
        forest.split[:, level : 2 * level] = split[chosen].reshape(-1, level)
        node = node * 2 + np.take_along_axis(right, best[cell][..., None], -1)[..., 0]

    leaves = (node + forest.leaf_count).T
    forest.mass[..., GENUINE] = forest.visits(leaves[: len(genuine)])
    forest.mass[..., IMPOSTOR] = forest.visits(leaves[len(genuine) :]) * weight[IMPOSTOR]


def _two_members(cell: Ints, side: Ints, cells: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Two random points of each cell, one of each class where it has both, to split between."""
    count = len(side)
    ticket = rng.integers(1 << 20, size=(2, *cell.shape))
    ticket[GENUINE] += (side == GENUINE) << 20
    ticket[IMPOSTOR] += (side == IMPOSTOR) << 20
    # An empty cell keeps an arbitrary point, whose ticket any member beats.
    winner = rng.integers(count, size=(2, cells))
    for drawn, best in zip(ticket, winner, strict=True):
        np.maximum.at(best, cell.ravel(), ((drawn + 1) * count + np.arange(count)).ravel())
    return winner[GENUINE] % count, winner[IMPOSTOR] % count


def grow_random_space_trees(forest: Forest, width: int, rng: np.random.Generator) -> None:
    """Split an unsplit forest without looking at data, for points scaled to the unit cube.

    Each tree has its own workspace around a random centre, as half-space trees do, and each node
    cuts a random feature at a random place within its part of it.
    """
    centre = rng.random((len(forest.trees), 1, width), np.float32)
    reach = np.maximum(centre, 1 - centre)
    low, high = centre - reach, centre + reach
    for depth in range(forest.max_depth):
        level = 1 << depth
        feature = rng.integers(width, size=(len(forest.trees), level, 1))
        start, end = np.take_along_axis(low, feature, 2), np.take_along_axis(high, feature, 2)
        split = start + (end - start) * rng.random(feature.shape, np.float32)
        forest.feature[:, level : 2 * level] = feature[..., 0]
        forest.split[:, level : 2 * level] = split[..., 0]
        low, high = low.repeat(2, 1), high.repeat(2, 1)
        np.put_along_axis(high[:, 0::2], feature, split, 2)
        np.put_along_axis(low[:, 1::2], feature, split, 2)
