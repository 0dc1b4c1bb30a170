"""Reads a tracker's boxes in the MOTChallenge form."""

import re
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import MAX_TRACKLETS
from rlgui.inputs.tables.numbers import looks_numeric
from rlgui.inputs.tables.table import PREAMBLE_LINES, Header, Table, column_key, split_line
from rlgui.inputs.tables.text import Text, read_text

MAX_BOXES = 5_000_000
_COLUMNS = ("frame", "id", "left", "top", "width", "height", "conf")
_MOST_COLUMNS = 30
_SPELLINGS = (
    "frame(id|no|number)?",
    "(track|object)?id|track",
    "(bb)?left|x",
    "(bb)?top|y",
    "(bb)?width|w",
    "(bb)?height|h",
    "conf(idence)?|score",
)


class Box(NamedTuple):
    frame: int  # from 1
    left: float
    top: float
    width: float
    height: float


def read_tracks(path: Path) -> tuple[dict[int, list[Box]], int]:
    """Each track's boxes in order, and how many rows a `conf` of 0 marks as to be ignored."""
    text = read_text(path)
    if text.length > MAX_BOXES:
        raise InputError(path, f"has more than the limit of {MAX_BOXES:,} boxes")
    table = Table(text, header := _header(text))
    *needed, conf = _order(text, header)
    tracks: dict[int, dict[int, Box]] = defaultdict(dict)
    ignored = 0
    for row in table.rows():
        frame, track, *place = table.required_numbers(row, needed).tolist()
        if row.cells[conf] and table.required_numbers(row, [conf])[0] == 0:
            ignored += 1
        elif cause := _fault(frame, track, tracks):
            raise InputError(path, cause, row.number)
        else:
            tracks[int(track)][int(frame)] = Box(int(frame), *place)
    if not tracks:
        raise InputError(path, "has no boxes but those that a 'conf' of 0 marks as to be ignored")
    return {track: sorted(boxes.values()) for track, boxes in tracks.items()}, ignored


def _fault(frame: float, track: float, tracks: dict[int, dict[int, Box]]) -> str | None:
    if frame < 1 or frame % 1:
        return f"'frame' is {frame:g}, but frames count 1, 2, 3 and so on"
    if track < 0 or track % 1:
        return f"'id' is {track:g}: these are detections, and a tracker's output is needed"
    if int(frame) in tracks[int(track)]:
        return f"track {track:g} is in frame {frame:g} twice"
    return (
        f"more than the limit of {MAX_TRACKLETS:,} tracks" if len(tracks) > MAX_TRACKLETS else None
    )


def _header(text: Text) -> Header:
    """The form has no header, so the rows start at the first line of numbers."""
    names = [*_COLUMNS, *(f"column {at}" for at in range(len(_COLUMNS) + 1, _MOST_COLUMNS))]
    for above, line in enumerate(islice(text.lines(), PREAMBLE_LINES)):
        for separator in ";\t|, ":
            cells = split_line(line.strip(), separator)[:6]
            if len(cells) == 6 and sum(map(looks_numeric, cells)) > 3:
                return Header(above, separator, names)
    raise InputError(text.file, f"is not a table of tracks: it needs {','.join(_COLUMNS[:6])}")


def _order(text: Text, header: Header) -> list[int]:
    """Where each column is: by name if a line above the rows names them, or else in turn."""
    for line in islice(text.lines(), header.line):
        names = list(map(column_key, split_line(line.strip(), header.separator)))
        found = [
            next((at for at, name in enumerate(names) if re.fullmatch(spelling, name)), -1)
            for spelling in _SPELLINGS
        ]
        # With no `conf`, its place is the last column, which is empty.
        if -1 not in found[:-1] and max(found) < len(header.names):
            return found
    return list(range(len(_COLUMNS)))
