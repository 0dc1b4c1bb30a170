"""Finds a key log's columns: by the user's choice, by their names, or else by their values."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from rlgui.inputs.columns import (
    CLAIMED,
    SUBJECT,
)
from rlgui.inputs.tables.header import (
    Header,
    column_key,
    find_header,
    missing_header,
    name_and_unit,
    with_roles,
)
from rlgui.inputs.tables.table import Table
from rlgui.inputs.tables.text import Text
from rlgui.inputs.tables.times import times_in
from rlgui.protocol.file_options import ColumnRole

_KEYS = ("key", "keyname", "keypressed", "char", "character", "letter", "code", "keycode")
_EVENTS = (
    "event",
    "eventtype",
    "type",
    "action",
    "direction",
    "state",
    "keyevent",
    "pressorrelease",
)
ROLES = {"key": "key", "press": "press", "release": "release", "time": "time", "event": "event"}
ROLES |= {"person": SUBJECT, "claim": CLAIMED, "session": "session", "entry": "entry", "ignore": ""}
_TIMES = ("time", "timestamp", "t", "eventtime", "datetime")
_DOWN, _UP = "down|press|pressed", "up|release|released"
PRESS = re.compile(f"(wm|action)?(key)?({_DOWN})|d|p|make")
RELEASE = re.compile(f"(wm|action)?(key)?({_UP})|u|r|break")
# These follow a press, and say what it typed.
NEITHER = re.compile(
    "(key|auto)?(repeat|hold)|2|(before|text)?input|char|(key)?typed|composition.*"
)
ROWS_TO_JUDGE_BY, _RISING = 500, 0.75


class KeyColumns(NamedTuple):
    key: int
    down: int  # in a log of events, the time of each
    up: int | None
    event: int | None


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


def key_header(text: Text, roles: Mapping[str, str]) -> Header:
    """Finds the header, with the columns that the user chose under their usual names."""
    later = ColumnRole.FEATURE, ColumnRole.CONTEXT, ColumnRole.EPISODE
    roles = {name: role for name, role in roles.items() if role not in later}

    def renamed(names: list[str]) -> list[str]:
        return with_roles(text.file, names, roles, ROLES)

    if header := missing_header(text, numbers=1):
        names = renamed(header.names)
        return header._replace(
            names=names if key_columns(names) else _by_values(text, header, names)
        )
    header = find_header(text, lambda names: key_columns(renamed(names)) is not None)
    return header._replace(names=renamed(header.names))


def tells_events(words: set[str]) -> bool:
    """Says whether a column with these words, as `column_key` gives them, tells what happened."""
    if words in ({"0", "1"}, {"false", "true"}):
        return True
    kinds = [set(filter(each.fullmatch, words)) for each in (PRESS, RELEASE, NEITHER)]
    return all(kinds[:2]) and words == set().union(*kinds)


def _by_values(text: Text, header: Header, names: list[str]) -> list[str]:
    """Names the columns of a log with no header, unless one of them could be anything else."""
    table, found = Table(text, header), defaultdict[str, list[int]](list)
    rows = list(islice(table.rows(), ROWS_TO_JUDGE_BY))
    for at in (at for at, name in enumerate(names) if name == header.names[at]):
        words = {column_key(row.cells[at]) for row in rows}
        times = times_in(table, rows, at)
        rising = (
            times and np.mean(np.diff(times) >= 0) > _RISING and len(set(times)) > len(times) / 2
        )
        kind = "event" if tells_events(words) else "time" if rising else "key"
        found[kind] += [at] * (len(words) > 1)
    clocks = ["press", "release"] if len(found["time"]) == 2 else ["time"]
    roles = {"key": ["key"], "event": ["event"], "time": clocks}
    if any(len(found[kind]) > len(roles[kind]) for kind in roles):
        return names
    named = {at: role for kind in roles for at, role in zip(found[kind], roles[kind], strict=False)}
    return [named.get(at, name) for at, name in enumerate(names)]
