"""The role of each column of a table of samples: as the user chose it, or else by a guess."""

import re
from collections.abc import Mapping
from itertools import compress, islice

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.photos import TablePhotos
from rlgui.inputs.tables.header import column_key, find_header, missing_header, name_and_unit
from rlgui.inputs.tables.numbers import looks_numeric, refuse_grouped
from rlgui.inputs.tables.table import Row, Table
from rlgui.inputs.tables.text import Text
from rlgui.names import listed, tidy_name
from rlgui.protocol.file_options import ColumnRole
from rlgui.protocol.verify.context import PHOTO_NAMES, TIME_NAMES, among

SUBJECT, CLAIMED, SIMULATED, SOURCE, START = "subject", "claimed", "simulated", "source", "start"
VISITS = ("sessionindex", "session", "sessionid", "visit", "trial", SOURCE)
REPEATS = ("rep", "repetition", "entry", "attempt", "sample", "sampleid")


def _with_ids(*names: str) -> tuple[str, ...]:
    return tuple(name + ending for name in names for ending in ("", "id", "name"))


PERSON_NAMES = _with_ids(SUBJECT, "user", "person", "participant", "identity")
CLAIM_NAMES = _with_ids(CLAIMED, "claim", "claimeduser", "claimedsubject", "claimedidentity")
# Beside a claim, these as often mean something else, such as whether it is true.
_VAGUE_PERSON_NAMES = ("name", "label", "class", "target")
_UNSHOWN = {SIMULATED, "", column_key("Unnamed: 0")}
_NEVER_FEATURES = {
    *(*PERSON_NAMES, *_VAGUE_PERSON_NAMES, *CLAIM_NAMES, *TIME_NAMES, *VISITS, *REPEATS),
    *(START, "id", "index"),
}
MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_ROWS_TO_JUDGE_BY = 200

Chosen = Mapping[str, str]  # a Role for each column name, or for each pattern with *


def chosen_role(chosen: Chosen, name: str) -> ColumnRole | None:
    """The most exact of the patterns that fit counts."""
    for pattern in sorted(chosen, key=lambda pattern: ("*" in pattern, -len(pattern))):
        if re.fullmatch(
            ".*".join(map(re.escape, column_key(pattern).split("*"))), column_key(name)
        ):
            if chosen[pattern] not in list(ColumnRole):
                raise RlguiError(f"'{name}' cannot be the {chosen[pattern]} in a table of samples.")
            return ColumnRole(chosen[pattern])
    return None


def check_all_used(chosen: Chosen, layouts: list["Layout"]) -> None:
    tables = [each.table for each in layouts]
    spent = {name for each in layouts for name in each.spent}
    names = [name for table in tables for name in table.names]
    for pattern, role in chosen.items():
        if pattern not in spent and not any(
            chosen_role({pattern: ColumnRole.IGNORE}, name) for name in names
        ):
            raise tables[0].lacking(f"column '{pattern}' to take as {role}")


def is_sparse(row: Row, columns: list[int]) -> bool:
    """Says whether most of these cells are missing from a row that is otherwise sound."""
    return not row.problem and 2 * sum(_held(row, columns)) < len(columns)


def _held(row: Row, columns: list[int]) -> list[bool]:
    return [row.cells[column].casefold() not in MISSING for column in columns]


def _names_someone(names: list[str]) -> bool:
    return any(column_key(n) in (*PERSON_NAMES, *CLAIM_NAMES, *_VAGUE_PERSON_NAMES) for n in names)


