"""Turns the people found in a video's frames into tracks. Only those in view are held in memory."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import cv2
import numpy as np

from rlgui.arrays import Floats, Pixels
from rlgui.inputs.cameras.frames import resized
from rlgui.inputs.video.boxes import areas, as_jpeg, crop, intersections
from rlgui.inputs.video.motion import camera_motion, small_grey
from rlgui.inputs.video.reading import Frame, Video
from rlgui.inputs.video.tracking import SURE, Detection, Track, Tracker
from rlgui.jobs import Job, Progress

# The people in a frame, which is given with its number; or None if it was not looked at.
Found: TypeAlias = Callable[[int, Frame], Floats | None]

_BANDS = 4
# The middles of the bins in CIELAB, and how far into its neighbours each reaches.
_LIGHTS, _HUES = (np.linspace(10, 245, 10), 18), (128 + np.array([-16, -5, 0, 5, 16]), 5)


def follow(video: Video, found: Found, take: Callable[[Track, int], object]) -> Job[None]:
    """`take` is given each track as it ends, and the number of frames read by then."""
    tracker, number = Tracker(), 0
    last: tuple[Pixels, Floats] | None = None
    for number, frame in enumerate(video.frames(), 1):
        if (people := found(number, frame)) is None:
            continue
        yield Progress("Following people", min(frame.seconds / max(video.seconds, 1e-3), 1))
        if not (len(people) or tracker.tracks):
            continue
        grey = small_grey(picture := frame.picture())
        motion = camera_motion(last[0], grey, len(picture), last[1]) if last else np.eye(2, 3)
        last = grey, people
        spots = list(_spots(number, frame.seconds, picture, people))
        for track in tracker.follow(frame.seconds, spots, motion):
            take(track, number)
    for track in tracker.finish():
        take(track, number)


def _spots(number: int, seconds: float, picture: Pixels, people: Floats) -> Iterator[Detection]:
    covered = intersections(people, people) / np.maximum(areas(people), 1)[:, None]
    np.fill_diagonal(covered, 0)
    # Whoever stands lower in the picture is nearer.
    feet = people[:, 3] - 0.03 * (people[:, 3] - people[:, 1])
    in_front = (people[:, 3] >= feet[:, None]) & (people[:, 4] >= SURE)
    for row, hidden in zip(people, (covered * in_front).max(1, initial=0), strict=True):
        if (image := crop(picture, row)) is not None:
            yield Detection(
                number, seconds, row[:4], row[4], hidden, _colours(image), as_jpeg(image)
            )


def _colours(image: Pixels) -> Floats:
    """A soft histogram of each band, down the middle of the box."""
    lab = cv2.cvtColor(resized(image, 32, 16)[:, 3:13], cv2.COLOR_RGB2LAB).reshape(_BANDS, -1, 3)
    shares = []
    for channel, (middles, reach) in enumerate((_LIGHTS, _HUES, _HUES)):
        near = np.exp(-(((lab[..., channel, None] - middles) / reach) ** 2) / 2) + 1e-4
        shares.append(near / near.sum(-1, keepdims=True))
    hues = (shares[1][..., None] * shares[2][:, :, None]).reshape(*lab.shape[:2], -1)
    roots = np.sqrt(shares[0].transpose(0, 2, 1) @ hues).ravel()
    return np.asarray(roots / np.linalg.norm(roots), np.float32)
