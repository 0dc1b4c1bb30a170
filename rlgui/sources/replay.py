"""Turns one labelled table into an enrolment and a stream of claims."""

from collections import defaultdict

import numpy as np

from rlgui.errors import InputError
from rlgui.sources.columns import CLAIMED, SUBJECT, VISITS
from rlgui.sources.enrolment import Enrolment, enrolment_of, person_name
from rlgui.sources.stream import Stream
from rlgui.sources.table import Row, Table
from rlgui.verify.settings import MIN_ENROLMENT

ENROL_SHARE = 0.3
FALSE_CLAIM_SHARE = 0.3


def split_table(table: Table, seed: int) -> tuple[Enrolment, Stream]:
    """Enrol each person on their first part, and replay the rest.

    A table with claims of its own keeps them and its order. Otherwise people take turns, each in
    their own order, and some rows are given a false claim so that there is something to catch.
    """
    by_person: dict[str, list[Row]] = defaultdict(list)
    for row in table.rows():
        by_person[person_name(table, row, SUBJECT)].append(row)
    has_claims = table.column(CLAIMED) is not None
    if has_claims:
        claimed = {person_name(table, row, CLAIMED) for row in table.rows()}
        people = [name for name in by_person if name and name in claimed]
    else:
        people = [name for name in by_person if name]
    first_parts = {name: _first_part(table, by_person[name]) for name in people}
    enrolment = enrolment_of(table, (row for part in first_parts.values() for row in part))

    rest = {name: rows[len(first_parts.get(name, ())) :] for name, rows in by_person.items()}
    if has_claims:
        in_order = sorted(row for rows in rest.values() for row in rows)
        claims = [(row, person_name(table, row, CLAIMED)) for row in in_order]
    else:
        claims = _draw_claims(rest, people, np.random.default_rng(seed))
    if not claims:
        raise InputError(table.file, "has no samples left to replay after enrolment")
    # A recording's path would give away who it is.
    return enrolment, Stream(table, enrolment.features, claims, len(claims), withheld="source")


def _first_part(table: Table, rows: list[Row]) -> list[Row]:
    """The first visit, where the table has visits and that one is long enough."""
    column = next((at for name in VISITS if (at := table.column(name)) is not None), None)
    if column is not None:
        visit = rows[0].cells[column]
        length = next((i for i, row in enumerate(rows) if row.cells[column] != visit), 0)
        if length >= MIN_ENROLMENT:
            return rows[:length]
    return rows[: max(MIN_ENROLMENT, round(len(rows) * ENROL_SHARE))]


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
