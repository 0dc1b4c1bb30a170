"""Streams that are still being written: a growing file, a watched folder, or standard input."""

import os
import queue
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.columns import START, Layout
from rlgui.inputs.quiet_period import QuietPeriod
from rlgui.inputs.samples.feed_rows import FeedRows
from rlgui.inputs.samples.stream import ClaimReader, Cursor, Sample, Stream
from rlgui.inputs.signals import signals_in
from rlgui.inputs.tables.text import Text, unreadable
from rlgui.inputs.tables.workbook import sheet_as_text
from rlgui.names import natural
from rlgui.protocol.file_options import FEED_SUFFIXES, WORKBOOKS
from rlgui.protocol.sources import STANDARD_INPUT, SourceSpec

_LOOK_SECONDS = 0.1
_BLOCK = 1 << 16
_OVERLAP = 256
_FILE = "file"


def tables_in(folder: Path) -> list[Path]:
    names = [entry.name for entry in os.scandir(folder) if entry.is_file()]
    tables = (
        name for name in names if name[0] not in ".~" and name.lower().endswith(FEED_SUFFIXES)
    )
    return [folder / name for name in sorted(tables, key=natural)]


@dataclass
class _Tail:
    """It follows one file as that grows.

    It is opened anew for each read, so that its writer may move or replace it.
    """

    settling: QuietPeriod = field(default_factory=QuietPeriod)
    rows: FeedRows | None = None
    offset: int = 0
    last_bytes: bytes = b""
    done: bool = False  # until it changes


class Feed(Stream):
    def __init__(self, origin: SourceSpec, features: tuple[str, ...]) -> None:
        super().__init__()
        self._identify = origin.identify
        self.file, self._path = origin.location, Path(origin.location)
        self._origin, self._features = origin, features
        self._is_folder = self.file != STANDARD_INPUT and self._path.is_dir()
        self._cursors: dict[str, Cursor] = {}
        self._warned: set[str] = set()
        if self.file == STANDARD_INPUT:
            self.file, self._arrivals = origin.title, self._piped()
            return
        if not self._path.parent.is_dir():
            raise InputError(self._path.parent, "there is no such folder")
        if not self._path.exists():
            self._warn(f"{self.file}: does not exist yet; waiting for it")
        elif not self._is_folder and self._path.suffix.lower() in WORKBOOKS:
            raise InputError(
                self.file, "a workbook cannot be followed; follow its folder, or a CSV"
            )
        self.context_names = [_FILE] if self._is_folder else []
        self._arrivals = self._watched()

    def poll(self) -> Sample | None:
        try:
            return next(self._arrivals)
        except StopIteration:
            self.ended = True
            return None

    def resume(self, seen: int, cursors: Iterable[Cursor]) -> None:
        self._cursors |= {cursor.key: cursor for cursor in cursors}

    def _watched(self) -> Iterator[Sample | None]:
        tails: dict[Path, _Tail] = {}
        while True:
            paths = self._paths()
            tails = {path: tails.get(path) or _Tail() for path in paths}
            for path, tail in tails.items():
                context = {_FILE: path.name} if self._is_folder else {}
                try:
                    for arrival in self._read_on(path, tail):
                        yield arrival and arrival._replace(context=context | arrival.context)
                except FileNotFoundError:
                    continue
                except (OSError, InputError) as error:
                    # A file that its writer has locked is tried again until it has settled.
                    tail.rows, tail.done = None, tail.settling.settled() or not self._origin.follow
                    if tail.done:
                        self._warn(
                            str(
                                error
                                if isinstance(error, InputError)
                                else unreadable(str(path), error)
                            )
                        )
            if not self._origin.follow:
                return
            looked = time.monotonic()
            while time.monotonic() - looked < _LOOK_SECONDS + len(paths) / 10_000:
                yield None

    def _paths(self) -> list[Path]:
        if not self._path.is_dir():
            return [self._path]
        self._is_folder = True
        try:
            return tables_in(self._path)
        except OSError as error:
            self._warn(str(unreadable(self.file, error)))
            return []

    def _read_on(self, path: Path, tail: _Tail) -> Iterator[Sample | None]:
        status = path.stat()
        changed = tail.settling.note((status.st_ino, status.st_size, status.st_mtime_ns))
        tail.done &= not changed
        closed = not self._origin.follow or tail.settling.settled()
        if tail.done:
            return
        if path.suffix.lower() in WORKBOOKS:
            if closed:
                tail.rows = self._rows(str(path))
                yield from tail.rows.take(sheet_as_text(path).encode("utf-8-sig"))
        elif changed or tail.rows is None:
            yield from self._new_rows(path, tail)
        if tail.rows and tail.rows.problem and (closed or tail.rows.hopeless):
            self._warn(str(tail.rows.problem))
        if closed and tail.rows:
            tail.done = True
            # Files are often saved without a last line end, but a log's writer always adds one.
            if self._is_folder:
                yield from tail.rows.finish(for_good=not self._origin.follow)
                tail.rows = None

    def _new_rows(self, path: Path, tail: _Tail) -> Iterator[Sample | None]:
        while True:
            with path.open("rb") as file:
                file.seek(tail.offset - len(tail.last_bytes))
                if tail.rows is None or file.read(len(tail.last_bytes)) != tail.last_bytes:
                    tail.rows, tail.offset, tail.last_bytes = self._rows(str(path)), 0, b""
                    file.seek(0)
                if not (block := file.read(_BLOCK)):
                    return
            tail.offset += len(block)
            tail.last_bytes = (tail.last_bytes + block)[-_OVERLAP:]
            yield from tail.rows.take(block)
            # Passing over what was read before a restart must not hold up the worker.
            if len(block) == _BLOCK:
                yield None

    def _piped(self) -> Iterator[Sample | None]:
        blocks: queue.Queue[bytes] = queue.Queue(1)

        def read() -> None:
            with suppress(OSError):
                while block := os.read(0, _BLOCK):
                    blocks.put(block)
            blocks.put(b"")

        threading.Thread(target=read, name="rlgui-input", daemon=True).start()
        rows = self._rows(self.file)
        while True:
            if blocks.empty():
                yield None
            elif block := blocks.get():
                yield from rows.take(block)
            else:
                break
            if rows.problem and rows.hopeless:
                raise rows.problem
        yield from rows.finish(for_good=True)
        if rows.problem:
            raise rows.problem

    def _rows(self, file: str) -> FeedRows:
        return FeedRows(file, self._open_table, self._cursors, self._warn)

    def _open_table(self, text: Text) -> ClaimReader:
        layout = Layout(text, self._origin.roles)
        has_signals = layout.table.column(START) is not None
        signals = signals_in(Path(text.file).parent) if has_signals else {}
        reader = ClaimReader(layout, self._features, signals, self._identify)
        self._describe(reader)
        return reader

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.warnings.add(text)
