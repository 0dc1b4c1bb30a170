"""The lines of a text file or a workbook, which can be read again without holding them all."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import chardet

from rlgui.errors import InputError
from rlgui.inputs.tables.json_records import records_as_text
from rlgui.inputs.tables.workbook import sheet_as_text
from rlgui.protocol.file_options import WORKBOOKS

File: TypeAlias = Path | zipfile.Path

MAX_BYTES = 4_000_000_000
MAX_LINES = 100_000_000
MAX_LINE_LENGTH = 1_000_000
# A file up to this size is held in memory. A larger one's encoding is judged by this much of it.
HELD_BYTES = 8_000_000
# What spreadsheets and phones save. A few accented names are too little to choose among more.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251"),
)


class Text(NamedTuple):
    file: str
    lines: Callable[[], Iterator[str]]
    length: int  # in lines, roughly
    digest: str

    @classmethod
    def of(cls, file: str, text: str) -> "Text":
        lines = io.StringIO(text, newline="").readlines()
        return cls(file, lines.__iter__, len(lines), hashlib.sha256(text.encode()).hexdigest())


def encoding_of(file: str, start: bytes) -> str:
    found = chardet.detect(start, max_bytes=len(start) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(file, "is not a text file; save it as CSV or xlsx")
    # Every accented name would change if a stray byte had UTF-8 taken for a code page.
    as_utf8 = start.decode(errors="replace")
    stray = as_utf8.count("\ufffd")
    if found["encoding"].lower().startswith(("cp", "windows")) and 0 < stray <= len(start) - len(
        as_utf8
    ):
        row = as_utf8.count("\n", 0, as_utf8.find("\ufffd")) + 1
        raise InputError(file, "is UTF-8, but for a letter in another encoding; retype that", row)
    return found["encoding"].replace("ascii", "utf-8")


def read_text(file: File) -> Text:
    name = str(file)
    try:
        if isinstance(file, Path) and file.suffix.lower() in WORKBOOKS:
            return Text.of(name, sheet_as_text(file))
        if isinstance(file, Path) and file.suffix.lower() in (".json", ".jsonl"):
            return Text.of(name, records_as_text(file))
        size = file.stat().st_size if isinstance(file, Path) else _unpacked_size(file)
        if size > MAX_BYTES:
            raise InputError(name, f"is larger than the limit of {MAX_BYTES / 10**9:g} GB")
        with file.open("rb") as opened:
            start = opened.read(HELD_BYTES)
            encoding = encoding_of(name, start)
            if len(start) < HELD_BYTES:
                return Text.of(name, start.decode(encoding))
            if not opened.seekable():
                raise InputError(name, "is a pipe; save it as a file, or stream it in as '-'")
            digest, length, block = hashlib.sha256(), 0, start
            while block:
                digest.update(block)
                if (length := length + block.count(b"\n")) > MAX_LINES:
                    raise InputError(name, f"has more than the limit of {MAX_LINES:,} rows")
                block = opened.read(HELD_BYTES)
    except (OSError, UnicodeError, zipfile.BadZipFile) as error:
        raise unreadable(name, error) from error
    return Text(name, partial(_lines, file, encoding), length, digest.hexdigest())


def unreadable(file: str, error: Exception) -> InputError:
    if isinstance(error, UnicodeError):
        return InputError(file, "has an unknown text encoding; save it as UTF-8")
    return InputError(file, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def _unpacked_size(file: zipfile.Path) -> int:
    return file.root.getinfo(file.at).file_size


def _lines(file: File, encoding: str) -> Iterator[str]:
    try:
        with file.open("r", encoding=encoding, newline="") as opened:
            for number, line in enumerate(iter(partial(opened.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    cause = f"is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    raise InputError(str(file), cause, number)
                yield line
    except (OSError, UnicodeError) as error:
        raise unreadable(str(file), error) from error
