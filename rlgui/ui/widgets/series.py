"""How one series of a plot looks."""

from typing import NamedTuple


class Series(NamedTuple):
    """Shape tells series apart as well as colour: a line ━ or ┅, or loose points ●, ▲ or ▼."""

    name: str
    colour: str
    shape: str = "━"
    size: int = 5
