"""Scores a table of matches against a table of who each tracklet is."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.tables.table import Table, column_key
from rlgui.inputs.tables.text import read_text
from rlgui.names import listed
from rlgui.protocol.reid.steps import Action
from rlgui.reid.metrics import Label, OpenSet, Retrieval, open_set, retrieval

_DECISIONS = {action.label: action for action in Action}


def score_matches(matches: Path, truth: Path) -> tuple[Retrieval, OpenSet | None]:
    """The open-set rates need a `decision` column that says same, different or unsure."""
    rows = read_rows(truth, ("tracklet", "person", "camera"))
    labels = {name: Label(person, camera) for _, (name, person, camera) in rows}
    ranked: dict[str, dict[int, tuple[Label, str]]] = defaultdict(dict)
    rows = read_rows(matches, ("query", "gallery", "rank"), optional="decision")
    for number, (query, gallery, rank, *decision) in rows:
        if unknown := [name for name in (query, gallery) if name not in labels]:
            raise InputError(matches, f"'{unknown[0]}' is not in {truth}", number)
        if not rank.isdecimal() or int(rank) in ranked[query]:
            raise InputError(matches, f"'rank' is '{rank}', not a new place for '{query}'", number)
        ranked[query][int(rank)] = labels[gallery], "".join(decision).lower()
    ordered = [(labels[query], [by[at] for at in sorted(by)]) for query, by in ranked.items()]
    result = retrieval((query, [label for label, _ in found]) for query, found in ordered)
    rates = None
    if ordered and all(said in _DECISIONS for _, found in ordered for _, said in found):
        rates = open_set(
            (query, [(label, _DECISIONS[said]) for label, said in found])
            for query, found in ordered
        )
    if not result.queries and not (rates and rates.unsure.total):
        raise InputError(truth, "gives no query a match in another camera")
    return result, rates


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
