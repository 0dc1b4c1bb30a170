"""Reads raw motion recordings: phone apps' exports, MotionSense's columns, or plain x, y and z."""

import math
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.errors import ArgumentError, InputError
from rlgui.inputs.gait.features import RATE, WINDOW_SECONDS, Motion
from rlgui.inputs.gait.layout import (
    ADVICE,
    METRES_PER_G,
    Sensor,
    accelerometer_in,
    gravity_in,
    has_accelerometer,
    recording_table,
    sensors_in,
    time_in,
)
from rlgui.inputs.gait.readings import GAP_SECONDS, RATES, SensorTable, usual_step
from rlgui.inputs.tables.header import column_key, find_header
from rlgui.inputs.tables.table import Table
from rlgui.inputs.tables.text import File, Text, read_text, unreadable
from rlgui.protocol.file_options import Units

# Readings closer than this share of the usual step were rounded to one time, or sent in one burst.
_TIE = 0.25
# Readings that would each have to give more points of the grid are too sparse to show a walk.
_MOST_POINTS = 20
MOTIONSENSE_RATE = 50.0
# The files of an app's export, in order of preference.
_EXPORTED = ("totalacceleration", "accelerometer", "rawdata", "linearacceleration")
_OTHER_SENSORS = ("gravity", "gyroscope", "magnetometer", "orientation", "location")
# Without gravity to go by: a walk's peaks stay under this in g, and pass it in m/s².
_LARGEST_PEAK_IN_G = 2.3


class EvenStretch(NamedTuple):
    start: float
    rate: float
    readings: Floats


def even_stretches(seconds: Floats, readings: Floats) -> Iterator[EvenStretch]:
    """`seconds` must not fall. A stretch too short for a window is left out."""
    # scipy.interpolate is slow to import, and a recording with no times need not wait for it.
    from scipy.interpolate import CubicSpline

    # An app that logs several sensors repeats one's reading whenever another reports.
    fresh = np.r_[True, (readings[1:] != readings[:-1]).any(1)]
    seconds, readings = seconds[fresh], readings[fresh]
    if not (step := usual_step(seconds)):
        return
    firsts = np.flatnonzero(np.r_[True, np.diff(seconds) > _TIE * step])
    counts = np.diff(firsts, append=len(seconds))
    places, times = firsts + (counts - 1) / 2, np.add.reduceat(seconds, firsts) / counts
    expected = np.diff(places) * step
    gaps = np.flatnonzero(np.diff(times) - expected > np.maximum(GAP_SECONDS, expected)) + 1
    for ties in np.split(np.arange(len(firsts)), gaps):
        rows = np.arange(firsts[ties[0]], firsts[ties[-1]] + counts[ties[-1]])
        if len(ties) < 4 or times[ties[-1]] - times[ties[0]] < WINDOW_SECONDS - 1:
            continue
        # A gap may have cut the ties at either end short, which would shift their middles.
        whole = ties[int(counts[ties[0]] > 1) : len(ties) - int(counts[ties[-1]] > 1)]
        spread = _spread(rows, places[whole], times[whole], step)
        rate = RATE * math.ceil(0.98 / (step * RATE))
        if (points := (spread[-1] - spread[0]) * rate) > _MOST_POINTS * len(rows):
            continue
        grid = spread[0] + np.arange(round(points) + 1) / rate
        yield EvenStretch(max(spread[0], 0.0), rate, CubicSpline(spread, readings[rows])(grid))


def _spread(rows: Ints, places: Floats, times: Floats, step: float) -> Floats:
    """Returns a time for each row, from the middle of each run of ties."""
    beyond = rows - rows.clip(places[0], places[-1])
    return np.asarray(np.interp(rows, places, times) + beyond * step)


def is_recording(text: Text) -> bool:
    return has_accelerometer(find_header(text, has_accelerometer).names)


def exported_file(folder: File) -> File | None:
    """Returns the accelerometer's file in an app's export."""
    held = {column_key(each.name): each for each in folder.iterdir()}
    if len(held) == 1 and (inner := next(iter(held.values()))).is_dir():
        return exported_file(inner)
    return next((held[f"{name}.csv"] for name in _EXPORTED if f"{name}.csv" in held), None)


def read_motion(
    path: Path,
    rate: float | None,
    units: Units = Units.AUTO,
    roles: Mapping[str, str] | None = None,
    notes: list[str] | None = None,
    time_unit: float | None = None,
) -> list[Motion]:
    """Returns a motion for each stretch without a gap.

    `rate` counts only where the file has no times.

    `notes` is told what was assumed, and what was left out.
    """
    notes = [] if notes is None else notes

    def read(file: File) -> list[Motion]:
        table = recording_table(read_text(file), roles or {}, notes)
        table.warnings.pass_to(notes.append)
        return _motions(file, SensorTable(table, rate is not None, time_unit), rate, units, notes)

    if column_key(path.stem).removesuffix("uncalibrated") in _OTHER_SENSORS:
        raise InputError(path, "is not from the accelerometer; give that file, or the whole export")
    if path.suffix.lower() != ".zip" and not path.is_dir():
        return read(path)
    try:
        if path.is_dir():
            return read(_accelerometer_of(path))
        with zipfile.ZipFile(path) as archive:
            return read(_accelerometer_of(zipfile.Path(archive)))
    # RuntimeError is for a password, or an unknown compression.
    except (OSError, RuntimeError, zipfile.BadZipFile) as error:
        raise unreadable(str(path), error) from error


