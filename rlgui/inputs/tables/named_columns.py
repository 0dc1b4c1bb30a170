"""Reads the few named columns of a table in which every row must be sound."""

from collections.abc import Iterator
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.tables.table import Table, column_key
from rlgui.inputs.tables.text import read_text
from rlgui.names import listed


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
