"""Turns the bytes of one file of a feed into arrivals, as they come."""

import codecs
import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.columns import Chosen, Layout
from rlgui.inputs.samples.stream import ClaimReader, Cursor, Sample
from rlgui.inputs.tables.header import PREAMBLE_LINES
from rlgui.inputs.tables.text import MAX_LINE_LENGTH, Text, encoding_of, read_text

# A carriage return at the very end may yet get its line feed.
_LINE_END = re.compile(r"\r\n|\n|\r(?!\Z)")
_HEAD_LINES = 2 * PREAMBLE_LINES


class _Place:
    """A file is known by its name and its first row, and a place in it by the rows up to there."""

    def __init__(self, name: str) -> None:
        self._key, self._digest = "", hashlib.sha256(name.encode(errors="replace"))

    def after(self, number: int, line: str) -> Cursor:
        self._digest.update(line.strip().encode(errors="replace"))
        digest = self._digest.hexdigest()[:32]
        self._key = self._key or digest
        return Cursor(self._key, number, digest)


def renamed_cursors(
    path: Path, old_name: str, roles: Chosen, cursors: list[Cursor]
) -> list[Cursor]:
    """Returns how far a file has been read, if that was under another name."""
    if path.name == old_name:
        return []
    table, read_to = Layout(read_text(path), roles).table, {each.key: each.row for each in cursors}
    old, new, last = _Place(old_name), _Place(path.name), []
    for number, line in enumerate(table.text.lines(), 1):
        if table.row_from(number, line):
            if number > read_to.get(old.after(number, line).key, 0):
                break
            last = [new.after(number, line)]
    return last


class FeedRows:
    """Rows that `cursors` has passed are skipped, and it is kept up to date."""

    def __init__(
        self,
        file: str,
        open_table: Callable[[Text], ClaimReader],
        cursors: dict[str, Cursor],
        warn: Callable[[str], None],
    ) -> None:
        self.problem: InputError | None = None  # why there is no header yet
        self._file, self._open_table, self._cursors, self._warn = file, open_table, cursors, warn
        self._undecoded = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._unfinished = ""
        self._head: list[str] = []
        self._reader: ClaimReader | None = None
        self._number = 0
        self._place = _Place(Path(file).name)

    @property
    def hopeless(self) -> bool:
        """Says whether the header would have been found by now."""
        return (
            self.problem is not None
            and sum("," in line or ";" in line or "\t" in line for line in self._head) > 3
        )

    def take(self, data: bytes) -> Iterator[Sample]:
        if self._decoder is None:
            self._undecoded += data
            if not re.search(b"[\r\n]", data) and len(self._undecoded) < MAX_LINE_LENGTH:
                return
            decoder = codecs.getincrementaldecoder(encoding_of(self._file, self._undecoded))
            self._decoder, data = decoder("replace"), self._undecoded
        *lines, self._unfinished = _LINE_END.split(self._unfinished + self._decoder.decode(data))
        if len(self._unfinished) > MAX_LINE_LENGTH:
            cause = f"is longer than the limit of {MAX_LINE_LENGTH:,} characters"
            raise InputError(self._file, cause, self._number + 1)
        yield from self._arrivals(lines)

    def finish(self, for_good: bool) -> Iterator[Sample]:
        """Take a last row that has no line end. Unless the file has ended, it must be whole."""
        if self._decoder is None and self._undecoded:
            yield from self.take(b"\n")
        reader, line = self._reader, self._unfinished
        row = reader and reader.layout.table.row_from(self._number + 1, line)
        if for_good or (reader and row and not reader.arrival(row).problem):
            self._unfinished = ""
            yield from self._arrivals([line])
        elif row:
            self._warn(f"{self._file}, row {row.number}: is half written; waiting for the rest")

    def _arrivals(self, lines: list[str]) -> Iterator[Sample]:
        if self._reader is None:
            if len(self._head) >= _HEAD_LINES or not lines:
                return
            self._head += lines
            try:
                self._reader = self._open_table(
                    Text.of(self._file, "\n".join(self._head[:_HEAD_LINES]))
                )
            except InputError as error:
                self.problem = error
                return
            lines, self._head, self.problem = self._head, [], None
        for line in lines:
            self._number += 1
            if (row := self._reader.layout.table.row_from(self._number, line)) is None:
                continue
            if "\ufffd" in line:
                row = row._replace(problem="it is not in the encoding of the first rows; use UTF-8")
            cursor = self._place.after(row.number, line)
            passed = self._cursors.get(cursor.key)
            if passed is None or row.number > passed.row:
                self._cursors[cursor.key] = cursor
                yield self._reader.arrival(row)._replace(cursor=cursor)
            elif row.number == passed.row and cursor != passed:
                self._warn(
                    f"{self._file}: rows that were read have changed since; going on after row "
                    f"{row.number}"
                )
