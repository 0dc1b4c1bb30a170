"""Reads raw motion recordings: MotionSense's columns, or plain x, y and z."""

from pathlib import Path

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.sources.choices import Units
from rlgui.sources.gait_features import WINDOW_SECONDS, Motion
from rlgui.sources.table import Table

MOTIONSENSE_RATE = 50.0

_PLAIN = ("x", "y", "z")
_MOVING, _GRAVITY, _ROTATION = (
    tuple(f"{sensor}.{axis}" for axis in _PLAIN)
    for sensor in ("userAcceleration", "gravity", "rotationRate")
)
_METRES_PER_G = 9.80665
# Without gravity to go by: a walk's peaks stay under this in g, and pass it in m/s².
_LARGEST_PEAK_IN_G = 2.3


def read_motion(path: Path, rate: float | None, units: Units = Units.AUTO) -> Motion:
    table = Table.read(path, _MOVING, _PLAIN)
    groups = [
        group
        for group in (_MOVING, _GRAVITY, _ROTATION, _PLAIN)
        if all(table.column(name) is not None for name in group)
    ]
    columns = [at for group in groups for name in group if (at := table.column(name)) is not None]
    values = [table.required_numbers(row, columns) for row in table.rows()]
    if not values:
        raise InputError(path, "has a header but no readings")
    readings = dict(zip(groups, np.split(np.array(values), len(groups), axis=1), strict=True))

    if _MOVING in readings:
        acceleration = readings[_MOVING] + readings.get(_GRAVITY, 0)
        rate = rate or MOTIONSENSE_RATE
        return Motion(rate, acceleration, _GRAVITY in readings, readings.get(_ROTATION))
    if rate is None:
        raise InputError(path, "does not say how often it was sampled; give --rate in Hz")
    gravity = _gravity(readings[_PLAIN], rate)
    return Motion(rate, readings[_PLAIN] / _one_g(readings[_PLAIN], gravity, units), bool(gravity))


def _gravity(readings: Floats, rate: float) -> float | None:
    """The size of gravity in the file's units. Taken piecewise, since the phone may be turned."""
    pieces = np.array_split(readings, max(round(len(readings) / rate / WINDOW_SECONDS), 1))
    steady = float(np.median([np.linalg.norm(piece.mean(0)) for piece in pieces]))
    moving = float(np.median([np.sqrt(piece.var(0).sum()) for piece in pieces]))
    return steady if steady > max(0.5, 0.4 * moving) else None


def _one_g(readings: Floats, gravity: float | None, units: Units) -> float:
    if units != Units.AUTO:
        return 1.0 if units == Units.G else _METRES_PER_G
    if gravity is None:
        peak = np.percentile(np.linalg.norm(readings, axis=1), 95)
        return 1.0 if peak < _LARGEST_PEAK_IN_G else _METRES_PER_G
    known = (unit for unit in (1.0, _METRES_PER_G, 1000.0) if 0.6 < gravity / unit < 1.3)
    return next(known, gravity)
