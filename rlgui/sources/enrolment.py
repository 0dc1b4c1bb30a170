"""Reads the samples that people are enrolled with."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.names import listed
from rlgui.sources.columns import SUBJECT, is_simulated, match_features, split_columns
from rlgui.sources.table import Row, Table
from rlgui.verify.settings import MIN_ENROLMENT

MAX_PEOPLE = 2_000


@dataclass(frozen=True)
class Enrolment:
    features: tuple[str, ...]
    people: dict[str, Floats]
    simulated: bool
    warnings: tuple[str, ...]


def person_name(table: Table, row: Row, column_name: str) -> str:
    """The name in a row, or an empty text. Names that look the same are the same."""
    column = table.column(column_name)
    cell = "" if column is None else row.cells[column]
    return " ".join(unicodedata.normalize("NFC", cell).split())


def read_enrolment(path: Path, features: tuple[str, ...] | None = None) -> Enrolment:
    """With `features`, the file adds people to a running session and must have those columns."""
    table = Table.read(path, [SUBJECT])
    return enrolment_of(table, table.rows(), features)


def enrolment_of(
    table: Table, rows: Iterable[Row], features: tuple[str, ...] | None = None
) -> Enrolment:
    if next(table.rows(), None) is None:
        raise InputError(table.file, "has a header but no samples")
    warnings = []
    if features is None:
        columns, others = split_columns(table)
        if not columns:
            raise InputError(table.file, "has no column of numbers to use as a feature")
        if others:
            names = listed([table.names[column] for column in others])
            warnings.append(f"{table.file}: not used as features, for want of numbers: {names}")
    else:
        columns = match_features(table, features)

    people = _samples_by_person(table, rows, columns)
    names_used = features or tuple(table.names[column] for column in columns)
    if features is None:
        varies = np.ptp(np.concatenate(list(people.values())), axis=0) > 0
        if not varies.any():
            raise InputError(table.file, "every sample is the same, so nobody can be told apart")
        if constant := [name for name, ok in zip(names_used, varies, strict=True) if not ok]:
            warnings.append(f"{table.file}: constant, so of no help: {listed(constant)}")
    return Enrolment(names_used, people, is_simulated(table), tuple(warnings))


def _samples_by_person(table: Table, rows: Iterable[Row], columns: list[int]) -> dict[str, Floats]:
    samples: dict[str, list[Floats]] = defaultdict(list)
    first_row: dict[str, int] = {}
    for row in rows:
        values = table.required_numbers(row, columns)
        if not (name := person_name(table, row, SUBJECT)):
            raise InputError(table.file, f"'{SUBJECT}' is empty", row.number)
        samples[name].append(values)
        first_row.setdefault(name, row.number)
        if len(samples) > MAX_PEOPLE:
            raise InputError(
                table.file, f"more than the limit of {MAX_PEOPLE:,} people", row.number
            )
    for name, own in samples.items():
        if len(own) < MIN_ENROLMENT:
            cause = f"'{name}' needs at least {MIN_ENROLMENT} samples to enrol, and has {len(own)}"
            raise InputError(table.file, cause, first_row[name])
    return {name: np.array(own) for name, own in samples.items()}
