"""Finds the sensors and the time among the columns that phone apps write."""

import re
from itertools import chain
from typing import NamedTuple

from rlgui.inputs.tables.table import name_and_unit

METRES_PER_G = 9.80665
# One g in each unit.
_ONE_G = {"g": 1.0, "mg": 1000.0} | dict.fromkeys(("m/s^2", "m/s2", "m/s/s", "ms2"), METRES_PER_G)
# In order of preference: those that include gravity first.
_ACCELEROMETERS = (
    *("gf", "gforce", "totalacceleration", "accelerometeracceleration", "acceleration"),
    *("accelerometer", "accel", "acc", "", "axis", "a"),
    *("linearacceleration", "linearaccelerometer", "linacc", "useracceleration"),
)
_IN_G = ("gf", "gforce", "useracceleration")
_TIMES = (
    *("secondselapsed", "elapsed", "elapsedtime", "relativetime", "seconds"),
    *("time", "t", "epoc", "epoch", "timestamp", "datetime"),
)
_TIME_WORDS = re.compile("time(?!zone)|elapsed|millis|nanos|yyyy")
_AXIS = re.compile(r"(?P<before>.*?)\.?(?P<last>[xyz])(axis)?|(?P<first>[xyz])\.?(?P<after>.+)")


class Sensor(NamedTuple):
    name: str
    columns: list[int]
    unit: str

    @property
    def one_g(self) -> float | None:
        return _ONE_G.get(self.unit, 1.0 if self.name in _IN_G else None)


def sensors_in(names: list[str]) -> dict[str, Sensor]:
    """Every set of three columns that differ only in x, y and z."""
    found: dict[str, dict[str, int]] = {}
    for column, name in enumerate(names):
        if axis := _AXIS.fullmatch(name_and_unit(name)[0]):
            axes = found.setdefault(axis["before"] or axis["after"] or "", {})
            axes.setdefault(axis["last"] or axis["first"], column)
    return {
        name: Sensor(name, [axes[axis] for axis in "xyz"], name_and_unit(names[axes["x"]])[1])
        for name, axes in found.items()
        if len(axes) == 3
    }


def accelerometer_in(names: list[str]) -> Sensor | None:
    """A bare x, y and z in another unit, such as rad/s, is some other sensor's."""
    sensors = sensors_in(names)
    # Some put the device's or the chip's name in front.
    prefixed = [
        s
        for n in _ACCELEROMETERS
        if len(n) > 2
        for name, s in sensors.items()
        if name.endswith(n) and "gravity" not in name
    ]
    fitting = (*(sensors[name] for name in _ACCELEROMETERS if name in sensors), *prefixed)
    return next((sensor for sensor in fitting if sensor.unit in ("", *_ONE_G)), None)


def time_in(names: list[str]) -> int | None:
    keys = [name_and_unit(name)[0] for name in names]
    exact = (keys.index(name) for name in _TIMES if name in keys)
    return next(chain(exact, (at for at, key in enumerate(keys) if _TIME_WORDS.search(key))), None)
