"""The ways in which one clean table gets saved."""

import csv
import io
import re

import openpyxl

_FRACTION = re.compile(r"-?\d*\.\d+(E[-+]?\d+|e[-+]?\d+)?")


def _text(rows, separator=",", comma=False, end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(
        [c.replace(".", ",") if comma and _FRACTION.fullmatch(c) else c for c in row]
        for row in rows
    )
    return text.getvalue()


def _workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["A title, with a comma"])
    book.active.append([])
    for row in rows:
        book.active.append([float(c) if _FRACTION.fullmatch(c) and len(c) < 16 else c for c in row])
    book.save(content)
    return content.getvalue()


FORMS = {
    "semicolons and decimal commas": lambda rows: _text(rows, ";", comma=True).encode(),
    "quoted decimal commas": lambda rows: _text(rows, comma=True).encode(),
    "UTF-16 with tabs": lambda rows: _text(rows, "\t", end="\r\n").encode("utf-16"),
    "byte-order mark": lambda rows: _text(rows, end="\r\n").encode("utf-8-sig"),
    "title": lambda rows: ("Lab 2, March\n\n" + _text(rows)).encode(),
    "empty rows": lambda rows: _text(rows, end="\n,,\n\n").encode(),
    "header case and spacing": lambda rows: _text(
        [[f" {name.upper()} " for name in rows[0]], *rows[1:]]
    ).encode(),
    "no last line end": lambda rows: _text(rows).rstrip().encode(),
    "workbook": _workbook,
}


def resaved(path, form, folder):
    rows = list(csv.reader(io.StringIO(path.read_text("utf-8-sig")), skipinitialspace=True))
    out = folder / "resaved" / (path.stem + (".xlsx" if form == "workbook" else ".csv"))
    out.parent.mkdir(exist_ok=True)
    out.write_bytes(FORMS[form](rows))
    return out
