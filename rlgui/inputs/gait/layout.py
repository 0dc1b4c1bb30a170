"""Finds a recording's columns: by the user's choice, by their names, or else by their values."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import NamedTuple

from rlgui.errors import InputError
from rlgui.inputs.tables.header import (
    SEPARATORS,
    Header,
    find_header,
    name_and_unit,
    split_line,
    with_roles,
)
from rlgui.inputs.tables.numbers import looks_numeric
from rlgui.inputs.tables.table import Row, Table
from rlgui.inputs.tables.text import Text
from rlgui.inputs.tables.times import TimeColumn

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
ROLES = {"time": "time", "x": "accelx", "y": "accely", "z": "accelz", "ignore": ""}
_ROWS_TO_JUDGE_BY = 300
ADVICE = ". Give the columns their roles with --column, as in --column x=4"


class Sensor(NamedTuple):
    name: str
    columns: list[int]
    unit: str

    @property
    def one_g(self) -> float | None:
        return _ONE_G.get(self.unit, 1.0 if self.name in _IN_G else None)


def sensors_in(names: list[str]) -> dict[str, Sensor]:
    """Returns every set of three columns that differ only in x, y and z."""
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


def has_accelerometer(names: list[str]) -> bool:
    return accelerometer_in(names) is not None


def recording_table(text: Text, roles: Mapping[str, str], notes: list[str]) -> Table:
    """Its columns have names that `sensors` knows. `notes` is told what was assumed."""

    def renamed(names: list[str]) -> list[str]:
        named = with_roles(text.file, names, roles, ROLES)
        # The user's choice goes before columns whose names would be preferred.
        chosen = [name for name in named if name in ROLES.values()]
        return (
            [n if n in chosen or at == time_in(named) else "" for at, n in enumerate(named)]
            if "accelx" in chosen
            else named
        )

    lines = text.lines
    bare = text._replace(lines=lambda: (line.rstrip().rstrip(";") + "\n" for line in lines()))
    if header := _without_names(bare):
        text = bare
    header = header or find_header(text, lambda names: has_accelerometer(renamed(names)))
    table = Table(text, header._replace(names=(names := renamed(header.names))))
    rows = list(islice(table.rows(), _ROWS_TO_JUDGE_BY))
    if time_in(names) is None and (
        rising := [at for at in range(len(names)) if _rises(table, rows, at)]
    ):
        notes.append(f"{text.file}: took {header.names[rising[0]]!r} for the time")
        names[rising[0]] = "time"
    if not header.line and not has_accelerometer(names):
        varying = [
            at
            for at, name in enumerate(names)
            if name != "time" and len({row.cells[at] for row in table.rows()}) > 1
        ]
        if len(varying) != 3:
            raise InputError(
                text.file,
                f"has no header, and {len(varying)} columns that could be x, y and z{ADVICE}",
            )
        taken = ", ".join(str(at + 1) for at in varying)
        notes.append(f"{text.file}: has no header; took columns {taken} for x, y and z")
        for at, axis in zip(varying, "xyz", strict=True):
            names[at] = axis
    return Table(text, header._replace(names=names))


def _without_names(text: Text) -> Header | None:
    """If the first line is a row of readings already."""
    line = next((line for line in islice(text.lines(), 20) if line.strip()), "")
    for separator in (*SEPARATORS[1:], ",", " "):
        if sum(map(looks_numeric, cells := split_line(line.strip(), separator))) >= 3:
            return Header(0, separator, [f"column {at}" for at in range(1, len(cells) + 1)])
    return None


def _rises(table: Table, rows: list[Row], column: int) -> bool:
    """As a clock does. A column that counts the rows, 1, 2, 3, is none."""
    try:
        clock, times = TimeColumn(table, column), []
    except InputError:
        return False
    for row in rows:
        with suppress(ValueError):
            times.append(clock(row))
    steps = [later - earlier for earlier, later in pairwise(times)]
    whole = len(times) > max(0.8 * len(rows), 10)
    return whole and min(steps) >= 0 and len(set(times)) > len(times) / 4 and set(steps) != {1}
