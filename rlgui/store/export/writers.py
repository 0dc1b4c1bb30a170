"""Writes rows as CSV, xlsx or JSON Lines, keeping users' text as text."""

import csv
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from rlgui.errors import InputError
from rlgui.files import replacing

WriteRow = Callable[[Sequence[object]], object]
Format = Callable[[Path, Sequence[str]], AbstractContextManager[WriteRow]]

STANDARD_OUTPUT = Path("-")
REPORT_SUFFIX = ".html"
SHEET_ROWS = 1_048_576

_FORMULA = re.compile(r"[=+\-@]")
# A spreadsheet also turns these into numbers, dates or truth values: 007, 1e5, 3/4, MAR1, true.
# A short whole number reads the same either way, and is left alone.
_FORMULA_OR_VALUE = re.compile(
    r"[=+\-@'#]|(?![1-9]\d{0,9}\Z)[\W\d]*\d|(true|false)$"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W*\d",
    re.IGNORECASE,
)


class Page(NamedTuple):
    rows: list[Sequence[object]]
    done: float  # the share of its session, with these rows


class Plain(str):
    """Text of ours, such as a time, that needs no protection from a spreadsheet."""


def _csv_rows(at_risk: re.Pattern[str], file: TextIO, header: Sequence[str]) -> WriteRow:
    def cell(value: object) -> object:
        # A leading tab is invisible in the cell, and makes a spreadsheet take the rest as text.
        if type(value) is str and at_risk.match(value):
            return "\t" + value
        return int(value) if isinstance(value, bool) else value

    writer = csv.writer(file)
    writer.writerow(map(cell, header))
    return lambda row: writer.writerow(map(cell, row))


@contextmanager
def _csv(at_risk: re.Pattern[str], path: Path, header: Sequence[str]) -> Iterator[WriteRow]:
    # Excel needs the byte-order mark to read UTF-8.
    with path.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        yield _csv_rows(at_risk, file, header)


@contextmanager
def _json_lines(path: Path, header: Sequence[str]) -> Iterator[WriteRow]:
    with path.open("w", newline="\n", encoding="utf-8") as file:
        yield lambda row: file.write(json.dumps(dict(zip(header, row, strict=True))) + "\n")


@contextmanager
def _xlsx(path: Path, header: Sequence[str]) -> Iterator[WriteRow]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # Its scratch files hold the rows, so they stay beside the export and not in a shared folder.
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": path.parent}
    book = Workbook(path, options)
    bold = book.add_format({"bold": True})

    def new_sheet() -> Any:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(header):
            sheet.set_column(column, column, 30 if name.endswith("time") else len(name) + 6)
            sheet.write_string(0, column, name, bold)
        return sheet

    sheet, number = new_sheet(), 0

    def write(row: Sequence[object]) -> None:
        nonlocal sheet, number
        if number == SHEET_ROWS - 1:
            sheet, number = new_sheet(), 0
        number += 1
        for column, value in enumerate(row):
            if isinstance(value, str):
                sheet.write_string(number, column, value)
            elif value is not None:
                sheet.write_number(number, column, value + 0)  # type: ignore[operator]

    try:
        yield write
    finally:
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


# For programs: a name such as 007 is written as it is, and only a formula is disarmed.
DATA_CSV: Format = partial(_csv, _FORMULA)
EXPORT_FORMATS: dict[str, Format] = {
    ".csv": partial(_csv, _FORMULA_OR_VALUE),
    ".xlsx": _xlsx,
    ".jsonl": _json_lines,
}


def export_format(path: Path) -> Format:
    if path.suffix.lower() not in EXPORT_FORMATS:
        raise InputError(
            path, f"the name must end in {', '.join(EXPORT_FORMATS)} or {REPORT_SUFFIX}"
        )
    return EXPORT_FORMATS[path.suffix.lower()]


@contextmanager
def writing(path: Path, header: Sequence[str], form: Format) -> Iterator[WriteRow]:
    with replacing(path) as draft, form(draft, header) as write:
        yield write


@contextmanager
def writing_data(path: Path, header: Sequence[str], live: bool = False) -> Iterator[WriteRow]:
    """CSV for programs. When `live`, each row is there at once, so a log must hold them too."""
    if not live and path != STANDARD_OUTPUT:
        with writing(path, header, DATA_CSV) as write:
            yield write
        return
    try:
        if path == STANDARD_OUTPUT:
            target, encoding = os.dup(sys.stdout.fileno()), "utf-8"
        else:
            with replacing(path):
                pass
            target, encoding = os.open(path, os.O_WRONLY), "utf-8-sig"
        with os.fdopen(target, "w", 1, encoding, "replace", newline="") as file:
            yield _csv_rows(_FORMULA, file, header)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error
