"""Reads a video file, or a folder of its frames. Each frame comes with its own time."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property, lru_cache, partial
from itertools import chain, dropwhile, islice
from math import inf
from pathlib import Path
from typing import NamedTuple, Self, cast

import av
import numpy as np

from rlgui.arrays import Pixels
from rlgui.errors import InputError
from rlgui.inputs.cameras.frames import MAX_PIXELS, read_frame, resized
from rlgui.inputs.video.packets import LEAST_STEP, MOST_REORDERED, Packet, PacketIndex
from rlgui.inputs.video.start_time import Start, start_of
from rlgui.names import natural
from rlgui.protocol.reid.case import clock

IMAGES = ".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"
USUAL_RATE = 25.0  # of a folder of frames, and of a file that states none
TICK = 5e-4  # seconds; times are kept to the millisecond
_NEAR_SECONDS = 2.0  # within which reading on is quicker than seeking
_SEEK_MARGINS, _LANDING_PACKETS = (0, 3, 30), 1000
_GAP_SECONDS, _GAP_FRAMES, _GAPS_NAMED = 1.0, 4, 5
_CHUNK_HEADER = 8  # bytes
_BLOCK, _BLOCKS = 1 << 16, 64
# A playlist could otherwise have FFmpeg fetch an address.
_LOCAL_ONLY = {"protocol_whitelist": "file"}
# It would otherwise take a damaged stretch of a transport stream for the end.
_READ_PAST_DAMAGE = {"resync_size": str(2**31 - 1)}


class Frame(NamedTuple):
    seconds: float  # from the first frame
    picture: Callable[[], Pixels]  # most frames are passed over, and never converted


class Video:
    """Its pictures are upright, have square pixels, and all have the size of the first."""

    def __init__(self, path: Path) -> None:
        self.path, self.rate = path, USUAL_RATE
        self.start: Start | None = None
        self.stretch = 1.0, 1.0  # by which the file's pixels are made wider and higher
        found = (f for f in path.glob("*") if f.suffix.lower() in IMAGES and f.name[0] != ".")
        self._files = sorted(found, key=lambda file: natural(file.name))
        self._file: av.container.InputContainer | None = None
        self._reading: Iterator[Frame] = iter(())
        self._last: Frame | None = None  # that was read
        self._passed = inf  # the time of the one before it
        self._gaps: dict[float, float] = {}  # from when to when frames were missing or damaged
        if not self._files:
            self._describe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()

    @property
    def began(self) -> datetime | None:
        return self.start.moment if self.start else None

    @property
    def seconds(self) -> float:
        if self._files:
            return len(self._files) / self.rate
        return float(self._index.times.max()) - self._zero + 1 / self.rate

    def covers(self, seconds: float) -> bool:
        """Says whether that moment was kept. Of a file, every moment was."""
        return True

    def frames(self, since: float = 0.0) -> Iterator[Frame]:
        if self._files:
            for at in range(max(int(np.ceil((since - TICK) * self.rate)), 0), len(self._files)):
                yield Frame(round(at / self.rate, 3), partial(_picture_in, self._files[at]))
            return
        if not self._passed < since - TICK <= self._passed + _NEAR_SECONDS:
            self._reading, self._last, self._passed = self._from(since), None, inf
        if self._last and self._last.seconds >= since - TICK:
            yield self._last
        for frame in self._reading:
            self._passed, self._last = self._last.seconds if self._last else frame.seconds, frame
            if frame.seconds >= since - TICK:
                yield frame

    @property
    def is_plain(self) -> bool:
        """Says whether its own stamps and pixels could be taken as they are."""
        return bool(self._files) or (self.stretch == (1, 1) and self._index.as_stamped)

    def problems(self) -> list[str]:
        """Says what could not be read, among the frames that have been asked for."""
        if self._files:
            return []
        said = []
        if spans := [f"{_clock(since)} to {_clock(until)}" for since, until in self._gaps.items()]:
            more = f", and {len(spans) - _GAPS_NAMED:,} more times" if spans[_GAPS_NAMED:] else ""
            said.append(
                f"is damaged or has no pictures from {', '.join(spans[:_GAPS_NAMED])}{more}"
            )
        if self._stated_seconds > self.seconds + max(_GAP_SECONDS, _GAP_FRAMES / self.rate):
            lengths = f"{_clock(self.seconds)} of the {_clock(self._stated_seconds)}"
            said.append(f"is cut short or damaged: it holds only {lengths} that it should")
        elif self._is_torn:
            said.append(f"is cut short: it breaks off at {_clock(self.seconds)}")
        if self._streams > 1:
            said.append(f"has {self._streams} video streams, and only the first was read")
        for jump in self._index.jumps[:1]:
            said.append(f"has a clock that jumps back at {_clock(jump - self._zero)}; times run on")
        return said

    def digest(self) -> str:
        """Digests its size and samples all through it, since hours of video take long to read."""
        digest = hashlib.sha256()
        for path in self._files[:: len(self._files) // _BLOCKS + 1] or [self.path]:
            size = path.stat().st_size
            digest.update(f"{size} {len(self._files)}".encode())
            with path.open("rb") as file:
                for start in range(0, size, max(size // _BLOCKS, _BLOCK)):
                    file.seek(start)
                    digest.update(file.read(_BLOCK))
        return digest.hexdigest()[:32]

    def _open(self) -> av.VideoStream:
        self.close()
        self._file, stream = _opened(self.path)
        return stream

    def _describe(self) -> None:
        if not self.path.is_file():
            raise InputError(self.path, "there is no such video, or folder of frames")
        stream, file = self._open(), self._file
        assert file
        if stream.width * stream.height > MAX_PIXELS:
            limit = f"is over the limit of {MAX_PIXELS // 10**6} megapixels a frame"
            raise InputError(self.path, limit)
        # FFmpeg gives every stream with no times an average of 25.
        untimed = stream.start_time is None and stream.guessed_rate
        self.rate = float(untimed or stream.average_rate or stream.guessed_rate or USUAL_RATE)
        self.start, self._streams = start_of(self.path, file), len(_moving_streams(file))
        self._stated_seconds, self._is_torn = _stated_seconds(stream), _is_torn(self.path, file)
        aspect = float(stream.sample_aspect_ratio or 1)
        if (
            first := next(filter(None, _decoded(stream, enumerate(_packets(stream)))), None)
        ) is None:
            raise _unreadable(self.path)
        stretch = _stretch(aspect)
        self._size, self._matrix = _square_size(first, aspect), _display_matrix(first)
        self.stretch = stretch[::-1] if _is_sideways(self._matrix) else stretch
        self._first_packet = first.pts or 0

    @cached_property
    def _index(self) -> PacketIndex:
        about = self.path.stat()
        return _indexed(self.path.absolute(), about.st_size, about.st_mtime_ns, self.rate)

    @property
    def _zero(self) -> float:
        return float(self._index.times[self._first_packet])

    def _from(self, since: float) -> Iterator[Frame]:
        """Yields the frames from one that is no later."""
        index, zero = self._index, self._zero
        start = index.start_for(since + zero + TICK)
        stream, packets = self._packets_from(start)
        slot, last, damaged = start - 1, -inf, False
        # In a stream with no times, a key frame's slot is after all the frames that come before it.
        highest, after = -1, list[int]()
        for frame in _decoded(stream, packets):
            if frame is None:
                damaged = True
                continue
            number = min(frame.pts or 0, len(index.times) - 1)
            if frame.key_frame and number > highest:
                slot, highest = number + sum(each > number for each in after), number
            else:
                slot = max(slot + 1, number - MOST_REORDERED)
            after = [*after[-MOST_REORDERED:], number]
            own = index.times[min(slot, len(index.times) - 1) if index.in_order else number] - zero
            seconds = round(max(float(own), last + LEAST_STEP), 3)
            far = seconds - last > max(_GAP_SECONDS, _GAP_FRAMES / self.rate)
            if last > -inf and (damaged or far or frame.is_corrupt):
                self._note_gap(last, seconds)
            last, damaged = seconds, False
            yield Frame(seconds, partial(_upright, frame, self._size, self._matrix))
        if damaged:
            self._note_gap(max(last, 0), self.seconds)

    def _note_gap(self, since: float, until: float) -> None:
        near = (at for at, end in self._gaps.items() if at <= since <= end + _GAP_SECONDS)
        since = next(near, since)
        self._gaps[since] = max(until, self._gaps.get(since, until))

    def _packets_from(self, start: int) -> tuple[av.VideoStream, Iterator[tuple[int, Packet]]]:
        """A seek is believed only once it has come to a packet that the index knows."""
        index = self._index
        for margin in _SEEK_MARGINS if start else ():
            stream = self._open()
            assert self._file and stream.time_base
            with suppress(av.FFmpegError):
                self._file.seek(
                    int((index.stamps[start] - margin) / stream.time_base), stream=stream
                )
                packets = _packets(stream)
                for packet in islice(packets, _LANDING_PACKETS):
                    if (number := index.numbers.get((packet.pos or 0, packet.size))) is not None:
                        if number > start:
                            break
                        numbered = enumerate(chain([packet], packets), number)
                        return stream, dropwhile(lambda each: each[0] < start, numbered)
        stream = self._open()
        return stream, islice(enumerate(_packets(stream)), start, None)


@lru_cache(maxsize=8)
def _indexed(path: Path, _size: int, _changed_at: int, rate: float) -> PacketIndex:
    file, stream = _opened(path)
    with file:
        if file.format.name != "avi":
            return PacketIndex.of(_packets(stream), rate, reorders=False)
        reorders = bool(stream.codec_context.has_b_frames)
        return PacketIndex.of(_by_table_of_contents(stream), rate, reorders)


def _by_table_of_contents(stream: av.VideoStream) -> Iterator[Packet]:
    """FFmpeg times an AVI's packets by counting them, which goes wrong after a damaged part."""
    stamps = {entry.pos + _CHUNK_HEADER: entry.timestamp for entry in stream.index_entries}
    for packet in _packets(stream):
        packet.pts = packet.dts = stamps.get(packet.pos or 0, packet.dts)
        yield packet


