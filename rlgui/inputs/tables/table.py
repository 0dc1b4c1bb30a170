"""Reads a table as users save it: any common separator and decimal mark, under any preamble."""

import csv
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.inputs.tables.numbers import LARGEST, decimal_mark, parse_number
from rlgui.inputs.tables.text import Text, read_text
from rlgui.names import listed

MAX_COLUMNS = 2_000
PREAMBLE_LINES = 100
SEPARATORS = ",;\t|"
_LINES_IN_A_ROW = 50
_ROWS_FOR_THE_MARK = 2_000
_TWIN_NUMBER = re.compile(r" \(\d+\)$")
_TOTALS = {"total", "totals", "grand total", "subtotal", "average", "summe", "gesamt", "итого"}

IsHeader: TypeAlias = Callable[[list[str]], bool]


class Row(NamedTuple):
    number: int  # the line in the file, from 1
    cells: list[str]  # as many as the header has
    problem: str | None


class Header(NamedTuple):
    line: int  # from 1
    separator: str
    names: list[str]


@lru_cache(maxsize=4 * MAX_COLUMNS)
def column_key(name: str) -> str:
    """What is left of a column's name once case and spacing are set aside."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def name_and_unit(name: str) -> tuple[str, str]:
    """Returns the keys of both parts of a name such as 'Time (s)'."""
    parts = re.fullmatch(r"(.*?)[(\[](.*)[)\]]", column_key(name))
    return (parts[1], parts[2]) if parts else (column_key(name), "")


def given_roles(
    file: str, names: Sequence[str], roles: Mapping[str, str], known: Collection[str]
) -> dict[int, str]:
    """Returns the roles that the user gave, by each column's place.

    A column is given by its name, or by its number from 1. One that is not there is passed over.
    """
    places = {str(at + 1): at for at in range(len(names))}
    places |= {column_key(name): at for at, name in reversed(list(enumerate(names)))}
    chosen = {}
    for name, role in roles.items():
        if (at := places.get(column_key(name))) is not None:
            if role not in known:
                cause = f"'{name}' cannot be the {role}; choose from {', '.join(known)}"
                raise InputError(file, cause)
            chosen[at] = role
    return chosen


def with_roles(
    file: str, names: list[str], roles: Mapping[str, str], known: Mapping[str, str]
) -> list[str]:
    """The names, with each column that the user gave a role called as `known` calls that role."""
    chosen = {at: known[role] for at, role in given_roles(file, names, roles, known).items()}
    return [
        chosen.get(at, "" if column_key(name) in chosen.values() else name)
        for at, name in enumerate(names)
    ]


def find_header(text: Text, is_header: IsHeader) -> Header:
    """If no line is one, the first full line, so that the caller can say what it lacks."""
    candidates = [
        Header(number, separator, split_line(line, separator))
        for number, line in enumerate(islice(text.lines(), PREAMBLE_LINES), 1)
        for separator in SEPARATORS
    ]
    # A title may mention a column's name, but it has fewer cells than the header.
    candidates.sort(key=lambda candidate: -sum(map(bool, candidate.names)))
    if not candidates or not candidates[0].names:
        raise InputError(text.file, "is empty")
    # A header with one unnamed column has a cell fewer than the rows below it.
    full = (each for each in candidates if len(each.names) >= max(len(candidates[0].names) - 1, 1))
    named = (each for each in candidates if is_header(each.names))
    return next(named, None) or min(full, key=lambda candidate: candidate.line)


class Table:
    def __init__(self, text: Text, header: Header) -> None:
        self.file, self.text, self._header = text.file, text, header
        if len(header.names) > MAX_COLUMNS:
            raise InputError(self.file, f"has more than the limit of {MAX_COLUMNS:,} columns")
        self.names, self.separator = _numbered_twins(header.names), header.separator
        self._columns = {column_key(name): index for index, name in enumerate(self.names)}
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
                if sum(map(abs, plain)) <= LARGEST:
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
        elif not any(cells) or cells[:width] == self._header.names or _is_total(cells):
            return None
        elif any(cells[width:]):
            problem = f"there are {len(cells)} cells, but the header has {width}"
        return Row(number, cells[:width] + [""] * (width - len(cells)), problem)


def _is_total(cells: list[str]) -> bool:
    return next(filter(None, cells)).casefold().rstrip(":") in _TOTALS


def split_line(line: str, separator: str) -> list[str]:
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


def _told_by_spelling(names: list[str]) -> dict[str, int]:
    """Twins such as 'hold a' and 'hold A', which are then found in any order."""
    keys, spellings = Counter(map(column_key, names)), Counter(map(column_key, set(names)))
    return {
        name: at
        for at, name in enumerate(names)
        if 1 < keys[column_key(name)] == spellings[column_key(name)]
    }


def read_rows(
    path: Path, names: tuple[str, ...], optional: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    table = Table.of(read_text(path), lambda header: set(names) <= set(map(column_key, header)))
    columns = [at for name in (*names, optional) if name and (at := table.column(name)) is not None]
    if missing := [name for name in names if table.column(name) is None]:
        raise table.lacking(f"column {listed(missing)}")
    for row in table.rows():
        if row.problem:
            raise InputError(path, row.problem, row.number)
        yield row.number, [row.cells[column] for column in columns]
