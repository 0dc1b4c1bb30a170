"""Reads the videos that a recorder writes into a folder, each once it is finished."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import is_clutter
from rlgui.inputs.live.source import LiveSource, Look
from rlgui.inputs.video.reading import Video
from rlgui.protocol.file_options import VIDEO_SUFFIXES

SETTLED_SECONDS = 3.0
_FIRST_SECONDS = 600.0  # before the first watch, within which a file still counts as new
_JOINED_SECONDS = 2.0  # a file's name gives its start only to the second


class Cursor(NamedTuple):
    """It is a place in one file. Files go in the order of their last changes."""

    changed_at: float
    name: str
    seconds: float = 0.0  # of the file, that have been read
    began: float = 0.0  # the file's start, in seconds since 1970


_CURSOR = TypeAdapter(Cursor)


class RecorderFolder(LiveSource):
    can_wait, patience, silence = True, 15.0, "its recorder writes nothing"
    stall_seconds = 3600.0  # a recorder may write long files, or only when something moves
    clock = "the times of the recorder's files"

    def __init__(self, folder: Path, looks: float, saved: Path) -> None:
        """How far its looks were searched is `saved`, and the next watch goes on from there."""
        super().__init__(looks)
        self._folder, self._saved = folder, saved
        self._cursor = Cursor(time.time() - _FIRST_SECONDS, "")
        with suppress(OSError, ValueError):
            self._cursor = _CURSOR.validate_json(saved.read_bytes())
        self._is_within = True  # the cursor's file may have more
        self._unsearched: deque[tuple[float, Cursor]] = deque()  # the place after each look

    def looks(self) -> Iterator[Look]:
        while not self.stopping.is_set():
            began = time.monotonic()
            new = self._new_files()
            pause = max(20 * (time.monotonic() - began), 1)
            yield from self._looks_in(new)
            self.stopping.wait(pause)

    def note_searched(self, at: float) -> None:
        while self._unsearched:
            its, cursor = self._unsearched.popleft()
            if its == at:
                # It is not synced, since it is written for every look.
                (draft := self._saved.with_suffix(".new")).write_bytes(_CURSOR.dump_json(cursor))
                draft.replace(self._saved)
                return

    def _looks_in(self, new: list[Cursor]) -> Iterator[Look]:
        for file in new:
            if self.stopping.is_set() or file.changed_at > time.time() - SETTLED_SECONDS:
                return
            try:
                yield from self._read(file)
            except (InputError, OSError):
                # The newest may be an MP4 file whose index is yet to be written.
                if file is new[-1]:
                    return
                self._note_break("its recorder wrote a file that cannot be read")
                self._cursor = file
            self._is_within = False

    def _new_files(self) -> list[Cursor]:
        self.problem = None if self._folder.is_dir() else "its folder has gone"
        found, last = [], self._cursor[:2]
        with suppress(OSError):
            for path in self._folder.rglob("*"):
                if path.suffix.lower() in VIDEO_SUFFIXES and not is_clutter(path.name):
                    with suppress(FileNotFoundError):
                        name = path.relative_to(self._folder).as_posix()
                        found.append(Cursor(path.stat().st_mtime, name))
        return sorted(f for f in found if f[:2] > last or (self._is_within and f[:2] == last))

    def _read(self, file: Cursor) -> Iterator[Look]:
        last = self._cursor
        with Video(self._folder / file.name) as video:
            began = video.began.timestamp() if video.began else file.changed_at - video.seconds
            # It may have grown since. But a recorder with a ring of names begins a file anew.
            has_grown = file.name == last.name and abs(began - last.began) < last.seconds / 2
            if goes_on := has_grown or file[:2] == last[:2]:
                began = last.began
            elif abs(began - (last.began + last.seconds)) < _JOINED_SECONDS:
                began = last.began + last.seconds
            for frame in video.frames(last.seconds if goes_on else 0):
                if self.stopping.is_set():
                    return
                if self._is_due(at := began + frame.seconds):
                    after = min(frame.seconds + 1 / self._looks, video.seconds)
                    self._unsearched.append((at, file._replace(seconds=after, began=began)))
                    yield Look(at, frame.picture, self._break)
            self._cursor = file._replace(seconds=video.seconds, began=began)
