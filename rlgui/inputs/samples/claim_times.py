"""Reads the time of each claim in a stream, on which holds run."""

from rlgui.errors import InputError
from rlgui.inputs.columns import Layout
from rlgui.inputs.tables.numbers import looks_numeric
from rlgui.inputs.tables.table import Row
from rlgui.inputs.tables.times import TimeColumn

# In seconds since 1970. A smaller number may be a duration, or start again with each visit.
LEAST_DATE, _MOST_DATE = 5e8, 5e9
_UNUSED = "so the claims' own times are not used for holds"


class ClaimTimes:
    """Call it on the rows in order. A row with no time of its own has that of the one before."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._column: TimeColumn | None = None
        self._last: float | None = None
        self._warned = False
        if layout.time is not None:
            try:
                # As the service reads a time, since one hold goes for the claims of both.
                self._column = TimeColumn(layout.table, layout.time, local=True)
            except InputError as error:
                layout.warnings.add(f"{error}; {_UNUSED}")

    def __call__(self, row: Row) -> float | None:
        if self._column is None or self._layout.time is None or row.problem:
            return self._last
        cell = row.cells[self._layout.time]
        # With a date alone, a hold would last for the rest of the day.
        if not cell or not (looks_numeric(cell) or any(sign in cell for sign in ":T ")):
            return self._last
        try:
            value = self._column(row)
        except ValueError as error:
            if not self._warned:
                where = f"{self._layout.table.file}, row {row.number}"
                self._layout.warnings.add(f"{where}: {error}; such times are not used for holds")
            self._warned = True
            return self._last
        seconds = (value * unit for unit in (1, 1e-3, 1e-6, 1e-9))
        self._last = next((each for each in seconds if LEAST_DATE < each < _MOST_DATE), self._last)
        return self._last
