"""Finds a table's header under any preamble, and gives its columns the user's roles."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from statistics import mode
from typing import NamedTuple, TypeAlias

from rlgui.errors import InputError
from rlgui.inputs.tables.numbers import looks_numeric
from rlgui.inputs.tables.text import Text

MAX_COLUMNS = 2_000
PREAMBLE_LINES = 100
SEPARATORS = ",;\t|"
_ROWS_FOR_THE_SHAPE, _WIDE = 40, 3
IsHeader: TypeAlias = Callable[[list[str]], bool]


class Header(NamedTuple):
    line: int  # the last above the rows, from 1
    separator: str
    names: list[str]
    cells: int = 0  # in its line, with those at its end that are empty
    is_numbered: bool = False  # the file names no column, so `names` only numbers them

    @classmethod
    def numbered(cls, line: int, separator: str, width: int) -> "Header":
        return cls(line, separator, [f"column {at + 1}" for at in range(width)], is_numbered=True)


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
        Header(number, separator, split_line(line, separator), line.count(separator) + 1)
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


def missing_header(text: Text, numbers: int) -> Header | None:
    """Numbers the columns of a table that names none. Each row has at least so many `numbers`."""
    lines = list(islice(text.lines(), PREAMBLE_LINES + _ROWS_FOR_THE_SHAPE))
    for separator in (*SEPARATORS[1:], ",", " "):
        rows = [(at, split_line(line.strip(), separator)) for at, line in enumerate(lines)]
        rows = [(at, cells) for at, cells in rows if cells]
        widths = [len(cells) * (sum(map(looks_numeric, cells)) >= numbers) for _, cells in rows]
        if rows and (width := mode(widths[-_ROWS_FOR_THE_SHAPE:])) > 1:
            # A preamble's last line is narrower than the rows, and a header is not.
            first = next(at for at, each in enumerate(widths) if each >= max(width - 1, 2))
            above = (cells for _, cells in rows[:first][-2:])
            if any(len(cells) >= max(min(width - 1, _WIDE), 2) for cells in above):
                return None
            return Header.numbered(rows[first][0], separator, width)
    return None


def header_with_roles(
    text: Text, roles: Mapping[str, str], known: Mapping[str, str], is_header: IsHeader
) -> Header:
    """Finds it with the user's columns renamed as `with_roles` does. `is_header` takes those names.

    Where nothing but columns' numbers tells one, the table is taken to have none.
    """

    def renamed(names: list[str], roles: Mapping[str, str]) -> list[str]:
        return with_roles(text.file, names, roles, known)

    named = {name: role for name, role in roles.items() if not name.isdecimal()}
    header = find_header(text, lambda names: is_header(renamed(names, named)))
    if roles and not named and not is_header(header.names):
        header = Header.numbered(header.line - 1, header.separator, len(header.names))
    return header._replace(names=renamed(header.names, roles))


def split_line(line: str, separator: str) -> list[str]:
    reader = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    cells = [cell.strip() for cell in next(reader, [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells
