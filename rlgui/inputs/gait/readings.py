"""Reads one sensor's readings and their times from a table, and checks that they are plausible."""

from array import array
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.inputs.gait.layout import accelerometer_rows, time_in
from rlgui.inputs.tables.bad_rows import BadRows
from rlgui.inputs.tables.table import Table
from rlgui.inputs.tables.times import TICKS, UNIT_ADVICE, TimeColumn, guess_unit, unit_in_words

GAP_SECONDS = 0.2
MAX_READINGS = 10_000_000
RATES = 9.5, 10_000
_USUAL_RATES, _STEPS_A_SECOND = (15, 1100), (0.6, 6.0)
_JUDGED, _TURNS = 2**14, 4.0


class SensorTable(NamedTuple):
    table: Table
    has_rate: bool = False  # from the user
    time_unit: float | None = None  # likewise, in seconds

    def readings(self, columns: list[int], notes: list[str]) -> tuple[Floats | None, Floats]:
        """Returns the times in seconds, if the table has any, and the readings in order."""
        table, at = self.table, time_in(self.table.names)
        if table.text.length > MAX_READINGS:
            raise InputError(table.file, f"has more than the limit of {MAX_READINGS:,} readings")
        clock = None if at is None else TimeColumn(table, at, unit=self.time_unit)
        values, stamps, numbers = array("d"), array("d"), array("q")
        bad = BadRows(table.file)
        for row in accelerometer_rows(table, notes):
            # With several sensors side by side, a row may be another's.
            if row.problem or any(row.cells[column] for column in columns):
                with bad.leaving_out(row.number):
                    reading, stamp = table.numbers(row, columns), clock(row) if clock else 0
                    values.frombytes(reading.tobytes())
                    stamps.append(stamp)
                    numbers.append(row.number)
        notes += bad.warnings()
        if len(numbers) < 2:
            raise InputError(table.file, "has a header but no readings")
        readings, times = np.array(values).reshape(len(numbers), -1), np.array(stamps)
        if _take_turns(readings[:_JUDGED, :3]):
            cause = "its rows take turns between several sensors; keep the accelerometer's alone"
            raise InputError(table.file, cause)
        step = usual_step(np.sort(times))
        counts_rows = clock and not clock.unit and (np.diff(times) == 1).all()
        if clock is None or (self.has_rate and (counts_rows or not step)):
            return None, readings
        if not step:
            raise InputError(table.file, "its times show no time passing; give its rate (--rate)")
        unit = clock.unit or _unit_of(step, readings[:_JUDGED, :3])
        if not RATES[0] <= (rate := 1 / (step * unit)) <= RATES[1]:
            found = (
                f"its times show {rate:.3g} readings a second, where gait needs 10 to {RATES[1]:,}"
            )
            raise InputError(
                table.file, f"{found}. Their unit was taken as {unit_in_words(unit)}; {UNIT_ADVICE}"
            )
        if not clock.unit and unit in TICKS:
            notes.append(
                f"{table.file}: took {unit_in_words(unit)} for its unit of time. {UNIT_ADVICE}"
            )
        if len(back := np.flatnonzero(np.diff(times) * unit < -GAP_SECONDS)):
            cause = "the time goes back; a file must hold one recording, oldest reading first"
            raise InputError(table.file, cause, numbers[back[0] + 1])
        order = times.argsort(kind="stable")
        return times[order] * unit, readings[order]


def usual_step(times: Floats) -> float:
    """Measured across many readings, which evens out rounding and bursts."""
    span = min(max(len(times) // 20, 1), 400)
    steps = (times[span:] - times[:-span]) / span
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _unit_of(step: float, readings: Floats) -> float:
    """Ticks are taken where the usual unit gives an odd rate, and an impossible walk."""
    usual = guess_unit(step, 2e-4)
    if _USUAL_RATES[0] <= 1 / (step * usual) <= _USUAL_RATES[1]:
        return usual
    strengths = np.abs(np.fft.rfft(readings - readings.mean(0), axis=0)) ** 2
    beat = float(strengths.sum(1).argmax()) / len(readings) / step
    walking = (u for u in (usual, *TICKS) if _STEPS_A_SECOND[0] <= beat / u <= _STEPS_A_SECOND[1])
    return next(walking, usual)


def _take_turns(readings: Floats) -> bool:
    """One sensor's reading is more like its last than like the one before that."""

    def change(rows: int) -> float:
        return float(np.median(np.abs(readings[rows:] - readings[:-rows]).sum(1)))

    return len(readings) > 100 and change(1) > _TURNS * min(change(2), change(3)) > 0
