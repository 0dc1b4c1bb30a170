"""Another manner: a few people change at once, and each has their first three rejects corrected.

The change is simulated. Their samples move by the difference between two other people.
"""

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.run import product, split_of
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.verify.outcomes import Answered

_CORRECTED = 3


def manners(trial: Trial) -> Job[None]:
    split, rng = split_of(trial, protocols.drift), np.random.default_rng(trial.seed)
    trial.results.simulated = True
    people = list(split.enrolment)
    means = np.array([own.mean(0) for own in split.enrolment.values()])
    shifts = {each: np.subtract(*rng.choice(means, 2, replace=False)) for each in people[::4]}
    contender = product(trial, split)
    yield from labelled("Enrolling", contender.enrol(split.enrolment))
    corrected, wrong = dict.fromkeys(shifts, 0), dict[str, list[bool]]()
    answers = 0
    for at, (claimed, genuine) in enumerate(
        zip(split.claimed.tolist(), split.genuine, strict=True)
    ):
        # They keep their old manner for one claim in four. Half the impostors share the new one.
        moved = claimed in shifts and rng.random() < (0.75 if genuine else 0.5)
        values = split.values[at] + (shifts[claimed] if moved else 0)
        verdict = contender.check(claimed, values)
        accepted, begun = verdict.margin < 0, corrected.get(claimed, 0) >= _CORRECTED
        complains = bool(moved and genuine and not accepted and not begun)
        if verdict.asked or complains:
            told = claimed, values, bool(genuine), verdict.asked, SIMULATED_OPERATOR, None, accepted
            contender.models.learn(Answered(*told))
        if claimed in shifts:
            kind = f"{'FNR' if genuine else 'FPR'}, {'new' if moved else 'old'} manner"
            if moved and genuine:
                corrected[claimed] += complains
                answers += verdict.asked or complains
                kind += ", after" if begun else ", before"
            wrong.setdefault(kind, []).append(accepted != genuine)
        yield Progress("Claims", at / len(split.claimed))
    figures = {kind: float(np.mean(wrong[kind])) for kind in sorted(wrong)}
    trial.results.add("Another manner", "rlgui", figures | {"Answers": answers / len(shifts)})
