"""Looks closer at the parts of a large picture in which people are too small for one look."""

from collections.abc import Iterator
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from rlgui.arrays import Bools, Floats, Pixels
from rlgui.inputs.video.boxes import areas, intersections, overlaps
from rlgui.inputs.video.tracking import SURE

if TYPE_CHECKING:
    from rlgui.inputs.video.detectors import Detector

_WORTH_TILING = 1.25  # times the detector's reach
_WELL_SEEN = 0.12  # the height of a person who needs no closer look, as a share of that reach
_OVERLAP, _MARGIN = 0.15, 0.15  # of two tiles; around a box or a change
_BORDER_STEP, _PLAIN, _LEAST_SCENE = 4, 6, 240  # in pixels, grey levels, and pixels
_EDGE_PIXELS, _SAME_BOX, _PART_OF = 3, 0.45, 0.7


def find_people(detector: "Detector", picture: Pixels, changed: Bools, before: Floats) -> Floats:
    """`changed` marks on a coarse grid what moved since the look that found the people `before`.

    Plain borders are cut off first, since they spoil some detectors' boxes and waste their reach.
    """
    rows, columns = _within_borders(picture)
    corner = np.array([columns.start, rows.start, columns.start, rows.start, 0], np.float32)
    cells = _cells(np.array([*corner[:2], columns.stop, rows.stop]), len(changed) / len(picture), 0)
    return _search(detector, picture[rows, columns], changed[cells], before - corner) + corner


def _within_borders(picture: Pixels) -> tuple[slice, slice]:
    coarse, spans = picture[::_BORDER_STEP, ::_BORDER_STEP, 1], []
    for axis, side in enumerate(picture.shape[:2]):
        busy = np.flatnonzero(np.ptp(coarse, axis=1 - axis) > _PLAIN) * _BORDER_STEP
        first, last = (
            (int(busy[0]), min(int(busy[-1]) + _BORDER_STEP, side)) if len(busy) else (0, 0)
        )
        spans.append(slice(first, last) if last - first >= _LEAST_SCENE else slice(0, side))
    return spans[0], spans[1]


def _search(detector: "Detector", picture: Pixels, changed: Bools, before: Floats) -> Floats:
    """Only what is unexplained gets a closer look, so a scene of large people costs no more."""
    found, shape = detector.find(picture), np.array(picture.shape[:2])
    reach = np.minimum(detector.reach, shape)
    if (shape <= _WORTH_TILING * reach).all():
        return found
    wanted, scale = changed.copy(), len(changed) / len(picture)
    least = _WELL_SEEN * min(detector.reach) * (shape / reach).max()
    known = np.vstack([before, found])
    large = known[:, 3] - known[:, 1] >= least
    for box in known[large & (known[:, 4] >= SURE)]:
        wanted[_cells(box, scale)] = False
    for box in known[~large]:
        wanted[_cells(box, scale)] = True
    closer = [_found_in(detector, picture, tile) for tile in _tiles(wanted, shape, reach)]
    return _each_once(np.vstack([found[:0], *closer]), found, least)


def _cells(box: Floats, scale: float, share: float = _MARGIN) -> tuple[slice, slice]:
    margin = share * (box[3] - box[1]) * np.array([-1, -1, 1, 1])
    left, top, right, bottom = ((box[:4] + margin) * scale).clip(0).astype(int).tolist()
    return slice(top, bottom + 1), slice(left, right + 1)


def _tiles(wanted: Bools, shape: Floats, reach: Floats) -> Iterator[tuple[slice, slice]]:
    """Yields the fewest tiles on a grid over what is wanted, leaving out those that have none."""
    if not len(points := (np.argwhere(wanted) + 0.5) * shape / wanted.shape):
        return
    starts = []
    for low, high, side, whole in zip(points.min(0), points.max(0), reach, shape, strict=True):
        spare = max(high - low - side, 0)
        count = 1 + ceil(spare / (side * (1 - _OVERLAP)))
        first = (low + high - side - spare) / 2
        starts.append(np.linspace(first, first + spare, count).clip(0, whole - side).astype(int))
    for top in starts[0]:
        for left in starts[1]:
            within = points - (top, left)
            if ((within >= 0) & (within < reach)).all(1).any():
                yield slice(top, top + int(reach[0])), slice(left, left + int(reach[1]))


def _found_in(detector: "Detector", picture: Pixels, tile: tuple[slice, slice]) -> Floats:
    """Someone whom the tile's edge cuts off counts only as a doubtful find."""
    rows, columns = tile
    found = detector.find(picture[tile])
    found[:, :4] += columns.start, rows.start, columns.start, rows.start
    edges = np.array([columns.start, rows.start, columns.stop, rows.stop])
    inner = edges != (0, 0, picture.shape[1], len(picture))
    cut = ((np.abs(found[:, :4] - edges) < _EDGE_PIXELS) & inner).any(1)
    found[cut, 4] = found[cut, 4].clip(max=0.9 * SURE)
    return found


def _each_once(closer: Floats, whole: Floats, least: float) -> Floats:
    """The whole picture is believed about large people, and the tiles about small ones."""
    large = (whole[:, 3] - whole[:, 1] >= least) & (whole[:, 4] >= SURE)
    rows = np.vstack([whole[large], closer[np.argsort(-closer[:, 4])], whole[~large]])
    within = intersections(rows, rows) / np.maximum(areas(rows), 1)[:, None]
    repeats = (overlaps(rows, rows) > _SAME_BOX) | ((within > _PART_OF) & (rows[:, 4:] < SURE))
    kept = list(range(large.sum()))
    for at in range(len(kept), len(rows)):
        if not repeats[at, kept].any():
            kept.append(at)
    return rows[kept]
