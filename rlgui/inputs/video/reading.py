"""Reads a video file, or a folder of its frames. Each frame comes with its own time."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np

from rlgui.arrays import Pixels
from rlgui.errors import InputError
from rlgui.inputs.cameras.frames import MAX_PIXELS, read_frame
from rlgui.names import natural

IMAGES = ".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"
USUAL_RATE = 25.0  # of a folder of frames, and of a file that states none
TICK = 5e-4  # seconds; times are kept to the millisecond
_NEAR_SECONDS = 2.0  # within which reading on is quicker than seeking
_BLOCK, _BLOCKS = 1 << 16, 64
# A playlist could otherwise have FFmpeg fetch an address.
_LOCAL_ONLY = {"protocol_whitelist": "file"}


class Frame(NamedTuple):
    seconds: float  # from the first frame
    picture: Callable[[], Pixels]  # most frames are passed over, and never converted


class Video:
    """Frames are found by their time: by its number, one of a variable-rate video cannot be."""

    def __init__(self, path: Path) -> None:
        self.path, self.rate, self.damaged = path, USUAL_RATE, 0
        self.began: datetime | None = None
        found = (f for f in path.glob("*") if f.suffix.lower() in IMAGES and f.name[0] != ".")
        self._files = sorted(found, key=lambda file: natural(file.name))
        self._file: av.container.InputContainer | None = None
        self._reading: Iterator[Frame] = iter(())
        self._last: Frame | None = None  # that was read
        self._passed, self._zero = inf, 0.0  # the time of the one before it, and of the first
        self._timed = True  # a raw stream has no times, and cannot be sought in
        self.seconds = len(self._files) / self.rate
        if not self._files:
            self._describe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def frames(self, since: float = 0.0) -> Iterator[Frame]:
        if self._files:
            for at in range(max(int(np.ceil((since - TICK) * self.rate)), 0), len(self._files)):
                yield Frame(round(at / self.rate, 3), partial(_picture_in, self._files[at]))
            return
        far = self._timed and since - self._passed > _NEAR_SECONDS
        if since - TICK <= self._passed or far:
            self._reading, self._last, self._passed = self._from(since), None, inf
        if self._last and self._last.seconds >= since - TICK:
            yield self._last
        for frame in self._reading:
            self._passed, self._last = self._last.seconds if self._last else frame.seconds, frame
            if frame.seconds >= since - TICK:
                yield frame

    def digest(self) -> str:
        """Of its size and of samples all through it, since hours of video take long to read."""
        digest = hashlib.sha256()
        for path in self._files[:: len(self._files) // _BLOCKS + 1] or [self.path]:
            size = path.stat().st_size
            digest.update(f"{size} {len(self._files)}".encode())
            with path.open("rb") as file:
                for start in range(0, size, max(size // _BLOCKS, _BLOCK)):
                    file.seek(start)
                    digest.update(file.read(_BLOCK))
        return digest.hexdigest()[:32]

    def _open(self) -> "av.container.InputContainer":
        self.close()
        try:
            self._file = file = av.open(
                str(self.path.absolute()), container_options=_LOCAL_ONLY, metadata_errors="replace"
            )
            if file.streams.video and file.streams.video[0].codec_context:
                return file
        except av.FFmpegError:
            pass
        raise self._unreadable()

    def _unreadable(self) -> InputError:
        return InputError(self.path, "is damaged, or is not a video that FFmpeg can read")

    def _describe(self) -> None:
        if not self.path.is_file():
            raise InputError(self.path, "there is no such video, or folder of frames")
        file = self._open()
        stream = file.streams.video[0]
        if stream.width * stream.height > MAX_PIXELS:
            limit = f"is over the limit of {MAX_PIXELS // 10**6} megapixels a frame"
            raise InputError(self.path, limit)
        self.rate = float(stream.average_rate or stream.guessed_rate or USUAL_RATE)
        with suppress(ValueError):
            began = datetime.fromisoformat(file.metadata.get("creation_time", ""))
            # A camera whose clock was never set says 1904 or 1970.
            self.began = began.replace(tzinfo=began.tzinfo or UTC) if began.year > 1980 else None
        if (first := next(self._decoded(file), None)) is None:
            raise self._unreadable()
        self._timed, self._zero = first.pts is not None, first.time or 0.0
        self.seconds = (file.duration or 0) / av.time_base
        if not (self._timed and self.seconds > 0):
            self.seconds = (
                sum(packet.size > 0 for packet in self._open().demux(video=0)) / self.rate
            )

    def _from(self, since: float) -> Iterator[Frame]:
        """From a frame that is no later. Some formats land past the time that is sought."""
        back = 0.0
        while self._timed and since - back > _NEAR_SECONDS:
            file = self._open()
            with suppress(av.FFmpegError):
                file.seek(int((since - back + self._zero) * av.time_base))
                frames = self._timed_frames(file)
                if (first := next(frames, None)) and first.seconds <= since + TICK:
                    yield first
                    yield from frames
                    return
            back = 4 * back + _NEAR_SECONDS
        yield from self._timed_frames(self._open())

    def _timed_frames(self, file: "av.container.InputContainer") -> Iterator[Frame]:
        seconds = -1 / self.rate
        for frame in self._decoded(file):
            own = frame.time - self._zero if self._timed and frame.pts is not None else seconds
            # Recorders' clocks jump back, and some frames have no time.
            seconds = own if own > seconds + 2 * TICK else seconds + 1 / self.rate
            yield Frame(round(seconds, 3), partial(_upright, frame))

    def _decoded(self, file: "av.container.InputContainer") -> Iterator[av.VideoFrame]:
        """A damaged stretch is counted, and passed over."""
        try:
            for packet in file.demux(file.streams.video[0]):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.damaged += 1
        except av.FFmpegError:
            self.damaged += 1


def _picture_in(path: Path) -> Pixels:
    return read_frame(path)[0]


def _upright(frame: av.VideoFrame) -> Pixels:
    """A phone stores its frames sideways, and notes how to turn them."""
    turned = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
    return np.ascontiguousarray(turned, np.uint8)


def is_video(path: Path) -> bool:
    """A folder of a video's frames counts as one, and a folder of tracklets does not."""
    if not path.is_dir():
        return True
    held = [each for each in path.iterdir() if each.name[0] != "."]
    has_tracklets = any(each.suffix == ".npy" or each.is_dir() for each in held)
    return not has_tracklets and any(each.suffix.lower() in IMAGES for each in held)
