"""Reads a tracker's or a detector's boxes, and keeps those of people."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.folders import MAX_TRACKLETS
from rlgui.inputs.tables.bad_rows import BadRows
from rlgui.inputs.tables.table import Row, Table
from rlgui.inputs.tables.text import read_text
from rlgui.inputs.video.track_columns import EXPORT_ADVICE, table_of_boxes
from rlgui.protocol.reid.footage import TracksForm

MAX_BOXES = 5_000_000
_MOT_PEOPLE = {"1", "2", "7"}  # walking, on a vehicle, and standing still
_PEOPLE = {"person", "pedestrian", "people", "human", "", "-1"}
_LEAST_VISIBLE, _LABELS = 0.25, "labels.txt"
_SIZES = "If they are its size, say so with --column width=5 --column height=6"


class Box(NamedTuple):
    """Frames and pixels count from 1."""

    frame: int
    left: float
    top: float
    width: float
    height: float


@dataclass
class Boxes:
    tracks: dict[int, list[Box]] = field(default_factory=dict)  # each in order
    untracked: list[tuple[Box, float]] = field(default_factory=list)  # with its score
    warnings: list[str] = field(default_factory=list)


def read_tracks(path: Path, form: TracksForm = TracksForm()) -> Boxes:  # noqa: B008
    """A file in which no box has an id holds detections, which are yet to be tracked."""
    try:
        text = read_text(path)
    except InputError as error:
        is_foreign = path.suffix.lower() == ".json" and path.is_file()
        raise RlguiError(f"{error}. {EXPORT_ADVICE}") if is_foreign else error from None
    if text.length > MAX_BOXES:
        raise InputError(path, f"has more than the limit of {MAX_BOXES:,} boxes")
    table, columns = table_of_boxes(text, form)
    people, left_out = _people(path, table, columns), Counter[str]()
    rows: list[tuple[int, Box, float]] = []
    bad = BadRows(table.file)
    for row in table.rows():
        with bad.leaving_out(row.number):
            track, box, score, visible = _read(table, row, columns)
            if "class" in columns and _kind(row.cells[columns["class"]]) not in people:
                left_out["their class is not a person's"] += 1
            elif score == 0 or 0 <= visible < _LEAST_VISIBLE:
                left_out["their 'conf' is 0" if score == 0 else "they are mostly hidden"] += 1
            else:
                rows.append((track, box, score))
    warnings = bad.warnings()
    if not rows:
        raise InputError(path, f"has no usable box{''.join(f'; {why}' for why in left_out)}")
    if table.is_numbered and not form.roles and _are_corners(rows):
        rows = [(track, _from_corners(box), score) for track, box, score in rows]
        warnings.append(
            f"{path}: has no header; took the ends of each box for its far corner. {_SIZES}"
        )
    found = _gathered(path, rows, form.first_frame, left_out)
    found.warnings += [
        f"{path}: boxes left out because {why}: {n:,}" for why, n in left_out.items()
    ]
    found.warnings += warnings
    return found


def _are_corners(rows: list[tuple[int, Box, float]]) -> bool:
    """A far corner lies beyond the near one, and moves with it. A size does neither."""
    table = np.array([(track, *box) for track, box, _ in rows])
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    near, far = np.hsplit(table[:, 2:], 2)
    within = np.diff(table[:, 0]) == 0
    as_corners, as_sizes = (np.abs(np.diff(each, axis=0))[within] for each in (far - near, far))
    return bool(
        (far > near).all() and len(as_sizes) > 3 and as_corners.sum() < 0.8 * as_sizes.sum()
    )


def _from_corners(box: Box) -> Box:
    return box._replace(width=box.width - box.left, height=box.height - box.top)


def _gathered(
    path: Path, rows: list[tuple[int, Box, float]], first: int | None, left_out: Counter[str]
) -> Boxes:
    found, lowest = Boxes(), min(box.frame for _, box, _ in rows)
    if first is None and lowest == 0:
        found.warnings.append(f"{path}: it has a frame 0, so its frames were taken to count from 0")
    if (first := min(lowest, 1) if first is None else first) > lowest:
        raise InputError(path, f"has a frame {lowest}, so its frames do not count from {first}")
    if max(max(box[1:]) for _, box, _ in rows) <= 1:
        raise InputError(path, "its boxes are shares of the picture, where pixels are needed")
    tracks: dict[int, dict[int, Box]] = defaultdict(dict)
    for track, box, score in rows:
        box = box._replace(frame=box.frame + 1 - first)
        if track < 0:
            found.untracked.append((box, score))
        elif tracks[track].setdefault(box.frame, box) != box:
            raise InputError(path, f"track {track} is in frame {box.frame - 1 + first} twice")
    if len(tracks) > MAX_TRACKLETS:
        raise InputError(path, f"has more than the limit of {MAX_TRACKLETS:,} tracks")
    if tracks and found.untracked:
        left_out["they have no id"], found.untracked = len(found.untracked), []
    found.tracks = {track: sorted(boxes.values()) for track, boxes in tracks.items()}
    return found


def _read(table: Table, row: Row, columns: dict[str, int]) -> tuple[int, Box, float, float]:
    """Returns a row's track or −1, its box, its score and its visibility."""
    optional = {"id": -1.0, "conf": 1.0, "visibility": 1.0}
    given = {
        name: at
        for name, at in columns.items()
        if name != "class"
        and not (name in optional and _kind(row.cells[at]) in ("", "none", "nan"))
    }
    got = optional | dict(zip(given, table.numbers(row, [*given.values()]).tolist(), strict=True))
    if got["frame"] < 0 or got["frame"] % 1 or got["id"] % 1:
        raise ValueError(f"'frame' is {got['frame']:g} and 'id' {got['id']:g}; both must be whole")
    width = got["width"] if "width" in got else got["right"] - got["left"]
    height = got["height"] if "height" in got else got["bottom"] - got["top"]
    left = got["left"] if "left" in got else got["centre-x"] - width / 2
    top = got["top"] if "top" in got else got["centre-y"] - height / 2
    box = Box(int(got["frame"]), left, top, width, height)
    return int(got["id"]), box, got["conf"], got["visibility"]


def _kind(cell: str) -> str:
    return re.sub(r"[.,]0*$", "", cell.casefold())


def _people(path: Path, table: Table, columns: dict[str, int]) -> set[str]:
    """MOTChallenge numbers its classes from 1, and detectors give a person 0.

    CVAT numbers them as they stand in a file beside the boxes.
    """
    if "class" not in columns:
        return set()
    if (labels := path.with_name(_LABELS)).is_file():
        names = enumerate(filter(None, map(str.strip, read_text(labels).lines())), 1)
        if numbers := {str(at) for at, name in names if name.casefold() in _PEOPLE}:
            return _PEOPLE | numbers
    kinds = {_kind(row.cells[columns["class"]]) for row in table.rows()}
    if "visibility" in columns and "0" not in kinds:
        return _PEOPLE | _MOT_PEOPLE
    return _PEOPLE | {"0" if "0" in kinds else "1"}
