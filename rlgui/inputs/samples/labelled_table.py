"""Turns one labelled table into an enrolment and a stream of claims."""

from collections import defaultdict
from contextlib import suppress
from itertools import islice

import numpy as np

from rlgui.errors import InputError
from rlgui.inputs.columns import VISITS, Layout, is_sparse
from rlgui.inputs.samples.enrolment import Enrolment, person_column, read_enrolment
from rlgui.inputs.samples.stream import LEAST_DATE, ClaimReader, Stream, TableStream
from rlgui.inputs.signals import Signals
from rlgui.inputs.tables.table import Row, Table
from rlgui.inputs.tables.times import TimeColumn
from rlgui.jobs import Job
from rlgui.protocol.file_options import FALSE_CLAIM_SHARE, ColumnRole
from rlgui.protocol.verify.settings import MIN_ENROLMENT

ENROL_SHARE = 0.3
_ENOUGH_FOR_STRANGERS = 6
_SERIAL_DAYS = 36_000, 60_000  # from about 1998 to 2064


def split_table(
    layout: Layout, signals: Signals, seed: int, identify: bool
) -> Job[tuple[Enrolment, Stream]]:
    """Enrol each person on their first part, and replay the rest.

    A table with claims of its own keeps them and its order. Otherwise people take turns, each in
    their own order, and some rows are given a false claim so that there is something to catch.
    To `identify`, every third person is left a stranger instead.
    """
    table, person = layout.table, person_column(layout)
    has_claims = layout.claim not in (None, person)
    in_order = in_time_order(layout)
    by_person: dict[str, list[Row]] = defaultdict(list)
    for row in in_order:
        by_person[layout.name_in(row, person)].append(row)
    claimed = {layout.name_in(row, layout.claim) for row in in_order} if has_claims else by_person
    people = [name for name in by_person if name and name in claimed]
    if identify and len(people) >= _ENOUGH_FOR_STRANGERS:
        people = [name for at, name in enumerate(people, 1) if at % 3]
    first_parts = [row for name in people for row in _first_part(layout, by_person[name])]
    enrolment = yield from read_enrolment(layout, first_parts)
    used = {row.number for row in first_parts}
    if has_claims:
        claims = [(r, layout.name_in(r, layout.claim)) for r in in_order if r.number not in used]
    else:
        rest = {name: [r for r in rows if r.number not in used] for name, rows in by_person.items()}
        claims = _draw_claims(rest, people, np.random.default_rng(seed))
    if not claims:
        raise InputError(table.file, "has no samples left to replay after enrolment")
    layout.person = person
    reader = ClaimReader(layout, enrolment.features, signals, identify, replayed=True)
    stream = TableStream(reader, claims, len(claims))
    stream.made_up = not has_claims and not identify and len(people) > 1
    stream.timed &= has_claims
    return enrolment, stream


def in_time_order(layout: Layout) -> list[Row]:
    """As in the file, unless every row has a date or a count of seconds since 1970."""
    rows = list(layout.table.rows())
    if layout.time is not None:
        try:
            time_of = TimeColumn(layout.table, layout.time)
        except InputError as error:
            layout.warnings.add(f"{error}. Its rows are taken in the file's order")
            return rows
        with suppress(ValueError):
            times = np.array(list(map(time_of, rows)))
            if (times > LEAST_DATE).all():
                return [rows[at] for at in times.argsort(kind="stable")]
            if (_SERIAL_DAYS[0] < times).all() and (times < _SERIAL_DAYS[1]).all():
                cause = "its times may be a spreadsheet's numbers of days, and not dates"
                layout.warnings.add(
                    f"{layout.table.file}: {cause}. Its rows are taken in the file's order"
                )
    return rows


def visit_column(table: Table) -> int | None:
    return next((at for name in VISITS if (at := table.column(name)) is not None), None)


def _first_part(layout: Layout, rows: list[Row]) -> list[Row]:
    """Returns the first visit, where the table has visits and that one is long enough."""
    features = layout.columns(ColumnRole.FEATURE)
    usable = (at + 1 for at, row in enumerate(rows) if not is_sparse(row, features))
    least = next(islice(usable, MIN_ENROLMENT - 1, None), len(rows))
    if (column := visit_column(layout.table)) is not None:
        visit = rows[0].cells[column]
        length = next((i for i, row in enumerate(rows) if row.cells[column] != visit), 0)
        if length >= least:
            return rows[:length]
    return rows[: max(least, round(len(rows) * ENROL_SHARE))]


def _draw_claims(
    rest: dict[str, list[Row]], people: list[str], rng: np.random.Generator
) -> list[tuple[Row, str]]:
    timed = []
    for name, rows in rest.items():
        others = [other for other in people if other != name]
        for position, row in enumerate(rows):
            lies = name and others and rng.random() < FALSE_CLAIM_SHARE
            claimed = others[rng.integers(len(others))] if lies else name
            timed.append(((position + rng.random()) / len(rows), row, claimed))
    return [(row, claimed) for _, row, claimed in sorted(timed)]
