"""What counts as alike in this footage, so that one agent serves any encoder and any cameras."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats
from rlgui.reid.episode import Side, unit

# What is assumed of footage too small to tell, and how many pairs or tracklets that is worth.
_USUAL_SPREAD, _USUAL_PAIRS = 0.12, 30
_USUAL_MATCH, _USUAL_TRACKLETS = 5.0, 3


@dataclass(frozen=True)
class Scale:
    """Strangers' similarity has this location and spread; the rest is in such spreads."""

    location: float
    spread: float
    match: float  # a good best candidate
    rival: float  # the usual second best
    noise: float  # how far one pair of frames strays from the whole tracklets
    tracklets: int

    def standard(self, similarity: Floats) -> Floats:
        return (similarity - self.location) / self.spread


def pooled(side: Side) -> Floats:
    return np.asarray((side.points * side.fresh[..., None]).sum(1))


def measure_scale(query: Side, gallery: Side) -> Scale:
    """Measures every query against every gallery tracklet. Most such pairs are strangers."""
    similarity = unit(pooled(query)) @ unit(pooled(gallery)).T
    trust = max(similarity.size - min(similarity.shape), 0) / (similarity.size + _USUAL_PAIRS)
    middle = np.median(similarity)
    deviation = 1.4826 * np.median(np.abs(similarity - middle))
    location = float(trust * middle)
    spread = float(trust * deviation + (1 - trust) * _USUAL_SPREAD)

    # Each tracklet of the smaller camera is the likelier to have its match in the other.
    rows = similarity if len(similarity) <= len(similarity.T) else similarity.T
    best = (np.sort(rows, 1)[:, ::-1] - location) / spread
    trust = len(rows) / (len(rows) + _USUAL_TRACKLETS)
    match = trust * np.quantile(best[:, 0], 0.75) + (1 - trust) * _USUAL_MATCH
    rival = np.median(best[:, 1]) if best.shape[1] > 1 else 0.0
    single = unit(query.points[:, 0]) @ unit(gallery.points[:, 0]).T
    noise = np.sqrt(np.mean((single - similarity) ** 2)) / spread
    return Scale(location, spread, float(match), float(rival), float(noise), len(rows))
