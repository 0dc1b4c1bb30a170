"""The result for one query, and how much it needs the operator."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Ints
from rlgui.protocol.reid.records import Reason
from rlgui.protocol.reid.steps import Action, Steps
from rlgui.reid.judge import PairJudgement


@dataclass(frozen=True)
class Ranking:
    """A ranking holds one query's episodes, best candidate first."""

    query: int
    gallery: Ints
    episodes: list[Steps]
    decisions: Ints
    judgement: PairJudgement | None  # without one, the decisions are the agent's last actions


def uncertainty(ranking: Ranking, score_spread: float) -> tuple[float, Reason]:
    """Returns the doubt, from 0 to 2, and its reason.

    Only an unsure result is over 1, and those are ordered by their doubts.
    """
    # The best candidate that is still in question, or else the best of all.
    lead = int(np.argmax(ranking.decisions != Action.DIFFERENT)) if ranking.judgement else 0
    end, unsure = ranking.episodes[lead][-1], ranking.decisions[lead] == Action.UNSURE
    if judgement := ranking.judgement:
        belief = float(judgement.chances[lead])
        cause = Reason.CONTESTED if judgement.contested[lead] else Reason.STRANGER
        cause = Reason.MARGIN if belief > 0.5 and end["action"] != Action.SAME else cause
    else:
        # Q(same) − Q(different) runs from −2 to 2, as the belief in "same" does from 0 to 1.
        margin = end["q"][Action.SAME] - end["q"][Action.DIFFERENT]
        belief, cause = float(np.clip(0.5 + margin / 4, 0, 1)), Reason.MARGIN
    doubts = {cause: 1 - abs(2 * belief - 1), Reason.CLOSE: 0.0}
    if len(ranking.episodes) > 1:
        rival = ranking.episodes[0 if lead else 1][-1]
        gap = abs(float(end["score"] - rival["score"])) / score_spread
        doubts[Reason.CLOSE] = float(np.sqrt(belief) * np.exp(-gap))
    reason = max(doubts, key=doubts.__getitem__)
    timed_out = end["action"] == Action.UNSURE
    return float(unsure) + doubts[reason], Reason.TIMEOUT if timed_out else reason
