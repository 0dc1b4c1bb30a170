"""What a user can choose about an export. Free of NumPy, so that `--help` is quick."""

from enum import StrEnum


class LogTable(StrEnum):
    SAMPLES = "samples"
    ANSWERS = "answers"
    EDITS = "edits"
