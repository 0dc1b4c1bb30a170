"""How false accepts trade against false rejects, given the truth. No model uses this."""

import numpy as np

from rlgui.arrays import Bools, Floats


def trade_off(scores: Floats, genuine: Bools) -> tuple[Floats, Floats]:
    """Returns the false-accept and false-reject rates at every threshold, from the strictest."""
    cuts = np.append(np.unique(scores), np.inf)
    accepted = [
        np.searchsorted(np.sort(side), cuts) / len(side)
        for side in (scores[~genuine], scores[genuine])
    ]
    return accepted[0], 1 - accepted[1]


def equal_error_rate(false_accepts: Floats, false_rejects: Floats) -> float:
    return float(np.interp(0, false_accepts - false_rejects, false_accepts))


def area_under_curve(false_accepts: Floats, false_rejects: Floats) -> float:
    return float(np.trapezoid(1 - false_rejects, false_accepts))
