"""What a user can choose about recordings. Free of NumPy, so that `--help` is quick."""

from enum import StrEnum


class Units(StrEnum):
    AUTO = "auto"
    G = "g"
    METRES = "m/s2"


class SubjectFrom(StrEnum):
    FILE = "file"
    FOLDER = "folder"
