"""What a user can choose about their files. Free of NumPy, so that `--help` is quick."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from rlgui.errors import RlguiError

WORKBOOKS = ".xlsx", ".xlsm"
# These can grow or be dropped into a watched folder. A file of JSON is read only whole.
FEED_SUFFIXES = ".csv", ".tsv", ".txt", *WORKBOOKS
TABLE_SUFFIXES = *FEED_SUFFIXES, ".json", ".jsonl"
VIDEO_SUFFIXES = (
    *(".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv"),
    *(".ts", ".mts", ".h264", ".264", ".flv", ".asf", ".3gp", ".dav"),
)
FALSE_CLAIM_SHARE = 0.3  # in the replay of a table that has no claims of its own


class Units(StrEnum):
    AUTO = "auto"
    G = "g"
    METRES = "m/s2"


class TimeUnit(StrEnum):
    SECONDS = "s"
    HUNDREDTHS = "10ms"
    MILLISECONDS = "ms"
    TENTHS_OF_MILLISECONDS = "0.1ms"
    MICROSECONDS = "us"
    TICKS = "100ns"
    NANOSECONDS = "ns"

    @property
    def seconds(self) -> float:
        return (1.0, 1e-2, 1e-3, 1e-4, 1e-6, 1e-7, 1e-9)[list(TimeUnit).index(self)]


class SubjectFrom(StrEnum):
    FILE = "file"
    FOLDER = "folder"

    def name_of(self, path: Path) -> str:
        return path.stem if self == SubjectFrom.FILE else path.resolve().parent.name


class ColumnRole(StrEnum):
    PERSON = "person"  # who it really is
    CLAIM = "claim"
    TIME = "time"
    FEATURE = "feature"
    CONTEXT = "context"
    IGNORE = "ignore"
    EPISODE = "episode"  # rows with one claim and one value here are decided together


def column_roles(given: Iterable[str] | None) -> dict[str, str]:
    """Returns each column's role, from texts such as 'time=stamp'."""
    pairs = [each.partition("=") for each in given or () if each.strip()]
    if not all(role.strip() and name.strip() for role, _, name in pairs):
        raise RlguiError("Give a column's role as ROLE=NAME, such as time=stamp or x=4.")
    return {name.strip(): role.strip().lower() for role, _, name in pairs}
