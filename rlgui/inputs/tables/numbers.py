"""Reads numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from rlgui.errors import InputError
from rlgui.protocol.message import MOST_VALUE

_NUMBER = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"}
# Digit groups are accepted only beside a decimal mark, where they cannot be mistaken for one.
_GROUPED = {
    ".": re.compile(r"[-+]?\d{1,3}([,'’\s]\d{3})+\.\d+"),
    ",": re.compile(r"[-+]?\d{1,3}([.'’\s]\d{3})+,\d+"),
}
_SPACED = re.compile(r"[-+]?\d{1,3}(['’\s]\d{3})+")  # these are never a decimal mark
_POINTED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
_MARK_NAMES = {".": "point", ",": "comma"}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Returns the mark that most of the first fractions use, if any.

    Raises ValueError if ambiguous.
    """
    fractions = (
        (mark, cell)
        for cell in cells
        for mark in ".,"
        if mark in cell and (_NUMBER[mark].fullmatch(cell) or _GROUPED[mark].fullmatch(cell))
    )
    seen = list(islice(fractions, 2000))
    votes = Counter(mark for mark, _ in seen)
    if votes[","] <= votes["."]:
        return "." if seen else None
    commas = [cell for mark, cell in seen if mark == ","]
    if all(_THOUSANDS_OR_DECIMAL.fullmatch(cell) for cell in commas):
        raise ValueError(
            f"the comma in '{commas[0]}' could mark thousands or decimals; "
            "save the file with decimal points and no thousands separator"
        )
    return ","


def refuse_grouped(file: str, column: Sequence[str]) -> None:
    """One in which every cell with a point is like 1.043, and others are like 987."""
    pointed = [cell for cell in column if "." in cell]
    hundreds = any(len(cell) == 3 and cell.isdecimal() for cell in column)
    if pointed and hundreds and all(map(_POINTED.fullmatch, pointed)):
        cause = f"the point in '{pointed[0]}' could mark thousands or decimals"
        raise InputError(file, f"{cause}; save the file with no thousands separator")


def parse_number(cell: str, mark: str) -> float:
    """Raises ValueError with the rest of a sentence about the cell."""
    text = cell.replace("−", "-")
    if not _NUMBER[mark].fullmatch(text):
        if not (_GROUPED[mark].fullmatch(text) or _SPACED.fullmatch(text)):
            raise ValueError(_why_not(cell, mark))
        text = re.sub(rf"[^-\d{mark}]", "", text)
    value = float(text.replace(",", "."))
    if abs(value) > MOST_VALUE:
        raise ValueError(f"is '{cell[:40]}', beyond the limit of {MOST_VALUE:g}")
    return value


def looks_numeric(cell: str) -> bool:
    patterns = (*_NUMBER.values(), *_GROUPED.values(), _SPACED, _NOT_FINITE)
    return any(pattern.fullmatch(cell.replace("−", "-")) for pattern in patterns)


def _why_not(cell: str, mark: str) -> str:
    if not cell:
        return "is empty"
    if _NOT_FINITE.fullmatch(cell):
        return f"is '{cell}', not a finite number"
    if looks_numeric(cell):
        return f"is '{cell[:40]}', but this file writes numbers with a decimal {_MARK_NAMES[mark]}"
    return f"is '{cell[:40]}', not a number"
