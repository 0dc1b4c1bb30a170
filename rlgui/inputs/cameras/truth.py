"""Reads the table that says who each tracklet is, from which an operator is simulated."""

from collections.abc import Mapping
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.tables.table import read_rows
from rlgui.names import tidy_name
from rlgui.protocol.reid.cameras import Tracklet


def read_truth(path: Path, roles: Mapping[str, str] | None = None) -> dict[tuple[str, str], str]:
    truth: dict[tuple[str, str], str] = {}
    for row, cells in read_rows(path, ("camera", "tracklet", "person"), roles=roles or {}):
        camera, tracklet, person = map(tidy_name, cells)
        if not person or truth.setdefault((camera, _without_zeros(tracklet)), person) != person:
            raise InputError(path, f"'{camera}/{tracklet}' needs one person", row)
    if not truth:
        raise InputError(path, "has a header but no rows")
    return truth


def people_in(
    camera: str, tracklets: list[Tracklet], truth: dict[tuple[str, str], str], path: Path
) -> list[str]:
    try:
        return [truth[camera, _without_zeros(tidy_name(each.name))] for each in tracklets]
    except KeyError as error:
        raise InputError(path, f"has no row for '{'/'.join(error.args[0])}'") from None


def _without_zeros(name: str) -> str:
    """A spreadsheet saves 0007 as 7."""
    return name.lstrip("0") or "0" if name.isdecimal() else name
