"""Grows the trees of both profiles, all trees at once and a level at a time."""

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.verify.trees.forest import Forest


def grow_cohort_trees(
    forest: Forest, genuine: Floats, cohort: Floats, candidates: int, rng: np.random.Generator
) -> None:
    """Part a person from a cohort: each node takes the best, by Gini, of a few random splits."""
    points = np.concatenate([genuine, cohort]).astype(np.float32)
    count, width = points.shape
    trees = forest.trees[:, None]
    side = (np.arange(count) >= len(genuine)).astype(np.intp)
    # Both classes get the same total mass, that of the person's samples.
    weight = np.float32(len(genuine) / len(cohort))
    by_feature, own = np.ascontiguousarray(points.T), np.arange(count)
    order = (rng.permuted(np.tile(own, (len(trees), 1)), axis=1) + trees * count).ravel()
    everyone, tries = np.arange(order.size), np.arange(candidates)[:, None]
    own, side = np.tile(own, len(trees)), np.tile(side, len(trees))
    cell = np.repeat(forest.trees, count)  # numbered through all trees, within the level
    for depth in range(forest.max_depth):
        level = 1 << depth
        cells, kind = len(trees) * level, 2 * cell + side
        feature = rng.integers(width, size=(candidates, cells))
        members = own[_two_members(kind, np.roll(order, rng.integers(count)), cells)]
        low, high = (by_feature.take(feature * count + member) for member in members.T)
        split = low + (high - low) * rng.random(feature.shape, np.float32)
        right = by_feature.take((feature * count).take(cell, 1) + own) > split.take(cell, 1)
        bins = right * (2 * cells) + tries * (4 * cells) + kind
        counts = np.bincount(bins.ravel(), minlength=4 * candidates * cells).astype(np.float32)
        own_mass, other_mass = counts[0::2], counts[1::2] * weight
        impurity = (own_mass * other_mass / (own_mass + other_mass + 1e-9)).reshape(-1, 2, cells)
        best = (impurity[:, 0] + impurity[:, 1]).argmin(0)
        chosen = best * cells + np.arange(cells)
        forest.feature[:, level : 2 * level] = feature.take(chosen).reshape(-1, level)
        forest.split[:, level : 2 * level] = split.take(chosen).reshape(-1, level)
        cell = 2 * cell + right.take(best.take(cell) * order.size + everyone)
    at_leaves = np.bincount(2 * cell + side, minlength=2 * len(trees) * forest.leaf_count)
    mass = at_leaves.reshape(len(trees), -1, 2) * np.array([1, weight], np.float32)
    for depth in range(forest.max_depth, -1, -1):
        forest.mass[:, 1 << depth : 2 << depth] = mass
        mass = mass[:, 0:-1:2] + mass[:, 1::2]


def _two_members(kind: Ints, order: Ints, cells: int) -> Ints:
    """Two points of each cell, one of each class where it has both, to split between.

    `kind` is twice a point's cell plus its class. Of the points written to a place in this random
    order, the last stays.
    """
    kind, anyone = kind.take(order), np.zeros(cells, np.intp)
    anyone[kind[::-1] >> 1] = order[::-1].copy()
    members = anyone.repeat(2)
    members[kind] = order
    return members.reshape(-1, 2)


def grow_random_space_trees(forest: Forest, width: int, rng: np.random.Generator) -> None:
    """Split an unsplit forest without looking at data, for points scaled to the unit cube.

    As in Tan, Ting and Liu's half-space trees, each tree has its own workspace s ± 2·max(s, 1 − s)
    around a random point s, and each node halves its part of that along a random feature.
    """
    centre = rng.random((len(forest.trees), 1, width), np.float32)
    reach = 2 * np.maximum(centre, 1 - centre)
    low, high = centre - reach, centre + reach
    for depth in range(forest.max_depth):
        level = 1 << depth
        feature = rng.integers(width, size=(len(forest.trees), level, 1))
        start, end = np.take_along_axis(low, feature, 2), np.take_along_axis(high, feature, 2)
        split = (start + end) / 2
        forest.feature[:, level : 2 * level] = feature[..., 0]
        forest.split[:, level : 2 * level] = split[..., 0]
        low, high = low.repeat(2, 1), high.repeat(2, 1)
        np.put_along_axis(high[:, 0::2], feature, split, 2)
        np.put_along_axis(low[:, 1::2], feature, split, 2)
