"""What a user can choose about their files. Free of NumPy, so that `--help` is quick."""

from enum import StrEnum
from pathlib import Path


class Units(StrEnum):
    AUTO = "auto"
    G = "g"
    METRES = "m/s2"


class SubjectFrom(StrEnum):
    FILE = "file"
    FOLDER = "folder"

    def name_of(self, path: Path) -> str:
        return path.stem if self == SubjectFrom.FILE else path.resolve().parent.name


class Role(StrEnum):
    PERSON = "person"  # who it really is
    CLAIM = "claim"
    TIME = "time"
    FEATURE = "feature"
    CONTEXT = "context"
    IGNORE = "ignore"
