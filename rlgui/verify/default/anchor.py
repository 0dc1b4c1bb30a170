"""Bounds how far a person can move on samples that nobody has confirmed."""

from dataclasses import dataclass

from rlgui.arrays import Floats
from rlgui.verify.compiled import compiled

# Squared distances from the anchor, as multiples of one sample's from its person's centre.
ASK, ALERT, LIMIT = 0.5, 0.7, 1.5
_LEARNED, _CONFIRMED = 10, 5  # samples that each centre mostly rests on
_DISPUTED_CLAIMS = 30


@dataclass
class Anchor:
    """Where one person was last known to be, and where self-training has taken them since."""

    confirmed: Floats  # the centre of their enrolment, moved by each Yes
    learned: Floats  # the centre of their latest remembered samples
    scatter: float  # the usual squared distance of those from it
    disputed: int = 0  # the accepted claims that a No casts doubt on, unless a Yes comes first

    @classmethod
    def at(cls, centre: Floats, scatter: float) -> "Anchor":
        return cls(centre.copy(), centre.copy(), scatter)

    def strayed(self, spread: float) -> float:
        return self._from_anchor(self.learned, spread)

    def strayed_towards(self, point: Floats, spread: float) -> float:
        """As `strayed` if the point is part of that move, and otherwise 0."""
        ahead, moved = _lead(point, self.learned, self.confirmed)
        return moved / max(self.scatter, spread, 1e-6) if ahead > 0 else 0.0

    def beyond(self, points: Floats) -> Floats:
        """Positive for a point that is nearer to where they are now than to the anchor."""
        way = self.learned - self.confirmed
        return (points - (self.learned + self.confirmed) / 2) @ way

    def allows(self, point: Floats, spread: float) -> bool:
        """Whether to learn the point unconfirmed. One that leads back is always welcome."""
        if self.disputed:
            return False
        after = self._from_anchor(self.learned + (point - self.learned) / _LEARNED, spread)
        return after < LIMIT or after < self.strayed(spread)

    def follow(self, point: Floats) -> None:
        offset = point - self.learned
        self.learned = self.learned + offset / _LEARNED
        self.scatter += (float(offset @ offset) - self.scatter) / (3 * _LEARNED)

    def confirm(self, point: Floats) -> None:
        """Only the sample is vouched for, so the anchor moves towards it and not to `learned`."""
        self.confirmed = self.confirmed + (point - self.confirmed) / _CONFIRMED
        self.disputed = 0

    def dispute(self) -> None:
        """An answer has refused a claim that the model was sure of."""
        self.disputed = _DISPUTED_CLAIMS

    def _from_anchor(self, centre: Floats, spread: float) -> float:
        offset = centre - self.confirmed
        return float(offset @ offset) / max(self.scatter, spread, 1e-6)


@compiled
def _lead(point: Floats, learned: Floats, confirmed: Floats) -> tuple[float, float]:
    """`Anchor.beyond` of one point, and the squared length of the move."""
    ahead = moved = 0.0
    for at in range(len(point)):
        way = learned[at] - confirmed[at]
        ahead += (point[at] - (learned[at] + confirmed[at]) / 2) * way
        moved += way * way
    return ahead, moved
