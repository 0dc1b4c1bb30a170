"""Fills in missing values so that they are no evidence: by what the sample's other values suggest.

The claim plays no part. The claimed person's own usual value would let an impostor gain by
leaving out whatever gives them away.
"""

from collections.abc import Iterable

import numpy as np

from rlgui.arrays import Floats

_SHRINKAGE, _MOST_ROWS = 0.2, 2000


class Gaps:
    def __init__(self, people: Iterable[Floats]) -> None:
        """From everyone's samples, which may have gaps themselves."""
        rows = np.concatenate(list(people))
        known = np.ma.masked_invalid(rows[:: len(rows) // _MOST_ROWS + 1])
        self._mean, self._spread = known.mean(0).filled(0), known.std(0).filled(0) + 1e-100
        standard = ((known - self._mean) / self._spread).filled(0)
        self._together = standard.T @ standard / len(standard) + _SHRINKAGE * np.eye(rows.shape[1])

    def fill(self, values: Floats) -> Floats:
        if (held := np.isfinite(values)).all():
            return values
        standard = ((values - self._mean) / self._spread)[held].clip(-4, 4)
        expected = self._together[:, held] @ np.linalg.solve(
            self._together[held][:, held], standard
        )
        return np.where(held, values, self._mean + self._spread * expected)


def filled_in(people: dict[str, Floats]) -> dict[str, Floats]:
    gaps = Gaps(people.values())
    return {name: np.array([gaps.fill(row) for row in own]) for name, own in people.items()}
