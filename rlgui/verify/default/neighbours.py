"""Measures how far a sample lies from the nearest few of a set of remembered samples."""

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.verify.compiled import vectorised
from rlgui.verify.records import Role

_LAST_REFERENCE_ROLE = Role.ACCEPTED.value


@vectorised
def squared_distances(points: Floats, chosen: Bools, point: Floats) -> Floats:
    """Measures the distance to each chosen row. The others are infinitely far."""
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
def _least(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """Returns the rows of up to so many finite distances, least first, and those distances."""
    rows, least = np.zeros(count, np.intp), np.full(count, np.inf, np.float32)
    for row, distance in enumerate(distances):
        if distance < least[count - 1]:
            at = count - 1
            while at and least[at - 1] > distance:
                rows[at], least[at] = rows[at - 1], least[at - 1]
                at -= 1
            rows[at], least[at] = row, distance
    found = int((least < np.inf).sum())
    return rows[:found], least[:found]


@vectorised
def local_centre(
    points: Floats, chosen: Bools, point: Floats, count: int, sharpness: float
) -> tuple[float, Ints, Floats]:
    """The distance to a weighted mean of the nearest chosen rows, those rows, and their weights.

    Averaging takes out the references' own noise. The weights fall so steeply that one reference
    in a new place, such as another pocket, stands by itself. The distance is the square of the mean
    absolute offset, so that one long pause does not decide, and is infinite if no row is chosen.
    """
    rows, least = _least(squared_distances(points, chosen, point), count)
    found = len(rows)
    weights, offset = np.zeros(found), point.astype(np.float64)
    if not found:
        return np.inf, rows, weights
    for at in range(found):
        weights[at] = ((least[0] + 1e-9) / (least[at] + 1e-9)) ** sharpness
    weights /= weights.sum()
    for at in range(found):
        weight, reference = weights[at], points[rows[at]]
        for axis in range(len(point)):
            offset[axis] -= weight * reference[axis]
    # A centre that rests on few samples is itself out by this much.
    noise = 1 + (weights * weights).sum()
    return np.abs(offset).mean() ** 2 / noise + 1e-9, rows, weights


@vectorised
def reference_distance(
    points: Floats, roles: Ints, point: Floats, count: int, sharpness: float
) -> float:
    """Returns the distance to the local centre of a record's references."""
    return local_centre(points, roles <= _LAST_REFERENCE_ROLE, point, count, sharpness)[0]


@vectorised
def stranger_distance(
    points: Floats,
    samples: Ints,
    claims: Ints,
    claimed: int,
    point: Floats,
    count: int,
    sharpness: float,
) -> float:
    """Those who claimed this very name are left out, or a new habit would count against it."""
    if not len(samples) == len(claims) == len(points):
        raise ValueError("The strangers have another size.")
    chosen = np.empty(len(points), np.bool_)
    for row in range(len(points)):
        is_itself = points[row, 0] == point[0]  # this very sample, under another name
        chosen[row] = (samples[row] > 0) & (claims[row] != claimed) & ~is_itself
    return local_centre(points, chosen, point, count, sharpness)[0]


@vectorised
def nearest_landmarks(landmarks: Floats, point: Floats, count: int) -> Ints:
    """Returns the rows of the people who have a landmark nearest to the point."""
    people, each, width = landmarks.shape
    flat = landmarks.reshape(people * each, width)
    distances = squared_distances(flat, np.ones(len(flat), np.bool_), point)
    least = np.full(people, np.inf, np.float32)
    for row in range(len(flat)):
        least[row // each] = min(least[row // each], distances[row])
    return _least(least, count)[0]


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
