"""The result for one query. Free of torch."""

from dataclasses import dataclass

from rlgui.arrays import Ints
from rlgui.reid.episode import Steps


@dataclass(frozen=True)
class Ranking:
    """One query's episodes, best candidate first."""

    query: int
    gallery: Ints
    episodes: list[Steps]
