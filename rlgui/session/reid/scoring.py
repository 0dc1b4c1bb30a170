"""Scores a table of matches against a table of who each tracklet is."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rlgui.errors import InputError
from rlgui.names import listed
from rlgui.reid.metrics import Label, Retrieval, retrieval
from rlgui.sources.table import Table, column_key
from rlgui.sources.text import read_text


def score_matches(matches: Path, truth: Path) -> Retrieval:
    rows = _rows(truth, "tracklet", "person", "camera")
    labels = {name: Label(person, camera) for _, (name, person, camera) in rows}
    ranked: dict[str, dict[int, Label]] = defaultdict(dict)
    for number, (query, gallery, rank) in _rows(matches, "query", "gallery", "rank"):
        if unknown := [name for name in (query, gallery) if name not in labels]:
            raise InputError(matches, f"'{unknown[0]}' is not in {truth}", number)
        if not rank.isdecimal() or int(rank) in ranked[query]:
            raise InputError(matches, f"'rank' is '{rank}', not a new place for '{query}'", number)
        ranked[query][int(rank)] = labels[gallery]
    result = retrieval((labels[q], [by[at] for at in sorted(by)]) for q, by in ranked.items())
    if not result.queries:
        raise InputError(truth, "gives no query a match in another camera")
    return result


def _rows(path: Path, *names: str) -> Iterator[tuple[int, list[str]]]:
    table = Table.of(read_text(path), lambda header: set(names) <= set(map(column_key, header)))
    columns = [at for name in names if (at := table.column(name)) is not None]
    if missing := [name for name in names if table.column(name) is None]:
        raise table.lacking(f"column {listed(missing)}")
    for row in table.rows():
        if row.problem:
            raise InputError(path, row.problem, row.number)
        yield row.number, [row.cells[column] for column in columns]
