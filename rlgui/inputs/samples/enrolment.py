"""Reads the samples that people are enrolled with, and warns of those that will serve badly."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.features.passwords import PASSWORD_FEATURES
from rlgui.inputs.columns import SUBJECT, Layout, is_sparse
from rlgui.inputs.tables.table import Row, Table
from rlgui.jobs import Job, Progress
from rlgui.names import counted, listed, natural
from rlgui.protocol.file_options import ColumnRole
from rlgui.protocol.verify.flags import FEW_PEOPLE, samples_wanted
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.verify.gaps import filled_in
from rlgui.verify.ranges import Ranges

LEAST_ROWS = 3  # from which to tell a stream's units
MAX_PEOPLE = 10_000
MAX_HELD_CELLS = 50_000_000


def distinct(samples: Floats) -> int:
    return len(np.unique(samples, axis=0))


def thin_enrolment(counts: dict[str, int], people: int) -> list[str]:
    """`counts` are of the newcomers' distinct samples, and `people` is everyone enrolled."""
    wanted = samples_wanted(people)
    if not (thin := {name: count for name, count in counts.items() if count < wanted}):
        return []
    few = ", and too few people to compare" if people < FEW_PEOPLE else ""
    return [
        f"The enrolment of {listed(list(thin))} is too thin: as few as "
        f"{counted(min(thin.values()), 'distinct sample')}{few}. Expect many errors at first. "
        f"Enrol each person on at least {wanted} samples."
    ]


def other_units(ranges: Ranges, rows: Sequence[Floats], features: Sequence[str]) -> list[str]:
    if len(rows) < LEAST_ROWS or not (ratios := ranges.out_of_scale(np.array(rows))):
        return []
    power = round(float(np.median([math.log10(ratio) for ratio in ratios.values()])))
    size = f"roughly {10.0 ** abs(power):,.0f} times" if 0 < abs(power) < 10 else "far"
    return [
        f"The stream seems to be in other units than the enrolment: its values are {size} too "
        f"{'large' if power >= 0 else 'small'} in {listed([features[at] for at in ratios])}. "
        "Convert one of them."
    ]


@dataclass(frozen=True)
class Enrolment:
    features: tuple[str, ...]
    people: dict[str, Floats]
    simulated: bool = False
    warnings: tuple[str, ...] = ()
    photos: dict[str, bytes] = field(default_factory=dict)  # each person's first
    gaps: int = 0  # cells that were missing, and have been filled in


def person_column(layout: Layout) -> int:
    """An enrolment's claims are taken to be true. Refuses a table that is too large to hold."""
    table = layout.table
    if table.text.length * len(table.names) > MAX_HELD_CELLS:
        cause = f"has more than the limit of {MAX_HELD_CELLS:,} cells for a table to enrol from"
        raise InputError(table.file, cause)
    for column in (layout.person, layout.claim):
        if column is not None:
            return column
    raise table.lacking(
        f"column '{SUBJECT}'", ". Choose the column that names the person (--person)"
    )


def read_enrolment(
    layout: Layout, rows: Iterable[Row] | None = None, features: tuple[str, ...] | None = None
) -> Job[Enrolment]:
    """With `features`, the table adds people to a running session and must have those columns."""
    table, warnings = layout.table, list[str]()
    person_column(layout)
    if next(table.rows(), None) is None:
        raise InputError(table.file, "has a header but no samples")
    # By name, so that the order of a file's columns changes no decision.
    by_name = sorted(layout.columns(ColumnRole.FEATURE), key=lambda at: natural(table.names[at]))
    columns = by_name if features is None else layout.match(features)
    if not columns:
        raise InputError(table.file, "has no column of numbers to use as a feature")
    rows = table.rows() if rows is None else rows
    people, photos = yield from _samples_by_person(layout, rows, columns)
    layout.warnings.pass_to(warnings.append)
    if gaps := sum(int(np.isnan(own).sum()) for own in people.values()):
        people = filled_in(people)
        warnings.append(f"{table.file}: missing cells, which count for nobody: {gaps:,}")
    names = features or tuple(table.names[column] for column in columns)
    if features is None:
        if layout.doubtful:
            unused = listed(layout.doubtful)
            warnings.append(f"{table.file}: not used as features, for want of numbers: {unused}")
        warnings += _constant(table, names, people)
    return Enrolment(names, people, layout.simulated, tuple(warnings), photos, gaps)


def _constant(table: Table, names: tuple[str, ...], people: dict[str, Floats]) -> list[str]:
    if not people:
        raise InputError(table.file, "has nobody to enrol")
    varies = np.ptp(np.concatenate(list(people.values())), axis=0) > 0
    if not varies.any():
        raise InputError(table.file, "every sample is the same, so nobody can be told apart")
    padded = tuple(names) == PASSWORD_FEATURES  # with the keys that no password has
    constant = [name for name, ok in zip(names, varies, strict=True) if not ok]
    return (
        [f"{table.file}: constant, so of no help: {listed(constant)}"]
        if constant and not padded
        else []
    )


def _samples_by_person(
    layout: Layout, rows: Iterable[Row], columns: list[int]
) -> Job[tuple[dict[str, Floats], dict[str, bytes]]]:
    table, person = layout.table, person_column(layout)
    samples: dict[str, list[Floats]] = defaultdict(list)
    first_row: dict[str, int] = {}
    photos: dict[str, bytes] = {}
    sparse: list[int] = []
    for done, row in enumerate(rows):
        if done % 500 == 0:
            yield Progress("Reading the enrolment", min(row.number / (table.text.length + 1), 1))
        if is_sparse(row, columns):
            sparse.append(row.number)
            # So that someone who has no other rows is refused, and does not just go missing.
            if name := layout.name_in(row, person):
                first_row.setdefault(name, row.number)
                samples.setdefault(name, [])
            continue
        try:
            values = layout.with_gaps(row, columns)
        except ValueError as error:
            raise InputError(table.file, str(error), row.number) from None
        if not (name := layout.name_in(row, person)):
            raise InputError(table.file, f"'{table.names[person]}' is empty", row.number)
        samples[name].append(values)
        first_row.setdefault(name, row.number)
        if name not in photos and (photo := layout.photo_of(row)):
            photos[name] = photo
        if len(samples) > MAX_PEOPLE:
            cause = f"more than the limit of {MAX_PEOPLE:,} people"
            raise InputError(table.file, cause, row.number)
    left_out = f"rows that lack most of their values are left out: {len(sparse):,}"
    if sparse:
        layout.warnings.add(f"{table.file}: {left_out}. The first is row {sparse[0]}")
    if sparse and not samples:
        raise InputError(table.file, "every row lacks most of its values", sparse[0])
    for name, own in samples.items():
        if len(own) < MIN_ENROLMENT:
            cause = f"'{name}' needs at least {MIN_ENROLMENT} samples to enrol, and has {len(own)}"
            raise InputError(
                table.file, f"{cause}; {left_out}" if sparse else cause, first_row[name]
            )
    return {name: np.array(own) for name, own in samples.items()}, photos
