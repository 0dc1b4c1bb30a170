"""How one series of a plot looks."""

from typing import NamedTuple


class Series(NamedTuple):
    """Shape tells series apart as well as colour: a line ━ or ┅, or loose points ●, ▲ or ▼."""

    name: str
    colour: str
    shape: str = "━"
    size: int = 5


class Ticks(NamedTuple):
    """This is the text at each place of an axis.

    An axis that has any runs from its first to its last.
    """

    x: dict[float, str]
    y: dict[float, str]
