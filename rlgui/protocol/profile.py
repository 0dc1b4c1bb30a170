"""The two ways to run each method."""

from enum import StrEnum


class Profile(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
