"""Reads the claims that are to be checked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from rlgui.arrays import Floats
from rlgui.names import listed
from rlgui.sources.columns import (
    SUBJECT,
    context_columns,
    extra_numbers,
    is_simulated,
    match_features,
)
from rlgui.sources.enrolment import person_name
from rlgui.sources.table import Row, Table


@dataclass(frozen=True)
class Arrival:
    """One row of a stream. A bad one has a `problem` and no `values`."""

    row: int
    claimed: str
    values: Floats | None
    context: dict[str, str]
    problem: str | None = None
    truth: str | None = None  # for the simulated operator and the reports; never for a model


class Stream:
    def __init__(
        self,
        table: Table,
        features: tuple[str, ...],
        claims: Iterable[tuple[Row, str]],
        total: int,
        withheld: str = "",
    ) -> None:
        """`withheld` names a column that is not to be shown as context."""
        self._table = table
        self._features = match_features(table, features)
        self._context = context_columns(table, [*self._features, table.column(withheld)])
        self._claims = iter(claims)
        self.file = table.file
        self.digest = table.digest
        self.total = total
        self.context_names = tuple(self._context)
        self.has_truth = table.column(SUBJECT) is not None
        self.simulated = is_simulated(table)
        extra = extra_numbers(table, self._features)
        warning = f"{table.file}: not in the enrolment, so shown as context only: {listed(extra)}"
        self.warnings = (warning,) if extra else ()

    def skip(self, count: int) -> None:
        self._claims = islice(self._claims, count, None)

    def __iter__(self) -> Iterator[Arrival]:
        return self

    def __next__(self) -> Arrival:
        row, claimed = next(self._claims)
        context = {name: row.cells[at] for name, at in self._context.items() if row.cells[at]}
        truth = person_name(self._table, row, SUBJECT) or None
        try:
            values = self._table.numbers(row, self._features)
            if not claimed:
                raise ValueError("the row names nobody")
        except ValueError as error:
            return Arrival(row.number, claimed, None, context, str(error), truth)
        return Arrival(row.number, claimed, values, context, None, truth)
