"""Finds when a video began: in its metadata, on its own clock, or in its file's name."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import av

# A camera whose clock was never set counts from one of these years.
_FIRST_TRUE_YEAR = 2001
_IN_A_NAME = re.compile(
    r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)[T _-]?(\d\d)[-._]?(\d\d)[-._]?(\d\d)(?!\d)"
)


class Start(NamedTuple):
    moment: datetime
    origin: str  # in words


def start_of(path: Path, file: "av.container.InputContainer") -> Start | None:
    """A time with no zone is taken to be this machine's."""
    for find, origin in (
        (_by_apple, "the file's metadata"),
        (_by_creation_time, "the file's metadata"),
        (_by_own_clock, "the recorder's clock in the frames"),
    ):
        with suppress(ValueError, OverflowError, OSError):
            if (began := find(file)).year >= _FIRST_TRUE_YEAR:
                return Start(began.astimezone(), origin)
    if parts := _IN_A_NAME.search(path.stem):
        with suppress(ValueError):
            began = datetime.strptime("".join(parts.groups()), "%Y%m%d%H%M%S")
            return Start(began.astimezone(), "the file's name")
    return None


def _by_apple(file: "av.container.InputContainer") -> datetime:
    """On an iPhone, `creation_time` is when the file was exported."""
    return datetime.fromisoformat(file.metadata.get("com.apple.quicktime.creationdate", ""))


def _by_creation_time(file: "av.container.InputContainer") -> datetime:
    written = datetime.fromisoformat(file.metadata.get("creation_time", ""))
    if file.format.name == "avi":
        return written.replace(tzinfo=None)
    is_the_end = "com.android.version" in file.metadata
    return written - timedelta(seconds=(file.duration or 0) / av.time_base if is_the_end else 0)


def _by_own_clock(file: "av.container.InputContainer") -> datetime:
    """Some recorders stamp each frame with the date. Dahua's give the time on the wall."""
    began = datetime.fromtimestamp((file.start_time or 0) / av.time_base, UTC)
    if began.year > datetime.now(UTC).year + 1:
        raise ValueError("The clock only counts.")
    return began.replace(tzinfo=None) if file.format.name == "dhav" else began
