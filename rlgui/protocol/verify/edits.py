"""The five edits that an answer can make to a tree."""

from enum import IntEnum


class Edit(IntEnum):
    MAINTAIN = 0
    INCREASE = 1
    DECREASE = 2
    EXPAND = 3
    COLLAPSE = 4

    @property
    def label(self) -> str:
        return self.name.lower()
