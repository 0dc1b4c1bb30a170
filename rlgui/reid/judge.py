"""Decides who is the same person, given everyone else whom the two cameras saw.

The agent sees one pair, and expects half of its pairs to match. But the best of fifty strangers is
no typical stranger, and the query's person may never have passed the gallery's camera.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rlgui.arrays import Bools, Floats, Ints, packaged
from rlgui.protocol.reid.steps import Action
from rlgui.reid.lineup import Lineup

PRETRAINED = files("rlgui.reid") / "judge.npz"
SHORTLIST = 8

# The least log odds for each decision, at strictness 0.
_SAME, _SAME_IF_CONTESTED, _UNSURE = -1.0, 1.0, -2.5
# With few tracklets, chance makes a stranger stand out. Odds fall from the second to the first.
_SMALL_GALLERY = 8, 14


class PairJudgement(NamedTuple):
    """It holds the judgement of one query's candidates."""

    log_odds: Floats  # that it is the query's person; −∞ if it was not on the shortlist
    contested: Bools  # another query is more like it

    @property
    def chances(self) -> Floats:
        return np.asarray(expit(self.log_odds))

    def of(self, candidates: Ints) -> "PairJudgement":
        return PairJudgement(self.log_odds[candidates], self.contested[candidates])

    def padded(self, count: int) -> "PairJudgement":
        rest = 0, count - len(self.log_odds)
        log_odds = np.pad(self.log_odds, rest, constant_values=-np.inf)
        return PairJudgement(log_odds, np.pad(self.contested, rest))

    def decisions(self, actions: Ints, strictness: float) -> Ints:
        """`actions` ended the episodes. Same needs the agent and the judge to agree."""
        least = np.where(self.contested, _SAME_IF_CONTESTED, _SAME) + strictness
        same = (self.log_odds >= least) & (actions == Action.SAME)
        doubtful = np.where(self.possible(strictness), Action.UNSURE, Action.DIFFERENT)
        return np.where(same, Action.SAME, doubtful)

    def possible(self, strictness: float) -> Bools:
        """Being stricter turns same into unsure, and never dismisses more."""
        return self.log_odds >= _UNSURE + min(strictness, 0)


def judge(lineup: Lineup, query: int, candidates: Ints) -> PairJudgement:
    queries = np.full_like(candidates, query)
    *hidden, (weights, bias) = _layers()
    values = lineup.describe(queries, candidates)
    for inner_weights, inner_bias in hidden:
        values = values @ inner_weights.T + inner_bias
        values *= expit(values)
    wariness = float(np.interp(lineup.gallery.total, _SMALL_GALLERY, (1, 0)))
    log_odds = (values @ weights.T + bias)[:, 0] - wariness
    return PairJudgement(log_odds, lineup.contested(queries, candidates))


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    arrays = list(packaged(PRETRAINED).values())
    return list(zip(arrays[::2], arrays[1::2], strict=True))
