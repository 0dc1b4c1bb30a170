"""Gives a workbook's open sheet as CSV text, a line for each of its rows."""

import csv
import io
import re
import warnings
import zipfile
from contextlib import closing
from datetime import date, time
from pathlib import Path
from typing import Any

from rlgui.errors import InputError

MAX_UNPACKED_BYTES = 500_000_000


def sheet_as_text(path: Path) -> str:
    import openpyxl

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES // 10**6} MB"
                raise InputError(path, f"unpacks to more than the limit of {limit}; save it as CSV")
        # openpyxl warns of styles and extensions, which have no bearing on the values.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheet: Any = book.active
            # Some programs state the sheet's size wrongly.
            sheet.reset_dimensions()
            writer.writerows(map(_shown, row) for row in sheet.iter_rows())
    except (InputError, OSError):
        raise
    # Each of the zip, XML and cell parsers has its own errors.
    except Exception as error:
        cause = "is damaged, has a password, or does not open on a sheet of cells; save it as CSV"
        raise InputError(path, cause) from error
    return text.getvalue()


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date | time):
        return value.isoformat()
    # An id such as 007 is often the number 7 with the format 000.
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else " ".join(str(value).split())