def _opened(path: Path) -> tuple["av.container.InputContainer", av.VideoStream]:
    with suppress(av.FFmpegError):
        file = av.open(
            str(path.absolute()),
            container_options=_LOCAL_ONLY | _READ_PAST_DAMAGE,
            metadata_errors="replace",
        )
        if streams := _moving_streams(file):
            return file, streams[0]
        file.close()
    raise _unreadable(path)


def _unreadable(path: Path) -> InputError:
    return InputError(path, "is damaged, or is not a video that FFmpeg can read")


def _moving_streams(file: "av.container.InputContainer") -> list[av.VideoStream]:
    """A cover picture is a video stream too."""
    cover = av.stream.Disposition.attached_pic
    return [s for s in file.streams.video if s.codec_context and not s.disposition & cover]


def _stated_seconds(stream: av.VideoStream) -> float:
    """Returns the length that the header gives the pictures, or 0. The sound may run longer."""
    file = cast(av.container.InputContainer, stream.container)
    if file.format.name == "avi":
        return stream.frames * float(stream.time_base or 0)
    if file.format.name.startswith("mov"):
        return float((stream.duration or 0) * (stream.time_base or 0))
    with suppress(ValueError):
        hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
        start = float((stream.start_time or 0) * (stream.time_base or 0))
        return 3600 * hours + 60 * minutes + seconds - start
    is_alone = file.format.name.startswith("matroska") and len(file.streams) == 1
    return (file.duration or 0) / av.time_base if is_alone else 0


