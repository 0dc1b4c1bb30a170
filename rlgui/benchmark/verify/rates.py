"""Error rates. The genuine claim is the positive class, and a margin under 0 accepts."""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.verify.curves import area_under_curve, equal_error_rate, trade_off

# What NIST SP 800-63B asks of a biometric.
_STRICT_FPR, STRICT_FNR = 1e-3, "FNR at FPR 1 in 1,000"


class Margins(NamedTuple):
    """Each claim as decided before any answer to it."""

    scores: Floats
    margins: Floats  # the score less the threshold of its moment
    asked: float
    times: dict[str, float]


def f1(genuine: Bools, accepted: Bools) -> float:
    return float(2 * np.sum(genuine & accepted) / max(genuine.sum() + accepted.sum(), 1))


def figures(split: ClaimSplit, outcome: Margins) -> dict[str, float]:
    """EER and AUC are means over the enrolled people; the others are of all claims together.

    Best F1 is at the threshold chosen with hindsight, which is fair to a badly calibrated peer.
    So is the FNR at a fixed FPR.
    """
    genuine, accepted = split.genuine, outcome.margins < 0
    theirs = (split.claimed == person for person in split.enrolment)
    curves = [
        trade_off(outcome.scores[own], genuine[own])
        for own in theirs
        if 0 < genuine[own].sum() < own.sum()
    ]
    false_accepts, false_rejects = trade_off(outcome.margins, genuine)
    hits = (1 - false_rejects) * genuine.sum()
    return {
        "F1": f1(genuine, accepted),
        "Best F1": float(
            np.max(2 * hits / (hits + false_accepts * np.sum(~genuine) + genuine.sum()))
        ),
        "EER": float(np.mean([equal_error_rate(*curve) for curve in curves])),
        "AUC": float(np.mean([area_under_curve(*curve) for curve in curves])),
        "Precision": float(np.sum(genuine & accepted) / max(accepted.sum(), 1)),
        "Recall": float(accepted[genuine].mean()),
        "FNR": float(1 - accepted[genuine].mean()),
        "FPR": float(accepted[~genuine].mean()),
        STRICT_FNR: float(false_rejects[false_accepts <= _STRICT_FPR].min()),
        "Asked": outcome.asked,
    }
