"""Each mechanism of the default verifier is left out in turn, on the drift protocol.

Claims have no times there, so the defences that rest on times play no part: see `logins`.
"""

import math
from copy import deepcopy
from dataclasses import replace
from typing import Any

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import operators, protocols, rates
from rlgui.benchmark.verify.run import go_on, product, split_of
from rlgui.jobs import Job, labelled
from rlgui.protocol.verify.constants import Constants
from rlgui.protocol.verify.settings import EditPolicy, Settings
from rlgui.verify.gate import Gate

# The constants that switch each mechanism off.
_WITHOUT: dict[str, dict[str, Any]] = {
    "The trees' vote": {"tree_weight": 0.0},
    "The comparison with rivals": {"rival_weight": 0.0},
    "The plain distance": {"own_weight": 0.0},
    "Local centres": {"neighbours": 1},
    "Whitening": {"shrinkage": 1.0},
    "Remembered strangers": {"strangers": 0},
    "Pooled deviations": {"pooled_samples": 1},
    "Regrowing trees": {"regrow_trees": 0},
    "Unconfirmed learning": {"sure_margin": math.inf},
    "The leash": {"leash": math.inf},
    "Suspicion": {"suspicion_weight": 0.0},
    "Reversing nearby samples": {"undone": 0},
    "The retreat after a No": {"retreat": math.inf},
    "Ignoring doubtful answers": {"trusted_weight": 0.0},
}
_NOTHING, _EDITS, _SPOT_CHECKS = "Nothing", "The trees' edits", "Spot checks"


def ablation(trial: Trial) -> Job[None]:
    split, usual = split_of(trial, protocols.drift), Settings(seed=trial.seed)
    variants = {
        _NOTHING: usual,
        **{name: replace(usual, constants=Constants(**off)) for name, off in _WITHOUT.items()},
        _EDITS: replace(usual, policy=EditPolicy.NONE),
        _SPOT_CHECKS: usual,
    }
    whole: dict[str, dict[str, float]] = {}
    for name, settings in variants.items():
        enrolled = product(trial, split, settings)
        yield from labelled(f"{name}, enrolling", enrolled.enrol(split.enrolment))
        if name == _SPOT_CHECKS:
            enrolled.models.gate = Gate(settings.budget, spot_checks=False)
        for desk, operator in (
            ("attended", operators.truthful),
            ("unattended", operators.away),
            ("30% of answers wrong", operators.erring(0.3, trial.seed)),
        ):
            outcome = yield from go_on(f"{name}, {desk}", split, deepcopy(enrolled), operator)
            found = rates.figures(split, outcome)
            figures = {each: found[each] for each in ("F1", "EER", "FNR", "FPR")}
            if name == _NOTHING:
                whole[desk] = found
            else:  # Paired within a repeat, these vary far less than the figures do.
                figures["Fall in F1"] = whole[desk]["F1"] - found["F1"]
                figures["Rise in EER"] = found["EER"] - whole[desk]["EER"]
            trial.results.add(f"Left out, {desk}", name, figures)
