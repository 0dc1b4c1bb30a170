"""Reads a column of times: numbers in any usual unit, dates with times, or clock times."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from operator import itemgetter

from dateutil import parser

from rlgui.errors import InputError
from rlgui.inputs.tables.header import name_and_unit
from rlgui.inputs.tables.numbers import looks_numeric, refuse_grouped
from rlgui.inputs.tables.table import Row, Table
from rlgui.protocol.file_options import TimeUnit

_SECONDS_IN = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
USUAL_UNITS, TICKS = (1e-9, 1e-6, 1e-3, 1.0), (1e-7, 1e-4, 1e-2)  # in seconds
UNIT_ADVICE = "'rlgui features' takes another with --time-unit"
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?([.,:]\d+)?")
# MetaWear writes 2019-03-04T12.30.01.250, and Physics Toolbox 12:30:01:250.
_PARTED = re.compile(r"(?<=[T ])(\d\d?)[.:](\d\d)[.:](\d\d)[.,:](\d+)")
# Browsers write GMT+0100 (Central European Time), where dateutil would turn the sign round.
_ZONE_WORDS = re.compile(r"(GMT|UTC)(?=[+-]\d)| \(.*\)$")
_SHORT_YEAR = re.compile(r"\d\d-\d\d-\d\d\b")
_NO_DAY = datetime(1900, 1, 1)
_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)\b")
_UNIT = re.compile(r"(?:in|time|stamp)(ms|us|μs|ns|sec|seconds)$")
_DAY = 86_400
_ROWS_TO_JUDGE_BY = 300


def parse_date(cell: str, day_first: bool) -> datetime | None:
    """A time with no date is on a day of 1900."""
    cell = _PARTED.sub(r"\1:\2:\3.\4", _ZONE_WORDS.sub("", cell))
    try:
        return parser.parse(
            cell,
            default=_NO_DAY,
            ignoretz=cell[-1:].isalpha() and cell[-1] != "Z",
            dayfirst=day_first and bool(_YEAR_LAST.match(cell)),
        )
    except (ValueError, OverflowError):
        return None


def _is_day_first(file: str, cells: Iterable[str]) -> bool:
    """For the whole column, since one date alone may be read either way."""
    found = {date.groups() for cell in cells if (date := _YEAR_LAST.match(cell))}
    if any(_SHORT_YEAR.match("{}{}{}-{}".format(*date)) for date in found):
        cause = "its dates could have the year first or last; write them like 2026-03-01"
        raise InputError(file, cause)
    dates = sorted({(int(year), int(first), int(second)) for first, _, second, year in found})
    if any(second > 12 for _, _, second in dates):
        return False
    if any(first > 12 for _, first, _ in dates) or any(date[1] == "." for date in found):
        return True
    if dates != sorted(dates, key=itemgetter(0, 2, 1)):
        cause = "its dates could have the day or the month first; write them like 2026-03-01"
        raise InputError(file, cause)
    # The order is the same either way. Past midnight, it is the day that changes.
    return len({second for *_, second in dates}) < len({first for _, first, _ in dates})


class TimeColumn:
    """Call it on the rows in order. `unit` is in seconds, and None where nothing states it."""

    def __init__(
        self, table: Table, column: int, local: bool = False, unit: float | None = None
    ) -> None:
        """A time that names no zone is in UTC, or with `local` in this computer's zone."""
        self._table, self._column, self._local = table, column, local
        name, stated = name_and_unit(table.names[column])
        self.unit = unit or _SECONDS_IN.get(stated or "".join(_UNIT.findall(name)))
        self._clock = 0.0
        first = [row.cells[column] for row in islice(table.rows(), _ROWS_TO_JUDGE_BY)]
        refuse_grouped(table.file, first)
        self._day_first = any(map(_YEAR_LAST.match, first)) and _is_day_first(
            table.file, (row.cells[column] for row in table.rows())
        )

    def __call__(self, row: Row) -> float:
        """Raises ValueError with the cause."""
        cell = row.cells[self._column]
        if row.problem or not cell or looks_numeric(cell):
            return float(self._table.numbers(row, [self._column])[0])
        if clock := _CLOCK.fullmatch(cell):
            self.unit = 1.0
            return self._clock_seconds(clock)
        if (moment := parse_date(cell, self._day_first)) is None:
            name = self._table.names[self._column]
            raise ValueError(
                f"'{name}' is '{cell[:40]}', not a number or a time like 2026-03-01 09:30:00.25"
            )
        self.unit = 1.0
        if moment.date() == _NO_DAY.date():
            return self._past_midnight(
                (moment.replace(tzinfo=None) - _NO_DAY).total_seconds(), _DAY
            )
        if moment.year == _NO_DAY.year:
            moment = moment.replace(year=datetime.now().year)
        if self._local and not cell.endswith(("UTC", "GMT")):
            with suppress(OverflowError, OSError):
                return moment.timestamp()
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    def _clock_seconds(self, clock: re.Match[str]) -> float:
        # Excel shortens a time to minutes and seconds, as in 30:01.2.
        whole, turn = 0, _DAY if clock[3] or not clock[4] else 3600
        for part in (clock[1], clock[2], clock[3] or "0")[: 3 if turn == _DAY else 2]:
            whole = 60 * whole + int(part)
        return self._past_midnight(whole + float(f"0.{(clock[4] or '')[1:]}"), turn)

    def _past_midnight(self, seconds: float, turn: int) -> float:
        self._clock = seconds + turn * max(round((self._clock - seconds) / turn), 0)
        return self._clock


def times_in(table: Table, rows: Sequence[Row], column: int) -> list[float]:
    """Returns none unless nearly all of these cells could be times."""
    try:
        clock, times = TimeColumn(table, column), []
    except InputError:
        return []
    for row in rows:
        with suppress(ValueError):
            times.append(clock(row))
    return times if len(times) > max(0.8 * len(rows), 3) else []


def guess_unit(step: float, shortest_seconds: float) -> float:
    """Seconds, or a thousandth or less, whichever makes `step` the least over this length."""
    return next((unit for unit in USUAL_UNITS if step * unit >= shortest_seconds), 1.0)


def unit_in_words(unit: float) -> str:
    return next(each.value for each in TimeUnit if each.seconds == unit)
