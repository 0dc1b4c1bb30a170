"""Finds a table's header under any preamble, and gives its columns the roles that the user chose."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from rlgui.errors import InputError
from rlgui.inputs.tables.text import Text

MAX_COLUMNS = 2_000
PREAMBLE_LINES = 100
SEPARATORS = ",;\t|"
IsHeader: TypeAlias = Callable[[list[str]], bool]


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


def split_line(line: str, separator: str) -> list[str]:
    reader = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    cells = [cell.strip() for cell in next(reader, [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells
