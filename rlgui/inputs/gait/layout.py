"""Finds a recording's columns: by the user's choice, by their names, or else by their values."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice, pairwise
from typing import NamedTuple

from rlgui.errors import InputError
from rlgui.inputs.tables.header import (
    find_header,
    missing_header,
    name_and_unit,
    with_roles,
)
from rlgui.inputs.tables.table import Row, Table
from rlgui.inputs.tables.text import Text
from rlgui.inputs.tables.times import times_in
from rlgui.names import listed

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
_INNER_AXIS = re.compile(r"(?P<before>.+)[\W_](?P<axis>[xyzXYZ])[\W_](?P<after>.+)")
_LOOSE_NAME = re.compile("(?!.*(accuracy|gravity|bias|mean|std|var|min|max)).*acc.*")
_OTHER_SENSOR = re.compile("gyr|mag|grav|rot|orient|linear|uncal")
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
        elif inner := _INNER_AXIS.fullmatch(name):
            axes = found.setdefault(name_and_unit(inner["before"] + inner["after"])[0], {})
            axes.setdefault(inner["axis"].lower(), column)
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
    fitting += tuple(sensor for name, sensor in sensors.items() if _LOOSE_NAME.fullmatch(name))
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
    if header := missing_header(bare, numbers=3):
        text = bare
    header = header or find_header(text, lambda names: has_accelerometer(renamed(names)))
    table = Table(text, header._replace(names=(names := renamed(header.names))))
    rows = list(islice(table.rows(), _ROWS_TO_JUDGE_BY))
    while (at := time_in(names)) is not None and rows and not any(row.cells[at] for row in rows):
        names[at] = ""
    if time_in(names) is None and (
        rising := [at for at in range(len(names)) if _rises(table, rows, at)]
    ):
        notes.append(f"{text.file}: took {header.names[rising[0]]!r} for the time")
        names[rising[0]] = "time"
    if header.is_numbered and not has_accelerometer(names):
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


def gravity_in(names: list[str]) -> Sensor | None:
    return next((each for name, each in sensors_in(names).items() if "grav" in name), None)


def accelerometer_rows(table: Table, notes: list[str]) -> Iterator[Row]:
    """Yields all rows, unless a column says of each which sensor it is from."""
    first = list(islice(table.rows(), _ROWS_TO_JUDGE_BY))
    for at in range(len(table.names)):
        words = dict.fromkeys(row.cells[at] for row in first if not row.problem)
        others = [word for word in words if _OTHER_SENSOR.search(word.casefold())]
        own = [word for word in words if "acc" in word.casefold() and word not in others]
        if own and len(words) > 1 and (others or len(own) > 1):
            if len(own) > 1:
                cause = f"has the rows of several sensors, {listed(own)}; save a file with one"
                raise InputError(table.file, cause)
            notes.append(f"{table.file}: has several sensors; took the rows of '{own[0]}'")
            return (row for row in table.rows() if row.cells[at] == own[0])
    return table.rows()


def _rises(table: Table, rows: list[Row], column: int) -> bool:
    """As a clock does. A column that counts the rows, 1, 2, 3, is none."""
    times = times_in(table, rows, column)
    steps = [later - earlier for earlier, later in pairwise(times)]
    varies = len(times) > 10 and len(set(times)) > len(times) / 4
    return varies and min(steps) >= 0 and set(steps) != {1}
