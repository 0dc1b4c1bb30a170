"""Finds a key log's columns: by the user's choice, by their names, or else by their values."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rlgui.inputs.columns import (
    CLAIMED,
    SUBJECT,
)
from rlgui.inputs.tables.header import Header, find_header, name_and_unit, with_roles
from rlgui.inputs.tables.text import Text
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

    header = find_header(text, lambda names: key_columns(renamed(names)) is not None)
    return header._replace(names=renamed(header.names))