def _is_torn(path: Path, file: "av.container.InputContainer") -> bool:
    """A transport stream states no length, but is made of blocks of one size."""
    size = path.stat().st_size
    return file.format.name == "mpegts" and all(size % block for block in (188, 192, 204))


def _packets(stream: av.VideoStream) -> Iterator[Packet]:
    assert isinstance(stream.container, av.container.InputContainer)
    with suppress(av.FFmpegError):
        yield from (packet for packet in stream.container.demux(stream) if packet.size)


def _decoded(
    stream: av.VideoStream, packets: Iterator[tuple[int, Packet]]
) -> Iterator[av.VideoFrame | None]:
    """Yields frames whose `pts` is their packet's number, and None for a damaged packet."""
    for number, packet in packets:
        packet.pts, packet.dts = number, None
        try:
            yield from stream.codec_context.decode(packet)
        except av.FFmpegError:
            yield None
    with suppress(av.FFmpegError):
        yield from stream.codec_context.decode(None)


def _picture_in(path: Path) -> Pixels:
    return read_frame(path)[0]


def picture_of(frame: av.VideoFrame, aspect: float) -> Pixels:
    """Returns a frame by itself, upright and with square pixels. Its own have that `aspect`."""
    return _upright(frame, _square_size(frame, aspect), _display_matrix(frame))


def _stretch(aspect: float) -> tuple[float, float]:
    return max(aspect, 1.0), max(1 / aspect, 1.0)


def _square_size(frame: av.VideoFrame, aspect: float) -> tuple[int, int]:
    across, down = _stretch(aspect)
    return round(frame.height * down), round(frame.width * across)


def _display_matrix(frame: av.VideoFrame) -> tuple[int, ...]:
    """A phone stores its frames sideways or mirrored, and notes how to show them."""
    noted = frame.side_data.get("DISPLAYMATRIX")
    return tuple(np.frombuffer(noted, np.int32)[[0, 1, 3, 4]].tolist()) if noted else (1, 0, 0, 1)


def _is_sideways(matrix: tuple[int, ...]) -> bool:
    return abs(matrix[1]) > abs(matrix[0])


def _upright(frame: av.VideoFrame, size: tuple[int, int], matrix: tuple[int, ...]) -> Pixels:
    picture: Pixels = np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
    if picture.shape[:2] != size:
        picture = resized(picture, *size)
    across, down = matrix[0], matrix[3]
    if _is_sideways(matrix):
        picture, across, down = picture.swapaxes(0, 1), matrix[2], matrix[1]
    return np.ascontiguousarray(picture[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1])


def _clock(seconds: float) -> str:
    return clock(round(seconds))


def is_video(path: Path) -> bool:
    """A folder of a video's frames counts as one, and a folder of tracklets does not."""
    if not path.is_dir():
        return True
    held = [each for each in path.iterdir() if each.name[0] != "."]
    has_tracklets = any(each.suffix == ".npy" or each.is_dir() for each in held)
    return not has_tracklets and any(each.suffix.lower() in IMAGES for each in held)
