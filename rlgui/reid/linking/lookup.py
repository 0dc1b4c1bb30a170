"""Finds the identity that a picture shows, or says that none is likely."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Ints

_RIVALS = 3


@dataclass(frozen=True)
class Lookup:
    """It searches sightings as whitened points, each with the number of its identity."""

    points: Floats
    identities: Ints

    def scores(self, query: Floats) -> tuple[Ints, Floats]:
        """The identities, best first. Each counts by its best sighting and by all of them."""
        numbers, places = np.unique(self.identities, return_inverse=True)
        alike = self.points @ query
        best = np.full(len(numbers), -1.0)
        np.maximum.at(best, places, alike)
        scores = (best + np.bincount(places, alike) / np.bincount(places)) / 2
        order = np.argsort(-scores, kind="stable")
        return numbers[order], scores[order]

    def strangers(self, queries: Floats, identities: Ints) -> Floats:
        """The best lead that each would have if their own identity had never been seen."""
        found = (self.scores(query) for query in queries)
        rest = (
            scores[numbers != own] for (numbers, scores), own in zip(found, identities, strict=True)
        )
        return np.array([leads(scores)[0] for scores in rest if len(scores)])


def leads(scores: Floats) -> Floats:
    """Returns each score's lead over the next few.

    Some people score high with everyone, and so a score says little.
    """
    return scores - float(scores[1 : 1 + _RIVALS].sum()) / max(min(len(scores) - 1, _RIVALS), 1)


def chances(scores: Floats, strangers: Floats) -> Floats:
    """That someone who was never seen would lead as far. Few strangers cannot make it small."""
    return np.asarray((1 + (strangers >= scores[:, None]).sum(1)) / (1 + len(strangers)))
