"""Finds the columns of a file of boxes: by their names, or in MOTChallenge's order."""

import re
from collections import Counter
from itertools import islice

from rlgui.errors import InputError
from rlgui.inputs.tables.header import (
    PREAMBLE_LINES,
    Header,
    given_roles,
    name_and_unit,
    split_line,
)
from rlgui.inputs.tables.numbers import looks_numeric
from rlgui.inputs.tables.table import Table
from rlgui.inputs.tables.text import Text
from rlgui.names import listed
from rlgui.protocol.reid.footage import TRACK_ROLES, TracksForm

_MOST_COLUMNS, _WIDEST_MOT = 30, 11
EXPORT_ADVICE = "From an annotation tool, export the tracks in the MOT form"
_MOT = "frame", "id", "left", "top", "width", "height", "conf"
_MOT_TRUTH = *_MOT, "class", "visibility"
_NO_TABLE = f"is not a table of tracks: it needs {','.join(_MOT[:6])}. {EXPORT_ADVICE}"
_BOX = "(bb|bbox|box)?"
_SPELLINGS = {
    "frame": "frame(id|no|num|number|idx|index)?|imageid",
    "id": "(track|tracker|tracking|object|obj|person|target)?id|track|identity",
    "left": f"{_BOX}(left|x|x1|xmin|minx|xtl|tlx)",
    "top": f"{_BOX}(top|y|y1|ymin|miny|ytl|tly)",
    "width": f"{_BOX}(width|w)",
    "height": f"{_BOX}(height|h)",
    "right": f"{_BOX}(right|x2|xmax|maxx|xbr|brx)",
    "bottom": f"{_BOX}(bottom|y2|ymax|maxy|ybr|bry)",
    "centre-x": f"{_BOX}(cx|xc|xcent(er|re)|cent(er|re)x)",
    "centre-y": f"{_BOX}(cy|yc|ycent(er|re)|cent(er|re)y)",
    "conf": "conf(idence)?|score",
    "class": "(class|category)(id|name)?|cls|label",
    "visibility": "vis(ibility)?",
}
# A role that the user gives wins over a column that would say the same in another way.
_REPLACES = {"right": "width", "bottom": "height", "centre-x": "left", "centre-y": "top"}


def table_of_boxes(text: Text, form: TracksForm) -> tuple[Table, dict[str, int]]:
    line, separator, width = _first_row(text)
    above = [split_line(each.strip(), separator) for each in islice(text.lines(), line)]
    # A title has fewer cells than the rows.
    header = next((names for names in reversed(above) if len(names) >= min(width, 5)), None)
    if header:
        keys = [name_and_unit(name.lstrip("#"))[0].strip("<>").replace(".", "") for name in header]
        found = [next((n for n, s in _SPELLINGS.items() if re.fullmatch(s, k)), "") for k in keys]
    else:
        _refuse_labels(text, line, separator)
        found = _in_mot_order(text, line, separator, width)
    shown = header or []
    shown = [*shown, *(f"column {at}" for at in range(len(shown) + 1, _MOST_COLUMNS))]
    given = given_roles(text.file, shown, form.roles, TRACK_ROLES)
    if len(given) < len(form.roles):
        cause = f"it has not each of the columns {listed(list(form.roles))}, or one is given twice"
        raise InputError(text.file, cause)
    replaced = {_REPLACES.get(role) for role in given.values()}
    columns = {
        role: at
        for at, role in reversed(list(enumerate(found)))
        if role and at not in given and role not in replaced
    } | {role: at for at, role in given.items() if role != "ignore"}
    if lacking := _lacking(set(columns)):
        has = f": the header has {listed(header)}" if header else ""
        cause = f"no column is the {lacking}{has}. Give it a role, with --column or in the dialog"
        cause += f". {EXPORT_ADVICE}" * (len(set(columns) & set(_MOT[2:6])) == 0)
        raise InputError(text.file, cause, line if header else None)
    if not header:
        named = {at: role for role, at in columns.items()}
        shown = [named.get(at, name) for at, name in enumerate(shown)]
    return Table(text, Header(line, separator, shown, is_numbered=not header)), columns


def _in_mot_order(text: Text, line: int, separator: str, width: int) -> list[str]:
    """One column of words among the numbers is the class."""
    rows = [split_line(each.strip(), separator) for each in islice(text.lines(), line, line + 20)]
    wordy = Counter(at for cells in rows for at, cell in enumerate(cells) if _is_word(cell))
    words = [at for at, count in wordy.items() if 2 * count > sum(map(bool, rows))]
    if len(words) != 1 or width > _WIDEST_MOT:
        return list(_MOT_TRUTH if width == len(_MOT_TRUTH) else _MOT)
    return [*_MOT[: words[0]], *[""] * (words[0] - len(_MOT)), "class", *_MOT[words[0] : width - 1]]


def _is_word(cell: str) -> bool:
    return cell[:1].isalpha() and not looks_numeric(cell) and cell.lower() != "none"


def _lacking(names: set[str]) -> str | None:
    for start, centre, size, end in (
        ("left", "centre-x", "width", "right"),
        ("top", "centre-y", "height", "bottom"),
    ):
        if not any(names >= pair for pair in ({start, size}, {start, end}, {centre, size})):
            return f"box's {size if start in names else start}"
    return None if "frame" in names else "frame"


def _first_row(text: Text) -> tuple[int, str, int]:
    """Returns the number of lines above it, its separator, and how many cells it has."""
    for above, line in enumerate(islice(text.lines(), PREAMBLE_LINES)):
        for separator in ";\t|, ":
            cells = split_line(line.strip(), separator)
            if len(cells) >= 5 and sum(map(looks_numeric, cells)) > 3:
                return above, separator, len(cells)
    raise InputError(text.file, _NO_TABLE)


def _refuse_labels(text: Text, line: int, separator: str) -> None:
    cells = split_line(next(islice(text.lines(), line, None)).strip(), separator)
    if all(re.fullmatch(r"0[.,]\d+", cell) for cell in cells[1:5]):
        raise InputError(
            text.file,
            "holds YOLO labels, as Ultralytics saves them: a class and a box in shares of the "
            "picture, with no frame number. Save the tracks in the MOT form, or leave the file out "
            "and have rlgui find the people",
        )
    if len(cells) < len(_MOT) - 1:
        raise InputError(text.file, _NO_TABLE)