class Layout:
    def __init__(self, text: Text, chosen: Chosen) -> None:
        def names_someone(names: list[str]) -> bool:
            return _names_someone(names) or any(chosen_role(by_name, name) for name in names)

        naming = {
            name: role
            for name, role in chosen.items()
            if role in (ColumnRole.PERSON, ColumnRole.CLAIM)
        }
        by_name = {name: role for name, role in naming.items() if not name.isdecimal()}
        header = find_header(text, names_someone)
        if by_name != naming and not names_someone(header.names):
            header = missing_header(text, numbers=1) or header
        self.table = table = Table(text, header)
        # A number stands for the column in that place, unless it is a column's name.
        places = {str(at + 1): name for at, name in enumerate(table.names) if name}
        numbered = {key for key in chosen if key in places and table.column(key) is None}
        chosen = {places[key] if key in numbered else key: role for key, role in chosen.items()}
        self.spent = numbered  # roles that are by number, or for the raw log that it was made from
        self.simulated = table.column(SIMULATED) is not None
        self._set = {
            column: role
            for column, name in enumerate(table.names)
            if (role := chosen_role(chosen, name))
        }
        self.claim = self._single(ColumnRole.CLAIM, CLAIM_NAMES)
        vague = _VAGUE_PERSON_NAMES if self.claim is None else ()
        self.person = self._single(ColumnRole.PERSON, PERSON_NAMES + vague)
        self.time = self._single(ColumnRole.TIME, TIME_NAMES)
        self.episode = self._single(ColumnRole.EPISODE, ())
        self.wants_episodes = next((n for n in chosen if chosen[n] == ColumnRole.EPISODE), None)
        self.doubtful: list[str] = []  # seem meant to hold numbers, and do not
        rows = [row.cells for row in islice(table.rows(), _ROWS_TO_JUDGE_BY)]
        self.roles = [
            self._set.get(column) or self._guess(name, [row[column] for row in rows if row[column]])
            for column, name in enumerate(table.names)
        ]
        # Where points mark thousands, commas mark decimals and so do not part the cells.
        for column in self.columns(ColumnRole.FEATURE) if table.separator != "," else ():
            refuse_grouped(table.file, [row[column] for row in rows])
        shown = {table.names[at]: at for at in self.columns(ColumnRole.CONTEXT)}
        self._photo = next((shown[name] for name in among(shown, PHOTO_NAMES)), None)
        self.warnings = table.warnings
        self._photos = TablePhotos(table.file, self.warnings.add)

    def photo_of(self, row: Row) -> bytes | None:
        return (
            None if self._photo is None else self._photos.read(row.cells[self._photo], row.number)
        )

    def columns(self, role: ColumnRole) -> list[int]:
        return [column for column, its in enumerate(self.roles) if its == role]

    def name_in(self, row: Row, column: int | None) -> str:
        return "" if column is None else tidy_name(row.cells[column])

    def with_gaps(self, row: Row, columns: list[int]) -> Floats:
        """Returns NaN for a missing cell.

        Raises ValueError as `Table.numbers` does, or if most are.
        """
        held = _held(row, columns)
        if all(held) or is_sparse(row, columns):
            return self.table.numbers(row, columns)
        values = np.full(len(columns), np.nan)
        values[held] = self.table.numbers(row, list(compress(columns, held)))
        return values

    def match(self, features: tuple[str, ...]) -> list[int]:
        """Where the table holds each of the enrolled features, in any order."""
        found = {name: self.table.column(name) for name in features}
        columns = [column for column in found.values() if column is not None]
        if missing := [name for name, column in found.items() if column is None]:
            extra = self.extra_numbers(columns)
            instead = f"; it has {listed(extra)} instead" if extra else ""
            cause = f"its columns do not match the enrolment: it lacks {listed(missing)}{instead}"
            raise InputError(self.table.file, cause)
        return columns

    def extra_numbers(self, features: list[int]) -> list[str]:
        extra = set(self.columns(ColumnRole.FEATURE)) - set(features)
        return [self.table.names[column] for column in sorted(extra)]

    def _single(self, role: ColumnRole, usual_names: tuple[str, ...]) -> int | None:
        names = self.table.names
        chosen = [column for column, its in self._set.items() if its == role]
        if len(chosen) > 1:
            both = listed([names[column] for column in chosen])
            raise InputError(self.table.file, f"only one column can be the {role}, not {both}")
        free = {
            name_and_unit(n)[0]: at for at, n in [*enumerate(names)][::-1] if at not in self._set
        }
        for column in chosen or [free[name] for name in usual_names if name in free]:
            self._set[column] = role
            return column
        return None

    def _guess(self, name: str, cells: list[str]) -> ColumnRole:
        if column_key(name) in _UNSHOWN:
            return ColumnRole.IGNORE
        if column_key(name) in _NEVER_FEATURES:
            return ColumnRole.CONTEXT
        cells = [cell for cell in cells if cell.casefold() not in MISSING]
        # A third is enough, so that a damaged feature is reported and not quietly dropped.
        if cells and 3 * sum(map(looks_numeric, cells)) >= len(cells):
            return ColumnRole.FEATURE
        if not cells or not all(cell[0].isalpha() for cell in cells):
            self.doubtful.append(name)
        return ColumnRole.CONTEXT
