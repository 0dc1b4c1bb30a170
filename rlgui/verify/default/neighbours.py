"""Measures how far a sample lies from the nearest few of a set of remembered samples."""

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.verify.compiled import vectorised


@vectorised
def squared_distances(points: Floats, chosen: Bools, point: Floats) -> Floats:
    """To each chosen row. The others are infinitely far."""
    if len(chosen) != len(points) or points.shape[1] != len(point):
        raise ValueError("A record has another size.")
    distances = np.full(len(points), np.inf, np.float32)
    for row in range(len(points)):
        if chosen[row]:
            total = np.float32(0)
            for at in range(len(point)):
                offset = points[row, at] - point[at]
                total += offset * offset
            distances[row] = total
    return distances


@vectorised
def local_centre(
    points: Floats, chosen: Bools, point: Floats, count: int, sharpness: float
) -> tuple[float, Ints, Floats]:
    """The distance to a weighted mean of the nearest chosen rows, those rows, and their weights.

    Averaging takes out the references' own noise. The weights fall so steeply that one reference
    in a new place, such as another pocket, stands by itself. The distance is the square of the mean
    absolute offset, so that one long pause does not decide, and is infinite if no row is chosen.
    """
    distances = squared_distances(points, chosen, point)
    rows, least = np.zeros(count, np.intp), np.full(count, np.inf, np.float32)
    for row, distance in enumerate(distances):
        if distance < least[-1]:
            at = count - 1
            while at and least[at - 1] > distance:
                rows[at], least[at] = rows[at - 1], least[at - 1]
                at -= 1
            rows[at], least[at] = row, distance
    found = int((least < np.inf).sum())
    weights, offset = np.zeros(found), point.astype(np.float64)
    if not found:
        return np.inf, rows[:0], weights
    for at in range(found):
        weights[at] = ((least[0] + 1e-9) / (least[at] + 1e-9)) ** sharpness
    weights /= weights.sum()
    for at in range(found):
        for axis in range(len(point)):
            offset[axis] -= weights[at] * points[rows[at], axis]
    # A centre that rests on few samples is itself out by this much.
    noise = 1 + (weights * weights).sum()
    return np.abs(offset).mean() ** 2 / noise + 1e-9, rows[:found], weights


@vectorised
def own_distance(
    held: Floats, rows: Ints, weights: Floats, values: Floats, deviations: Floats
) -> float:
    """From a local centre in the features' own units, each scaled by the person's deviation."""
    if held.shape[1] != len(values) or len(deviations) != len(values):
        raise ValueError("A record has another size.")
    scale, total = np.sqrt(1 + (weights * weights).sum()), 0.0
    for axis in range(len(values)):
        offset = values[axis]
        for at, row in enumerate(rows):
            offset -= weights[at] * held[row, axis]
        total += np.log1p(abs(offset) / (scale * deviations[axis]))
    return total / len(values) + 1e-3
