"""Sequential rules that end an episode, and the search for the one that costs least."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.protocol.verify.episodes import EpisodeAction
from rlgui.verify.stopping.simulated_logins import BREAK_IN_COST, SAMPLE_COST

# The grid is in deviations of the owners' margins, so that it suits any contender's scale.
_BOUNDS = np.r_[0, np.geomspace(1 / 8, 12, 14)]
_OFFSETS = np.linspace(-2, 2, 33)
_PENALTIES = 0.0, 0.5, 1.0, 2.0, 4.0, 8.0


class Rule(NamedTuple):
    """Wald's test on the sum of the margins. At the last entry, the sum's sign decides."""

    accept: float  # once the sum is this far under zero
    reject: float  # or this far over it
    offset: float = 0.0  # added to the sum for each entry
    penalty: float = 0.0  # and for each recent failure in that name

    def verdict(self, margins: Sequence[float], limit: int, failures: int) -> EpisodeAction:
        total = math.fsum(margins) + self.offset * len(margins) + self.penalty * failures
        if len(margins) < limit and -self.accept <= total < self.reject:
            return EpisodeAction.UNSURE
        return EpisodeAction.ACCEPT if total < 0 else EpisodeAction.REJECT


class Recorded(NamedTuple):
    """Episodes with the margins of all their entries, as if nothing had ended them early."""

    margins: Floats  # (episodes, entries)
    failures: Ints
    genuine: Bools
    begins: Bools  # whether each is the first of its attempt. An attack's others follow it


def tuned(recorded: Recorded, with_penalty: bool) -> Rule:
    """Of the rules that cost the same, the one with the least penalty and offset is taken."""
    genuine, length = recorded.genuine, recorded.margins.shape[1]
    unit = float(recorded.margins[genuine].std())
    bounds, attacks = unit * _BOUNDS, np.flatnonzero(recorded.begins[~genuine])
    least, best = math.inf, Rule(0.0, 0.0)
    for penalty in _PENALTIES if with_penalty else _PENALTIES[:1]:
        for offset in sorted(_OFFSETS.tolist(), key=abs):
            sums = (recorded.margins + unit * offset).cumsum(1)
            sums += unit * penalty * recorded.failures[:, None]
            # The axes are the accept bound, the reject bound and the episode.
            accepts = _entries_until(sums < -bounds[:, None, None])[:, None]
            rejects = _entries_until(sums >= bounds[:, None, None])[None]
            accepted = (accepts < rejects) | ((accepts == rejects) & (sums[:, -1] < 0))
            entries = np.minimum(accepts, rejects).clip(max=length)
            broken = np.logical_or.reduceat(accepted[..., ~genuine], attacks, -1)
            costs = 1 - accepted[..., genuine].mean(-1) + BREAK_IN_COST * broken.mean(-1)
            costs += SAMPLE_COST * entries[..., genuine].mean(-1)
            if costs.min() < least:
                accept, reject = bounds[list(np.unravel_index(costs.argmin(), costs.shape))]
                least, best = costs.min(), Rule(accept, reject, unit * offset, unit * penalty)
    return best


def _entries_until(crossed: Bools) -> Ints:
    """One more than there are, where a bound is never crossed."""
    never = crossed.shape[-1]
    return np.asarray(1 + np.where(crossed.any(-1), crossed.argmax(-1), never), np.int8)
