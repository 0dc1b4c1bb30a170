"""Reads a delimited text file as users save it: any common separator, encoding and preamble."""

import csv
import hashlib
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.names import listed
from rlgui.sources.numbers import decimal_mark, parse_number

MAX_BYTES = 500_000_000
MAX_COLUMNS = 2_000

_SEPARATORS = ",;\t|"
_PREAMBLE_LINES = 100
# What spreadsheets and phones save. A few accented names are too little to choose among more.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251"),
)


class Row(NamedTuple):
    number: int  # the line in the file, from 1
    cells: list[str]  # as many as the header has
    problem: str | None


def column_key(name: str) -> str:
    """What is left of a column's name once case and spacing are set aside."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


class Table:
    def __init__(self, file: str, text: str, *headers: Sequence[str]) -> None:
        """The header is the line that holds all the columns of any one of `headers`."""
        self.file = file
        self.digest = hashlib.sha256(text.encode()).hexdigest()
        self._lines = io.StringIO(text, newline="").readlines()
        self._header_line, self._separator, self._written_names = self._find_header(headers)
        if len(self._written_names) > MAX_COLUMNS:
            raise InputError(file, f"has more than the limit of {MAX_COLUMNS:,} columns")
        self.names = _numbered_twins(self._written_names)
        self._columns = {column_key(name): index for index, name in enumerate(self.names)}
        try:
            self._mark = decimal_mark(cell for row in self.rows() for cell in row.cells)
        except ValueError as error:
            raise InputError(file, str(error)) from error

    @classmethod
    def read(cls, path: Path, *headers: Sequence[str]) -> "Table":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(path, f"is larger than the limit of {MAX_BYTES // 10**6} MB")
            data = path.read_bytes()
            found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
            if found["encoding"] is None:
                raise InputError(path, "is not a text file; save it as CSV")
            text = data.decode(found["encoding"])
        except OSError as error:
            raise InputError(path, f"cannot be read: {error.strerror}") from error
        except UnicodeError as error:
            raise InputError(path, "has an unknown text encoding; save it as UTF-8") from error
        return cls(str(path), text, *headers)

    def column(self, name: str) -> int | None:
        return self._columns.get(column_key(name))

    def rows(self) -> Iterator[Row]:
        """Every row that is neither empty nor a repeat of the header."""
        line, width = self._header_line + 1, len(self.names)
        while line < len(self._lines):
            rest = map(self._lines.__getitem__, range(line, len(self._lines)))
            reader = csv.reader(rest, delimiter=self._separator, skipinitialspace=True, strict=True)
            number, problem = line + 1, None
            try:
                cells = [cell.strip() for cell in next(reader)]
                line += reader.line_num
            except csv.Error:
                # Give up on this line alone, so that a stray quote cannot swallow later rows.
                cells, problem = [], "a quotation mark is not closed, or a cell is far too long"
                line += 1
            if problem is None and (not any(cells) or cells[:width] == self._written_names):
                continue
            if any(cells[width:]):
                problem = f"there are {len(cells)} cells, but the header has {width}"
            yield Row(number, cells[:width] + [""] * (width - len(cells)), problem)

    def numbers(self, row: Row, columns: Sequence[int]) -> Floats:
        """Raises ValueError with the cause, for a caller that goes on past a bad row."""
        if row.problem:
            raise ValueError(row.problem)
        values = []
        for column in columns:
            try:
                values.append(parse_number(row.cells[column], self._mark))
            except ValueError as error:
                raise ValueError(f"'{self.names[column]}' {error}") from None
        return np.array(values)

    def required_numbers(self, row: Row, columns: Sequence[int]) -> Floats:
        try:
            return self.numbers(row, columns)
        except ValueError as error:
            raise InputError(self.file, str(error), row.number) from None

    def _find_header(self, headers: Sequence[Sequence[str]]) -> tuple[int, str, list[str]]:
        candidates = [
            (index, separator, _header_cells(line, separator))
            for index, line in enumerate(self._lines[:_PREAMBLE_LINES])
            for separator in _SEPARATORS
        ]
        # A title may mention a column's name, but it has fewer cells than the header.
        candidates.sort(key=lambda candidate: -sum(map(bool, candidate[2])))
        if not candidates or not candidates[0][2]:
            raise InputError(self.file, "is empty")
        wanted = [{column_key(name) for name in header} for header in headers]
        for candidate in candidates:
            keys = {column_key(name) for name in candidate[2]}
            if any(header <= keys for header in wanted):
                return candidate
        # A header with one unnamed column has a cell fewer than the rows below it.
        full = (each for each in candidates if len(each[2]) >= len(candidates[0][2]) - 1)
        index, _, names = min(full, key=lambda candidate: candidate[0])
        present = {column_key(name) for name in names}
        missing = min(([n for n in h if column_key(n) not in present] for h in headers), key=len)
        cause = f"there is no column {listed(missing)}; the header has {listed(names)}"
        raise InputError(self.file, cause, index + 1)


def _header_cells(line: str, separator: str) -> list[str]:
    reader = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    cells = [cell.strip() for cell in next(reader, [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numbered_twins(names: list[str]) -> list[str]:
    """A phrase with a letter twice gives two columns of one name: the second becomes 'name (2)'."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[column_key(name)] += 1
        count = seen[column_key(name)]
        numbered.append(f"{name} ({count})" if name and count > 1 else name)
    return numbered
