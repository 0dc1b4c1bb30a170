"""Reads a table as users save it: any common separator and decimal mark."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.inputs.tables.header import (
    MAX_COLUMNS,
    Header,
    IsHeader,
    column_key,
    find_header,
    header_with_roles,
)
from rlgui.inputs.tables.numbers import decimal_mark, parse_number
from rlgui.inputs.tables.text import Text, read_text
from rlgui.names import listed
from rlgui.notices import EarlyWarnings
from rlgui.protocol.message import MOST_VALUE

_LINES_IN_A_ROW, _TOTALS_NAMED = 50, 3
_ROWS_FOR_THE_MARK = 2_000
COLUMN_ADVICE = ". Give a column its role with --column ROLE=NAME"
_TWIN_NUMBER = re.compile(r" \(\d+\)$")
_TOTALS = {"total", "totals", "grand total", "subtotal", "average", "summe", "gesamt", "итого"}


class Row(NamedTuple):
    number: int  # the line in the file, from 1
    cells: list[str]  # as many as the header has
    problem: str | None


class Table:
    def __init__(self, text: Text, header: Header) -> None:
        self.file, self.text, self._header = text.file, text, header
        if len(header.names) > MAX_COLUMNS:
            raise InputError(self.file, f"has more than the limit of {MAX_COLUMNS:,} columns")
        self.names, self.separator = _numbered_twins(header.names), header.separator
        self._columns = {column_key(name): index for index, name in enumerate(self.names)}
        self.is_numbered = header.is_numbered
        self.warnings = EarlyWarnings()  # that come up as rows are read
        self._totals: set[int] = set()
        self._spelled = _told_by_spelling(header.names)
        first_rows = islice(self.rows(), _ROWS_FOR_THE_MARK)
        try:
            self._mark = decimal_mark(cell for row in first_rows for cell in row.cells)
        except ValueError as error:
            raise InputError(self.file, str(error)) from error

    @classmethod
    def of(cls, text: Text, is_header: IsHeader) -> "Table":
        return cls(text, find_header(text, is_header))

    def column(self, name: str) -> int | None:
        exact = self._spelled.get(_TWIN_NUMBER.sub("", name)) if self._spelled else None
        return self._columns.get(column_key(name)) if exact is None else exact

    def lacking(self, what: str, advice: str = "") -> InputError:
        cause = f"there is no {what}; the header has {listed(self.names)}{advice}"
        return InputError(self.file, cause, self._header.line)

    def rows(self) -> Iterator[Row]:
        """Yields every row that is not empty, a repeat of the header, or a spreadsheet's total."""
        lines = islice(self.text.lines(), self._header.line, None)
        ahead = deque(islice(lines, _LINES_IN_A_ROW))
        number = self._header.line + 1
        while ahead:
            cells, used = self._split(ahead)
            if row := self._row(number, cells):
                yield row
            for _ in range(used):
                ahead.popleft()
            ahead.extend(islice(lines, used))
            number += used

    def row_from(self, number: int, line: str) -> Row | None:
        """Reads a line that came after the table was read."""
        return self._row(number, self._split([line])[0]) if number > self._header.line else None

    def numbers(self, row: Row, columns: Sequence[int]) -> Floats:
        """Raises ValueError with the cause, for a caller that goes on past a bad row."""
        if row.problem:
            raise ValueError(row.problem)
        cells = [row.cells[column] for column in columns]
        self._mark = self._mark or decimal_mark(cells)
        # Most rows are plain numbers, which need no pattern.
        if self._mark != "," and "_" not in "".join(cells):
            with suppress(ValueError):
                plain = list(map(float, cells))
                if sum(map(abs, plain)) <= MOST_VALUE:
                    return np.array(plain)
        values = []
        for column, cell in zip(columns, cells, strict=True):
            try:
                values.append(parse_number(cell, self._mark or "."))
            except ValueError as error:
                raise ValueError(f"'{self.names[column]}' {error}") from None
        return np.array(values)

    def _split(self, lines: Iterable[str]) -> tuple[list[str] | None, int]:
        """Returns the first row's cells, and how many lines it takes."""
        rest = iter(lines)
        if '"' not in (line := next(rest)) and self.separator != " ":
            return list(map(str.strip, line.split(self.separator))), 1
        reader = csv.reader(
            chain([line], rest),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            return list(map(str.strip, next(reader))), reader.line_num
        except csv.Error:
            # Give up on this line alone, so that a stray quote cannot swallow later rows.
            return None, 1

    def _row(self, number: int, cells: list[str] | None) -> Row | None:
        width, problem = len(self.names), None
        if cells is None:
            cells, problem = [], "a quotation mark is not closed, or a cell is far too long"
        elif not any(cells) or cells[:width] == self._header.names:
            return None
        elif (first := next(filter(None, cells))).casefold().rstrip(":") in _TOTALS:
            self._note_total(number, first)
            return None
        elif any(cells[width:]) and len(cells) > self._header.cells:
            problem = f"there are {len(cells)} cells, but the header has {width}"
        return Row(number, cells[:width] + [""] * (width - len(cells)), problem)

    def _note_total(self, number: int, word: str) -> None:
        if number not in self._totals and len(self._totals) < _TOTALS_NAMED:
            self._totals.add(number)
            more = " Further ones are not reported." * (len(self._totals) == _TOTALS_NAMED)
            cause = f"begins with '{word}', so it is left out as a spreadsheet's total"
            self.warnings.add(f"{self.file}, row {number}: {cause}.{more}")


def _numbered_twins(names: list[str]) -> list[str]:
    """A phrase with a letter twice gives two columns of one name: the second becomes 'name (2)'."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[column_key(name)] += 1
        count = seen[column_key(name)]
        numbered.append(f"{name} ({count})" if name and count > 1 else name)
    return numbered


def _told_by_spelling(names: list[str]) -> dict[str, int]:
    """Twins such as 'hold a' and 'hold A', which are then found in any order."""
    keys, spellings = Counter(map(column_key, names)), Counter(map(column_key, set(names)))
    return {
        name: at
        for at, name in enumerate(names)
        if 1 < keys[column_key(name)] == spellings[column_key(name)]
    }


def read_rows(
    path: Path,
    names: tuple[str, ...],
    optional: str | None = None,
    roles: Mapping[str, str] | None = None,
) -> Iterator[tuple[int, list[str]]]:
    text, known = read_text(path), {name: name for name in (*names, optional) if name}
    own = {name: role for name, role in (roles or {}).items() if role in known}
    header = header_with_roles(
        text, own, known, lambda has: set(names) <= set(map(column_key, has))
    )
    table = Table(text, header)
    columns = [at for name in (*names, optional) if name and (at := table.column(name)) is not None]
    if missing := [name for name in names if table.column(name) is None]:
        raise table.lacking(f"column {listed(missing)}", COLUMN_ADVICE * (roles is not None))
    for row in table.rows():
        if row.problem:
            raise InputError(path, row.problem, row.number)
        yield row.number, [row.cells[column] for column in columns]
