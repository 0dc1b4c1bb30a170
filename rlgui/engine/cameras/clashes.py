"""Tells an operator who has joined two people that were in one picture."""

from collections.abc import Sequence
from itertools import product
from typing import cast

from rlgui.protocol.reid.case import Sighting
from rlgui.reid.lineup import AT_ONCE_SECONDS


def seen_together(first: Sequence[Sighting], second: Sequence[Sighting]) -> str | None:
    """Puts into words the first two of these that were in one picture at once."""
    for one, other in product(first, second):
        starts, ends = (one.start, other.start), (one.end, other.end)
        if one.footage == other.footage and None not in (*starts, *ends):
            shared = min(cast(tuple[float, ...], ends)) - max(cast(tuple[float, ...], starts))
            if shared > AT_ONCE_SECONDS:
                where = f"{one.camera}/{one.tracklet} and {other.camera}/{other.tracklet}"
                return f"{where} are in one picture at once, so they can hardly be one person."
    return None
