"""How much a query's result needs the operator, and why."""

from enum import StrEnum

import numpy as np

from rlgui.reid.episode import Action, Steps


class Reason(StrEnum):
    TIMEOUT = "timeout"
    MARGIN = "margin"
    CLOSE = "close"


def doubt(best_first: list[Steps], score_spread: float) -> tuple[float, Reason]:
    """From 0 to 2. Only a timeout is over 1, and timeouts are ordered by the other doubts."""
    ends = [steps[-1] for steps in best_first[:2]]
    # Q(same) − Q(different) runs from −2 to 2, as the belief in "same" does from 0 to 1.
    beliefs = [
        float(np.clip(0.5 + (end["q"][Action.SAME] - end["q"][Action.DIFFERENT]) / 4, 0, 1))
        for end in ends
    ]
    doubts = {Reason.MARGIN: 1 - abs(2 * beliefs[0] - 1), Reason.CLOSE: 0.0}
    if len(ends) > 1:
        lead = float(ends[0]["score"] - ends[1]["score"]) / score_spread
        doubts[Reason.CLOSE] = float(np.sqrt(beliefs[0]) * np.exp(-lead))
    reason = max(doubts, key=doubts.__getitem__)
    if ends[0]["action"] == Action.UNSURE:
        return 1 + doubts[reason], Reason.TIMEOUT
    return doubts[reason], reason
