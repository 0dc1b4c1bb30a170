"""Reads a key log as strokes: a row for each key with both its times, or a row for each event."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rlgui.errors import InputError
from rlgui.inputs.samples.columns import (
    CLAIM_NAMES,
    CLAIMED,
    PERSON_NAMES,
    REPEATS,
    SIMULATED,
    SUBJECT,
    VISITS,
)
from rlgui.inputs.tables.table import Row, Table, column_key, name_and_unit
from rlgui.inputs.tables.text import Text
from rlgui.inputs.tables.times import TimeColumn, guess_unit
from rlgui.names import tidy_name
from rlgui.protocol.keystrokes import Stroke, key_name

MAX_EVENTS = 5_000_000
ENTER = "enter"
_KEYS = ("key", "keyname", "keypressed", "char", "character", "letter", "code", "keycode")
_EVENTS = ("event", "eventtype", "type", "action", "direction", "state", "keyevent")
_TIMES = ("time", "timestamp", "t", "eventtime", "datetime")
_DOWN, _UP = "down|press|pressed", "up|release|released"
_LABELS = {
    SUBJECT: PERSON_NAMES,
    CLAIMED: CLAIM_NAMES,
    SIMULATED: (SIMULATED,),
    "session": (*VISITS[:-1], "testsectionid"),
    "entry": REPEATS,
}
_OTHER_NAMES = {"return": ENTER, "13": ENTER, "spacebar": "space", "32": "space"}
_MODIFIER = re.compile(
    r"(left|right|l|r)?(shift|ctrl|control|alt|altgr|altgraph|meta|cmd|capslock|capital)(key)?"
    r"(left|right|l|r)?|16|17|18|20|16[0-5]"
)


class KeyColumns(NamedTuple):
    key: int
    down: int  # in a log of events, the time of each
    up: int | None
    event: int | None


@dataclass
class KeyLog:
    unit: float  # of its times, in seconds
    has_releases: bool
    # In the order pressed, under the values of the columns that tell typists and visits apart.
    strokes: dict[tuple[tuple[str, str], ...], list[Stroke]] = field(default_factory=dict)
    stray_releases: int = 0


def key_columns(names: list[str]) -> KeyColumns | None:
    keys = [name_and_unit(name)[0] for name in names]

    def find(*patterns: str) -> int | None:
        found = (at for each in patterns for at, key in enumerate(keys) if re.fullmatch(each, key))
        return next(found, None)

    def time_of(happening: str) -> int | None:
        return find(f"(key|time|t)?({happening})(time|timestamp|at|ms)?")

    key, down, time = find(*_KEYS), time_of(_DOWN), find(*_TIMES)
    if key is not None and down is not None and time_of(_UP) is not None:
        return KeyColumns(key, down, time_of(_UP), None)
    if key is not None and time is not None:
        return KeyColumns(key, time, None, down if find(*_EVENTS) is None else find(*_EVENTS))
    return None if key is None or down is None else KeyColumns(key, down, None, None)


def read_key_log(text: Text) -> KeyLog:
    table = Table.of(text, lambda names: key_columns(names) is not None)
    if (columns := key_columns(table.names)) is None:
        raise table.lacking("column 'key' with 'press' and 'release', or with 'time' and 'event'")
    if text.length > MAX_EVENTS:
        raise InputError(table.file, f"has more than the limit of {MAX_EVENTS:,} key events")
    labels = {
        label: at
        for label, names in _LABELS.items()
        for name in reversed(names)
        if (at := table.column(name)) is not None
    }
    down = TimeColumn(table, columns.down)
    up = None if columns.up is None else TimeColumn(table, columns.up)
    events: dict[tuple[tuple[str, str], ...], list[tuple[Stroke, bool]]] = defaultdict(list)
    for row in table.rows():
        stroke = Stroke(_key(row.cells[columns.key]), down(row))
        if up and columns.up is not None and row.cells[columns.up]:
            stroke.up = up(row)
        pressed = columns.event is None or _is_press(table, row, columns.event)
        if pressed is not None and not _MODIFIER.fullmatch(column_key(stroke.key)):
            whose = tuple((label, tidy_name(row.cells[at])) for label, at in labels.items())
            events[whose].append((stroke, pressed))
    log = KeyLog(1.0, any(s.up is not None or not p for run in events.values() for s, p in run))
    for whose, run in events.items():
        log.strokes[whose] = _paired(run, log) if columns.up is None else _merged(run)
    steps = np.concatenate([[], *(np.diff([s.down for s in run]) for run in log.strokes.values())])
    if not (steps > 0).any():
        raise InputError(table.file, "has no two key presses at different times")
    log.unit = down.unit or guess_unit(float(np.median(steps[steps > 0])), 0.01)
    return log


def _key(cell: str) -> str:
    """pynput writes 'a' and Key.space, and browsers KeyA. A bare space reads as an empty cell."""
    name = re.sub(r"^'(.+)'$|^(?:Key\.|Key(?=[A-Z]$)|Digit)(.+)", r"\1\2", cell)
    return _OTHER_NAMES.get(name.lower(), key_name(name or " "))


def _is_press(table: Table, row: Row, column: int) -> bool | None:
    """None for auto-repeat."""
    word = column_key(row.cells[column])
    if re.fullmatch(f"(wm|action)?(key)?({_DOWN})|d|p|1|true", word):
        return True
    if re.fullmatch(f"(wm|action)?(key)?({_UP})|u|r|0|false", word):
        return False
    if re.fullmatch("(key|auto)?(repeat|hold)|2", word):
        return None
    cause = f"'{table.names[column]}' is '{row.cells[column][:40]}', not 'down' or 'up'"
    raise InputError(table.file, cause, row.number)


def _paired(events: list[tuple[Stroke, bool]], log: KeyLog) -> list[Stroke]:
    """A press of a key that is down already is auto-repeat."""
    strokes: list[Stroke] = []
    held: dict[str, Stroke] = {}
    for event, pressed in events:
        if pressed:
            if not (log.has_releases and event.key in held and strokes[-1] is held[event.key]):
                strokes.append(event)
                held[event.key] = event
            continue
        # With Shift let go first, the key that went down as ! comes up as 1.
        signs = [key for key in held if not key.isalpha() and not event.key.isalpha()]
        if stroke := held.pop(event.key if event.key in held or not signs else signs[-1], None):
            stroke.up = event.down
        else:
            log.stray_releases += 1
    return strokes


def _merged(events: list[tuple[Stroke, bool]]) -> list[Stroke]:
    strokes: list[Stroke] = []
    for stroke in sorted((stroke for stroke, _ in events), key=lambda stroke: stroke.down):
        last = strokes[-1] if strokes else None
        if last and last.key == stroke.key and (last.up is None or stroke.down < last.up):
            last.up = stroke.up
        else:
            strokes.append(stroke)
    return strokes
