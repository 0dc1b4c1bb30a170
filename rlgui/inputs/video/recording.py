"""Writes a live camera's recording while people are in view, and reads one as a single video."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av

from rlgui.arrays import Pixels
from rlgui.errors import InputError
from rlgui.inputs.video.excerpts import ClipWriter
from rlgui.inputs.video.reading import Frame, Video
from rlgui.inputs.video.segments import Segment, is_live_recording, segments_of
from rlgui.inputs.video.tracking import MARGIN_SECONDS

NOT_KEPT = "has no video of this moment. That was erased, has expired, or was not recorded"
_QUICKLY = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "g": "15", "threads": "1"}


class Recorder:
    """A segment is written while anything is tracked, and stays only if that was a person."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._before: deque[tuple[float, Pixels]] = deque()  # in case someone comes next
        self._open: tuple[Segment, ClipWriter] | None = None
        self._undecided: list[Segment] = []

    def add(self, seconds: float, picture: Pixels, is_wanted: bool) -> None:
        self._before.append((seconds, picture))
        while self._before[0][0] < seconds - MARGIN_SECONDS:
            self._before.popleft()
        while is_wanted and self._before:
            self._write(*self._before.popleft())
        if self._open and self._open[0].until <= seconds - MARGIN_SECONDS:
            self.pause()

    def keep(self, since: float, until: float) -> None:
        """Notes that a person was in view then."""
        self._undecided = [each for each in self._undecided if not each.overlaps(since, until)]

    def delete_empty(self, before: float) -> None:
        """No track that is still open began before then."""
        for segment in list(self._undecided):
            if segment.until <= before and not (self._open and self._open[0] == segment):
                segment.path.unlink(missing_ok=True)
                self._undecided.remove(segment)

    def pause(self) -> None:
        """Finishes the segment that is open."""
        opened, self._open = self._open, None
        if opened:
            with opened[1].file:
                opened[1].finish()

    def _write(self, seconds: float, picture: Pixels) -> None:
        if self._open and self._open[0].until <= seconds:
            self.pause()
        if not self._open:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self._undecided.append(segment := Segment.beginning(self.folder, seconds))
            # A transport stream can be read while it is written, and after a crash.
            file = av.open(str(segment.path), "w", "mpegts", {"flush_packets": "1"})
            self._open = segment, ClipWriter(file, **_QUICKLY)
        self._open[1].add(seconds, picture)


class Recording(Video):
    """It has no pictures of the times at which nobody was in view."""

    def _describe(self) -> None:
        self._segments = segments_of(self.path)

    @property
    def seconds(self) -> float:
        return self._segments[-1].until if self._segments else 0

    def covers(self, seconds: float) -> bool:
        return any(each.overlaps(seconds, seconds) for each in self._segments)

    def frames(self, since: float = 0.0) -> Iterator[Frame]:
        for segment in (each for each in self._segments if each.until > since):
            # One may have been erased meanwhile, or only just begun.
            with suppress(InputError, FileNotFoundError), Video(segment.path) as video:
                for frame in video.frames(max(since - segment.since, 0)):
                    yield frame._replace(seconds=round(segment.since + frame.seconds, 3))


def open_footage(path: Path, digest: str | None) -> Video:
    """Opens a video or a recording, unless it is no longer the one that had that digest."""
    video = Recording(path) if is_live_recording(path) else Video(path)
    if digest and digest != video.digest():
        video.close()
        raise InputError(path, "has changed since its people were cut out")
    return video
