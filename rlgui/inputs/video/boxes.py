"""Geometry of boxes, each of which begins left, top, right, bottom, in pixels from 0."""

import numpy as np

from rlgui.arrays import Floats, Pixels

_LEAST_SIDE = 4


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, 2:4] - boxes[:, :2]).clip(0).prod(1))


def intersections(first: Floats, second: Floats) -> Floats:
    low = np.maximum(first[:, None, :2], second[:, :2])
    return np.asarray((np.minimum(first[:, None, 2:4], second[:, 2:4]) - low).clip(0).prod(2))


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, of each with each."""
    shared = intersections(first, second)
    return np.asarray(shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9))


def crop(picture: Pixels, box: Floats) -> Pixels | None:
    """Returns None if next to nothing of the box lies within the picture."""
    left, top, right, bottom = (max(round(edge), 0) for edge in box[:4].tolist())
    inside = picture[top:bottom, left:right]
    return inside if min(inside.shape[:2]) >= _LEAST_SIDE else None


def boxes_at(path: Floats, times: Floats) -> Floats:
    """`path` has a row for each look: its time, and the box then."""
    return np.column_stack([np.interp(times, path[:, 0], edge) for edge in path.T[1:]])
