"""Which of a set's people an experiment takes. Light, so that `--help` is quick."""

from enum import StrEnum


class People(StrEnum):
    ALL = "all"
    TUNING = "tuning"  # the first, the third and so on, on whom the defaults were chosen
    HELD_OUT = "held-out"

    def among(self, count: int) -> range:
        return range(self == People.HELD_OUT, count, 1 if self == People.ALL else 2)
