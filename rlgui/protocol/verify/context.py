"""The names of context that say where and when a sample was taken, and which photo came with it."""

from collections.abc import Iterable

TIME_NAMES = "time", "timestamp", "datetime", "date"
PHOTO_NAMES = "photo", "photofile", "photopath"
# The most particular first.
_PLACE_NAMES = tuple(
    name + ending
    for name in (
        "place",
        "door",
        "gate",
        "entrance",
        "reader",
        "terminal",
        "room",
        "location",
        "site",
    )
    for ending in ("", "name", "id")
)


def place_names(names: Iterable[str]) -> list[str]:
    return among(names, _PLACE_NAMES)


def among(names: Iterable[str], usual: tuple[str, ...]) -> list[str]:
    """Those that are one of the usual names, whatever their case and spacing, in that order."""
    keys = {name.casefold().translate({32: None, 45: None, 95: None}): name for name in names}
    return [keys[key] for key in usual if key in keys]
