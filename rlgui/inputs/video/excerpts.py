"""Parts of a video to look at, and to hand on with a caption that says when and where they are."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rlgui.arrays import Floats, Pixels
from rlgui.files import replacing
from rlgui.inputs.video.reading import TICK, Frame, Video

_BOX_COLOUR = 255, 210, 0
_LOOK_BACK = 1.0, 15.0, 600.0  # seconds; a recorder may pause between two frames
_TIME_BASE = Fraction(1, 1000)
_LEAST_TYPE, _LINE = 11, 1.35


def frames_between(video: Video, since: float, until: float, step: float = 0.0) -> Iterator[Frame]:
    """Yields at most one frame in each `step` of seconds."""
    due = since - step
    for frame in takewhile(lambda frame: frame.seconds <= until + TICK, video.frames(since)):
        if frame.seconds >= due + step - 2 * TICK:
            due = frame.seconds
            yield frame


def frame_at(video: Video, seconds: float, step: int = 0) -> Frame | None:
    """Returns the frame that shows at that time; or with a `step`, the one before or after that."""
    if not (step or video.covers(seconds)):
        return None
    if step > 0 and (later := next(video.frames(seconds + 2 * TICK), None)):
        return later
    until = seconds - 2 * TICK if step < 0 else seconds
    for back in _LOOK_BACK:
        if earlier := deque(frames_between(video, max(until - back, 0), until), 1):
            return earlier[0]
    return next(video.frames(seconds), None)


def boxed(picture: Pixels, box: Floats | None) -> Pixels:
    shown = picture.copy()
    if box is not None:
        left, top, right, bottom = box.round().astype(int).tolist()
        cv2.rectangle(shown, (left, top), (right, bottom), _BOX_COLOUR, max(len(picture) // 240, 1))
    return shown


def captioned(picture: Pixels, *lines: str) -> Pixels:
    """The caption goes under the picture, so that it covers none of it."""
    width = picture.shape[1]
    size = max(width // 45, _LEAST_TYPE)
    bar = Image.new("RGB", (width, round(size * (_LINE * len(lines) + 0.5))))
    for at, line in enumerate(lines):
        place = size // 3, round(size * (_LINE * at + 0.25))
        ImageDraw.Draw(bar).text(place, " ".join(line.split()), "white", _font(size))
    return np.vstack([picture, np.asarray(bar)])


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Pillow's own has only Latin letters."""
    return ImageFont.truetype(str(files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf"), size)


class ClipWriter:
    """Encodes pictures of one size. Their times count from the first's."""

    def __init__(self, file: "av.container.OutputContainer", **options: str) -> None:
        codec = "h264" if "libx264" in av.codecs_available else "mpeg4"
        stream = file.add_stream(codec, 25, options)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.time_base = _TIME_BASE
        self.file, self._stream = file, stream
        self._first: float | None = None

    def add(self, seconds: float, picture: Pixels) -> None:
        stream = self._stream
        if self._first is None:
            self._first = seconds
            stream.height, stream.width = (side - side % 2 for side in picture.shape[:2])
        even = np.ascontiguousarray(picture[: stream.height, : stream.width])
        frame = av.VideoFrame.from_ndarray(even, "rgb24")
        frame.time_base, frame.pts = _TIME_BASE, round((seconds - self._first) / _TIME_BASE)
        self.file.mux(stream.encode(frame))

    def finish(self) -> None:
        self.file.mux(self._stream.encode())


def save_clip(path: Path, pictures: Iterable[tuple[float, Pixels]]) -> Iterator[float]:
    """Writes an MP4 file with no sound or metadata. Yields each picture's time as it goes."""
    with replacing(path) as draft, av.open(str(draft), "w", "mp4") as file:
        writer = ClipWriter(file)
        for seconds, picture in pictures:
            yield seconds
            writer.add(seconds, picture)
        writer.finish()
