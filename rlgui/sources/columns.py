"""Which columns of a table are features, and which are context for the operator."""

from itertools import islice

from rlgui.errors import InputError
from rlgui.names import listed
from rlgui.sources.numbers import looks_numeric
from rlgui.sources.table import Table, column_key

SUBJECT, CLAIMED, SIMULATED = "subject", "claimed", "simulated"
VISITS = ("sessionIndex", "session", "source")

_UNSHOWN = {column_key(name) for name in (SUBJECT, CLAIMED, SIMULATED, "", "Unnamed: 0")}
_BOOKKEEPING = (*VISITS, "rep", "start", "time", "timestamp", "date", "datetime", "id", "index")
_NEVER_FEATURES = _UNSHOWN | {column_key(name) for name in _BOOKKEEPING}
_ROWS_TO_JUDGE_BY = 200


def split_columns(table: Table) -> tuple[list[int], list[int]]:
    """The columns that hold numbers, and those that seem meant to and do not. The rest is text.

    A third of numbers is enough, so that a damaged feature is reported and not quietly dropped.
    """
    rows = [row.cells for row in islice(table.rows(), _ROWS_TO_JUDGE_BY)]
    numeric: list[int] = []
    doubtful: list[int] = []
    for column, name in enumerate(table.names):
        if column_key(name) not in _NEVER_FEATURES:
            cells = [row[column] for row in rows if row[column]]
            if cells and 3 * sum(map(looks_numeric, cells)) >= len(cells):
                numeric.append(column)
            elif not cells or not all(cell[0].isalpha() for cell in cells):
                doubtful.append(column)
    return numeric, doubtful


def match_features(table: Table, features: tuple[str, ...]) -> list[int]:
    """Where a table holds each of the enrolled features, in any order."""
    found = {name: table.column(name) for name in features}
    columns = [column for column in found.values() if column is not None]
    if missing := [name for name, column in found.items() if column is None]:
        extra = extra_numbers(table, columns)
        instead = f"; it has {listed(extra)} instead" if extra else ""
        cause = f"its columns do not match the enrolment: it lacks {listed(missing)}{instead}"
        raise InputError(table.file, cause)
    return columns


def extra_numbers(table: Table, features: list[int]) -> list[str]:
    return [table.names[column] for column in split_columns(table)[0] if column not in features]


def context_columns(table: Table, taken: list[int | None]) -> dict[str, int]:
    return {
        name: column
        for column, name in enumerate(table.names)
        if column not in taken and column_key(name) not in _UNSHOWN
    }


def is_simulated(table: Table) -> bool:
    return table.column(SIMULATED) is not None
