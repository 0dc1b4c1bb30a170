"""How a picture has changed since an earlier one: whether at all, and by the camera's moving."""

import cv2
import numpy as np

from rlgui.arrays import Bools, Floats, Pixels

_HEIGHT = 240
_NOISE, _CHANGED_PIXELS = 14, 12
_LEAST_CORNERS = 12


def small_grey(picture: Pixels) -> Pixels:
    width = max(round(picture.shape[1] * _HEIGHT / len(picture)), 1)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    # Averaging over whole blocks is many times as fast as over any other area.
    if (block := len(grey) // _HEIGHT) > 1:
        grey = cv2.resize(grey, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(grey, (width, _HEIGHT)), np.uint8)


def changes(before: Pixels | None, now: Pixels) -> Bools | None:
    """Marks where two small grey pictures differ, or returns None if that is next to nowhere."""
    if before is None or before.shape != now.shape:
        return np.ones(now.shape, bool)
    changed = cv2.blur(cv2.absdiff(before, now), (3, 3)) > _NOISE
    return changed if changed.sum() >= _CHANGED_PIXELS else None


def camera_motion(before: Pixels, now: Pixels, height: int, people: Floats) -> Floats:
    """Returns the 2 × 3 map between two pictures of that height, from their small grey forms.

    `people` are the boxes in the earlier, whose corners move by themselves.
    """
    scale, ground = _HEIGHT / height, np.ones_like(before)
    for left, top, right, bottom in (people[:, :4] * scale).clip(0).astype(int).tolist():
        ground[top : bottom + 1, left : right + 1] = 0
    corners = cv2.goodFeaturesToTrack(before, 150, 0.01, 8, mask=ground)
    if before.shape != now.shape or corners is None or len(corners) < _LEAST_CORNERS:
        return np.eye(2, 3)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, now, corners, corners.copy(), maxLevel=4)
    if (kept := found.ravel() == 1).sum() < _LEAST_CORNERS:
        return np.eye(2, 3)
    motion, agreeing = cv2.estimateAffinePartial2D(
        corners[kept], moved[kept], ransacReprojThreshold=1.5
    )
    if motion is None or agreeing.sum() < _LEAST_CORNERS:
        return np.eye(2, 3)
    return np.asarray(motion / [1, 1, scale], float)
