"""Grows the trees of both profiles, all trees at once and a level at a time."""

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.verify.compiled import vectorised
from rlgui.verify.trees.forest import Forest


def grow_cohort_trees(
    forest: Forest, genuine: Floats, cohort: Floats, candidates: int, rng: np.random.Generator
) -> None:
    """Part a person from a cohort: each node takes the best, by Gini, of a few random splits."""
    points = np.concatenate([genuine, cohort]).astype(np.float32)
    (count, width), trees = points.shape, forest.trees[:, None]
    # Both classes get the same total mass, that of the person's samples.
    weight = np.float32(len(genuine) / len(cohort))
    own = np.tile(np.arange(count), (len(trees), 1))
    order = (rng.permuted(own, axis=1) + trees * count).ravel().astype(np.uint32)
    # For each point in each tree: twice its cell, numbered through the level, plus its class.
    kind = (2 * trees + (own >= len(genuine))).ravel().astype(np.uint32)
    for depth in range(forest.max_depth):
        level, cells = 1 << depth, len(trees) << depth
        feature = rng.integers(width, size=(candidates, cells))
        members = _two_members(kind, order, int(rng.integers(count)), cells) % count
        between = rng.random(feature.shape, np.float32)
        chosen = _split_level(points, kind, members, feature, between, weight)
        for held, new in zip((forest.feature, forest.split), chosen, strict=True):
            held[:, level : 2 * level] = new.reshape(-1, level)
    at_leaves = np.bincount(kind, minlength=2 * len(trees) * forest.leaf_count)
    mass = at_leaves.reshape(len(trees), -1, 2) * np.array([1, weight], np.float32)
    for depth in range(forest.max_depth, -1, -1):
        forest.mass[:, 1 << depth : 2 << depth] = mass
        mass = mass[:, 0:-1:2] + mass[:, 1::2]


@vectorised
def _two_members(kind: Ints, order: Ints, shift: int, cells: int) -> Ints:
    """Draws two points of each cell to split between, one of each class where it has both."""
    members, start = np.zeros((cells, 2), np.intp), len(order) - shift
    for part in (order[:start][::-1], order[start:][::-1]):
        for at in part:
            members[kind[at] >> 1, 0] = members[kind[at] >> 1, 1] = at
    for stretch in (order[start:], order[:start]):
        for at in stretch:
            members[kind[at] >> 1, kind[at] & 1] = at
    return members


@vectorised
def _split_level(
    points: Floats, kind: Ints, members: Ints, feature: Ints, between: Floats, weight: np.float32
) -> tuple[Ints, Floats]:
    """Returns each cell's best feature and split, and moves `kind` down a level by them."""
    (tries, cells), count = feature.shape, len(points)
    split, counts = np.empty_like(between), np.zeros((cells, tries, 2, 2), np.float32)
    for attempt, cell in np.ndindex(tries, cells):
        low = points[members[cell, 0], feature[attempt, cell]]
        high = points[members[cell, 1], feature[attempt, cell]]
        split[attempt, cell] = low + (high - low) * between[attempt, cell]
    for kinds in kind.reshape(-1, count):
        for point in range(count):
            cell, side = np.uintp(kinds[point] >> 1), np.uintp(kinds[point] & 1)
            for attempt in range(tries):
                right = points[point, np.uintp(feature[attempt, cell])] > split[attempt, cell]
                counts[cell, attempt, np.uintp(right), side] += 1
    features, splits = feature[0].copy(), split[0].copy()
    for cell in range(cells):
        least = np.float32(np.inf)
        for attempt in range(tries):
            impurity = np.float32(0)
            for way in range(2):
                own, other = counts[cell, attempt, way, 0], counts[cell, attempt, way, 1] * weight
                impurity += own * other / (own + other + np.float32(1e-9))
            if impurity < least:
                least = impurity
                features[cell], splits[cell] = feature[attempt, cell], split[attempt, cell]
    for kinds in kind.reshape(-1, count):
        for point in range(count):
            cell, side = np.uintp(kinds[point] >> 1), np.uintp(kinds[point] & 1)
            right = points[point, features[cell]] > splits[cell]
            kinds[point] = 2 * (2 * np.intp(cell) + right) + np.intp(side)
    return features, splits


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