def _accelerometer_of(export: File) -> File:
    if (file := exported_file(export)) is None:
        raise InputError(str(export), "holds no Accelerometer.csv or Raw Data.csv")
    return file


def _motions(
    file: File, source: SensorTable, rate: float | None, units: Units, notes: list[str]
) -> list[Motion]:
    table = source.table
    if (sensor := accelerometer_in(table.names)) is None:
        raise table.lacking("accelerometer's x, y and z", ADVICE)
    sensors = sensors_in(table.names)
    motionsense = sensor.name == "useracceleration"
    extra = [name for name in ("gravity", "rotationrate") if motionsense and name in sensors]
    columns = [at for each in (sensor, *map(sensors.__getitem__, extra)) for at in each.columns]
    seconds, readings = source.readings(columns, notes)
    one_g = sensor.one_g
    if "gravity" in extra:
        readings[:, :3] += readings[:, 3:6]
    elif (apart := gravity_in(table.names)) and not _gravity(readings, _rate(seconds, rate)):
        if len(steady := _gravity_at(seconds, source, apart, one_g)) != len(readings):
            raise InputError(table.file, "has no times, and gravity in only some of its rows")
        readings += steady
    elif seconds is not None and table.column("seconds_elapsed") is not None:
        one_g = one_g or (None if _gravity(readings, 1 / usual_step(seconds)) else METRES_PER_G)
        readings += _logged_gravity(file, seconds)
    if seconds is not None:
        rate = 1 / usual_step(seconds)
        stretches = list(even_stretches(seconds - seconds[0], readings))
    elif rate := rate or (MOTIONSENSE_RATE if motionsense else None):
        stretches = [EvenStretch(0.0, rate, readings)]
    else:
        raise InputError(table.file, "has no column of times; give its rate in Hz (--rate)")
    gravity = _gravity(readings[:, :3], rate)
    if units != Units.AUTO:
        one_g = one_g or (1.0 if units == Units.G else METRES_PER_G)
    one_g = one_g or _guess_one_g(readings[:, :3], gravity)
    turns = "rotationrate" in extra
    return [
        Motion(even, rows[:, :3] / one_g, bool(gravity), rows[:, -3:] if turns else None, start)
        for start, even, rows in stretches
    ]


def motions_of(seconds: Floats, readings: Floats) -> list[Motion]:
    """From x, y and z in any usual unit, at times that do not fall."""
    if not (step := usual_step(seconds)) or not RATES[0] <= 1 / step <= RATES[1]:
        raise ArgumentError(
            f"Gait needs 10 to {RATES[1]:,} readings a second, with times in seconds."
        )
    one_g = _guess_one_g(readings, gravity := _gravity(readings, 1 / step))
    stretches = even_stretches(seconds - seconds[0], readings)
    return [
        Motion(even, rows / one_g, bool(gravity), None, start) for start, even, rows in stretches
    ]


def _rate(seconds: Floats | None, given: float | None) -> float:
    return given or RATE if seconds is None else 1 / usual_step(seconds)


def _gravity_at(
    seconds: Floats | None, source: SensorTable, sensor: Sensor, one_g: float | None = None
) -> Floats:
    """Reads it at those times. With `one_g`, it is made that large whatever its own unit."""
    times, gravity = source.readings(sensor.columns, [])
    if times is not None and seconds is not None:
        gravity = np.stack([np.interp(seconds, times, axis) for axis in gravity.T], 1)
    size = float(np.median(np.linalg.norm(gravity, axis=1)))
    return gravity * (one_g / size if one_g and size else 1)


def _logged_gravity(file: File, seconds: Floats) -> Floats | float:
    """Sensor Logger takes gravity out of Accelerometer.csv, and saves it beside that."""
    beside: File = file.parent / "Gravity.csv"  # type: ignore[operator]
    if column_key(file.name) != "accelerometer.csv" or not beside.is_file():
        return 0.0
    table = Table.of(read_text(beside), has_accelerometer)
    if (sensor := accelerometer_in(table.names)) is None or time_in(table.names) is None:
        raise table.lacking("time, x, y and z")
    return _gravity_at(seconds, SensorTable(table), sensor)


def _gravity(readings: Floats, rate: float) -> float | None:
    """Returns the size of gravity in the file's units.

    Taken piecewise, since the phone may be turned.
    """
    pieces = np.array_split(readings, max(round(len(readings) / rate / WINDOW_SECONDS), 1))
    steady = float(np.median([np.linalg.norm(piece.mean(0)) for piece in pieces]))
    moving = float(np.median([np.sqrt(piece.var(0).sum()) for piece in pieces]))
    return steady if steady > max(0.5, 0.4 * moving) else None


def _guess_one_g(readings: Floats, gravity: float | None) -> float:
    if gravity is None:
        peak = np.percentile(np.linalg.norm(readings, axis=1), 95)
        return 1.0 if peak < _LARGEST_PEAK_IN_G else METRES_PER_G
    known = (unit for unit in (1.0, METRES_PER_G, 1000.0) if 0.6 < gravity / unit < 1.3)
    return next(known, gravity)
