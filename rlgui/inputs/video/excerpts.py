"""Parts of a video with one person boxed in them: stills to look at, and clips to hand on."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

import av
import cv2
import numpy as np

from rlgui.arrays import Floats, Pixels
from rlgui.files import replacing
from rlgui.inputs.cameras.frames import resized
from rlgui.inputs.video.reading import TICK
from rlgui.inputs.video.scenes import TrackMetadata, open_video
from rlgui.jobs import Job, Progress

MARGIN_SECONDS = 1.0
_BOX_COLOUR = 255, 210, 0
_BLUR_CELLS, _HEAD = 18, 0.22  # across the picture's height; the share of a box
_BEHIND, _ASTRAY = 0.02, 0.04  # in a person's heights
_TIME_BASE = Fraction(1, 1000)


def pictures(
    cut: TrackMetadata, since: float, until: float, step: float = 0.0
) -> Iterator[tuple[float, Pixels]]:
    """Yields at most one picture in each `step` of seconds."""
    due = since - step
    with open_video(cut) as video:
        for frame in takewhile(lambda frame: frame.seconds < until, video.frames(since)):
            if frame.seconds >= due + step - 1e-3:
                due = frame.seconds
                yield frame.seconds, frame.picture()


def shrunk(picture: Pixels, most: int) -> Pixels:
    scale = min(most / max(picture.shape[:2]), 1)
    return resized(picture, *(max(round(side * scale), 1) for side in picture.shape[:2]))


def marked(
    picture: Pixels, seconds: float, cut: TrackMetadata, others: Sequence[TrackMetadata] | None
) -> Pixels:
    """Returns the picture with the person's box drawn in.

    Given `others`, all else is blurred, as are other people's heads in the box. Blurring only the
    people who were found would leave whoever the detector missed in plain view.
    """
    box, shown = cut.box_at(seconds), picture.copy()
    if others is not None:
        height, width = picture.shape[:2]
        coarse = resized(picture, _BLUR_CELLS, max(round(_BLUR_CELLS * width / height), 1))
        blurred = np.asarray(
            cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), np.uint8
        )
        shown = blurred.copy()
        if box is not None:
            shown[_region(box)] = picture[_region(box)]
            near = _beside(cut, others, seconds)
            # Whoever stands higher in the picture is behind them, and so cannot cover their face.
            behind = near[:, 3] < box[3] - _BEHIND * (box[3] - box[1])
            for other in near[behind]:
                shown[_head(other, _ASTRAY)] = blurred[_head(other, _ASTRAY)]
            face = _head(box, -_ASTRAY)
            shown[face] = picture[face]
            for other in near[~behind]:
                shown[_head(other, _ASTRAY)] = blurred[_head(other, _ASTRAY)]
    if box is not None:
        left, top, right, bottom = box.round().astype(int).tolist()
        cv2.rectangle(shown, (left, top), (right, bottom), _BOX_COLOUR, max(len(picture) // 240, 1))
    return shown


def save_clip(path: Path, cut: TrackMetadata, others: Sequence[TrackMetadata] | None) -> Job[None]:
    """An MP4 file with each frame at its own time, and with no sound or metadata."""
    since, until = max(cut.path[0][0] - MARGIN_SECONDS, 0), cut.path[-1][0] + MARGIN_SECONDS
    with replacing(path) as draft, av.open(str(draft), "w", "mp4") as file:
        stream = file.add_stream("h264" if "libx264" in av.codecs_available else "mpeg4", 25)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.time_base, first = _TIME_BASE, None
        for seconds, picture in pictures(cut, since, until):
            yield Progress("Saving a clip", (seconds - since) / (until - since))
            if first is None:
                first = seconds
                stream.height, stream.width = (side - side % 2 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(marked(picture, seconds, cut, others), "rgb24")
            frame.time_base, frame.pts = _TIME_BASE, round((seconds - first) / _TIME_BASE)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def _beside(cut: TrackMetadata, others: Sequence[TrackMetadata], seconds: float) -> Floats:
    """Returns the others' boxes at the looks just before and after that time."""
    if cut.beside is None:
        return np.array([b for e in others if (b := e.box_at(seconds)) is not None]).reshape(-1, 4)
    looks, found = np.array(cut.path)[:, 0], np.array(cut.beside).reshape(-1, 5)
    around = looks[looks <= seconds + TICK][-1:], looks[looks >= seconds - TICK][:1]
    return found[np.isin(found[:, 0], np.concatenate(around)), 1:]


def _head(box: Floats, margin: float) -> tuple[slice, slice]:
    """`margin` widens it, in the person's heights."""
    left, top, right, bottom = box.tolist()
    height = bottom - top
    wider = margin * height
    return _region(np.array([left - wider, top - abs(wider), right + wider, top + _HEAD * height]))


def _region(box: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = box.round().astype(int).clip(0).tolist()
    return slice(top, bottom), slice(left, right)
