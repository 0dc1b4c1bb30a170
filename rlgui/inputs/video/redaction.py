"""Hides everyone in a frame but one person, and keeps the scene.

Someone is hidden if the detector saw them at about that time, or if they differ from the empty
scene. Each of the two catches people whom the other misses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from rlgui.arrays import Bools, Floats, Pixels
from rlgui.inputs.cameras.frames import resized
from rlgui.inputs.video.boxes import intersections
from rlgui.inputs.video.reading import TICK, Video
from rlgui.inputs.video.scenes import TrackMetadata
from rlgui.protocol.reid.case import Corners

_WORK_HEIGHT, _SCENE_FRAMES, _SCENE_SECONDS = 288, 15, 90.0
_DIFFERENT, _SPREAD = 30, 9  # in grey levels; in pixels at the working height
_ABOUT_THEN, _LATELY = 0.25, 2.0  # seconds
_CELLS = 16  # across the picture's height, of what is hidden
_CLOSE_UP = 0.45  # the width of someone's box, in the picture's heights
# In a person's heights.
_HEAD, _FACE, _BEHIND, _ASTRAY = 0.22, 0.18, 0.02, 0.04
# How wide the subject's face is taken to be, alone and in a crowd; and that of someone in front.
_FACE_WIDTH, _CROWDED_WIDTH, _FRONT_WIDTH = 0.3, 0.15, 0.14


@dataclass(frozen=True)
class Redactor:
    cut: TrackMetadata
    scene: Pixels | None  # without people, and small. None where nobody is to be hidden
    masks: Sequence[Corners]

    @classmethod
    def of(cls, video: Video, cut: TrackMetadata, others: bool, masks: Sequence[Corners]) -> Self:
        middle = (cut.path[0][0] + cut.path[-1][0]) / 2
        return cls(cut, empty_scene(video, middle) if others else None, masks)

    def redacted(self, picture: Pixels, seconds: float) -> Pixels:
        hidden = self.hidden(picture, seconds)
        if not hidden.any():
            return picture
        height, width = hidden.shape
        coarse = resized(picture, _CELLS, max(round(_CELLS * width / height), 1))
        # Someone near the lens spans many cells, so there they are averaged over their box.
        blurred = np.asarray(cv2.resize(coarse, (width, height)), np.uint8)
        for box in self._others(seconds):
            if box[2] - box[0] > _CLOSE_UP * height and (part := blurred[_region(box)]).size:
                part[:] = cv2.resize(resized(part, 4, 3), part.shape[1::-1])
        return np.asarray(cv2.copyTo(blurred, hidden.view(np.uint8), picture.copy()), np.uint8)

    def hidden(self, picture: Pixels, seconds: float) -> Bools:
        hidden = np.zeros(picture.shape[:2], bool)
        if self.scene is not None:
            hidden = self._everyone(picture, seconds, self.scene)
            if (box := self.cut.box_at(seconds)) is not None:
                self._spare(hidden, box, seconds)
        for corners in self.masks:
            hidden[_region(np.sort(np.reshape(corners, (2, 2)), 0).ravel())] = True
        return hidden

    def _everyone(self, picture: Pixels, seconds: float, scene: Pixels) -> Bools:
        """Where it is not known whom the detector saw, that is all of the picture."""
        since, until = self.cut.searched or (np.inf, np.inf)
        if not since - TICK <= seconds <= until + TICK:
            return np.ones(picture.shape[:2], bool)
        small = cv2.blur(resized(picture, *scene.shape[:2]), (3, 3))
        different = (np.maximum.reduce(cv2.split(cv2.absdiff(small, scene))) > _DIFFERENT).astype(
            np.uint8
        )
        blobs = cv2.morphologyEx(different, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        wider = cv2.dilate(blobs, np.ones((_SPREAD, _SPREAD), np.uint8))
        hidden: Bools = cv2.resize(wider, picture.shape[1::-1]) > 0
        for box in self._others(seconds):
            hidden[_region(box + _ASTRAY * (box[3] - box[1]) * np.array([-1, -1, 1, 0]))] = True
        return hidden

    @cached_property
    def _beside(self) -> Floats:
        return np.array(self.cut.beside or ()).reshape(-1, 5)

    def _others(self, seconds: float) -> Floats:
        found = self._beside
        since, until = self._looks_around(seconds)
        since, until = min(since, seconds - _ABOUT_THEN), max(until, seconds + _ABOUT_THEN)
        return found[(found[:, 0] >= since - TICK) & (found[:, 0] <= until + TICK), 1:]

    def _looks_around(self, seconds: float) -> tuple[float, float]:
        looks = np.array(self.cut.path)[:, 0]
        before, after = looks[looks <= seconds + TICK], looks[looks >= seconds - TICK]
        return before[-1] if len(before) else seconds, after[0] if len(after) else seconds

    def _spare(self, hidden: Bools, box: Floats, seconds: float) -> None:
        """Shows the subject's face and body, but for any other head that is in front of those."""
        left, top, right, bottom = box.tolist()
        height, (since, until) = bottom - top, self._looks_around(seconds)
        found = self._beside
        near = found[(found[:, 0] >= since - TICK) & (found[:, 0] <= until + TICK), 1:]
        # Whoever stands higher in the picture is behind them, and so cannot cover their face.
        behind = near[:, 3] < bottom - _BEHIND * height
        hidden[_region(np.array([left, top + _HEAD * height, right, bottom]))] = False
        for other in near:
            hidden[_head(other)] = True
        # Someone who was beside them a moment ago may now be too close for the detector to see.
        lately = found[np.abs(found[:, 0] - seconds) <= _LATELY, 1:]
        crowded = intersections(box[None], lately).any()
        columns = _face(box, _CROWDED_WIDTH if crowded else _FACE_WIDTH)[1]
        hidden[_region(np.array([left, top, right, top + _HEAD * height]))[0], columns] = False
        for other in near[~behind]:
            hidden[_face(other, _FRONT_WIDTH)] = True


def empty_scene(video: Video, around: float) -> Pixels:
    """Returns the median of frames from the minutes around that time."""
    since, until = max(around - _SCENE_SECONDS, 0), min(around + _SCENE_SECONDS, video.seconds)
    small = []
    for seconds in np.linspace(since, until, _SCENE_FRAMES, endpoint=False).tolist():
        if frame := next(video.frames(seconds), None):
            height, width = (picture := frame.picture()).shape[:2]
            scale = min(_WORK_HEIGHT / height, 1)
            small.append(resized(picture, round(height * scale), max(round(width * scale), 1)))
    return np.asarray(cv2.blur(np.median(small, 0).astype(np.uint8), (3, 3)), np.uint8)


def _head(box: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = box.tolist()
    height, wider = bottom - top, _ASTRAY * (bottom - top)
    return _region(np.array([left - wider, top - wider, right + wider, top + _HEAD * height]))


def _face(box: Floats, width: float) -> tuple[slice, slice]:
    """Returns the middle of its top. `width` is in its heights."""
    left, top, right, bottom = box.tolist()
    middle, height = (left + right) / 2, bottom - top
    half = min(width * height, right - left) / 2
    return _region(
        np.array([middle - half, top - _ASTRAY * height, middle + half, top + _FACE * height])
    )


def _region(box: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = box.round().astype(int).clip(0).tolist()
    return slice(top, bottom), slice(left, right)
