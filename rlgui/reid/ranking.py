"""The result for one query, and how much it needs the operator."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Ints
from rlgui.protocol.reid.records import Reason
from rlgui.protocol.reid.steps import Action, Steps


@dataclass(frozen=True)
class Ranking:
    """A ranking holds one query's episodes, best candidate first."""

    query: int
    gallery: Ints
    episodes: list[Steps]

    @property
    def decisions(self) -> Ints:
        """Returns each episode's last action, since nothing overrules the agent."""
        return np.array([steps["action"][-1] for steps in self.episodes], np.intp)


def uncertainty(ranking: Ranking, score_spread: float) -> tuple[float, Reason]:
    """Returns the doubt, from 0 to 2, and its reason.

    Only an unsure result is over 1, and those are ordered by their doubts.
    """
    end = ranking.episodes[0][-1]
    # Q(same) − Q(different) runs from −2 to 2, as the belief in "same" does from 0 to 1.
    margin = end["q"][Action.SAME] - end["q"][Action.DIFFERENT]
    belief = float(np.clip(0.5 + margin / 4, 0, 1))
    doubts = {Reason.MARGIN: 1 - abs(2 * belief - 1), Reason.CLOSE: 0.0}
    if len(ranking.episodes) > 1:
        gap = abs(float(end["score"] - ranking.episodes[1][-1]["score"])) / score_spread
        doubts[Reason.CLOSE] = float(np.sqrt(belief) * np.exp(-gap))
    reason = max(doubts, key=doubts.__getitem__)
    if end["action"] == Action.UNSURE:
        return 1 + doubts[reason], Reason.TIMEOUT
    return doubts[reason], reason
