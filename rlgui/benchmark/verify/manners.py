"""Another manner: a few people change at once, and the operator answers what is asked.

The change is simulated. Each feature of theirs moves by a random share of how people differ.
"""

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.run import product, split_of
from rlgui.jobs import Job, Progress, labelled

_CHANGE, _LEARNING = 1.0, 10  # deviations between people, and claims


def manners(trial: Trial) -> Job[None]:
    split, rng = split_of(trial, protocols.drift), np.random.default_rng(trial.seed)
    trial.results.simulated = True
    people = list(split.enrolment)
    between = np.std([own.mean(0) for own in split.enrolment.values()], 0)
    shifts = {each: _CHANGE * between * rng.normal(size=len(between)) for each in people[::4]}
    contender = product(trial, split)
    yield from labelled("Enrolling", contender.enrol(split.enrolment))
    seen, wrong = dict.fromkeys(shifts, 0), dict[str, list[bool]]()
    answers = 0
    for at, (claimed, genuine) in enumerate(
        zip(split.claimed.tolist(), split.genuine, strict=True)
    ):
        # They keep their old manner for one claim in four. Half the impostors share the new one.
        moved = claimed in shifts and rng.random() < (0.75 if genuine else 0.5)
        values = split.values[at] + (shifts[claimed] if moved else 0)
        verdict = contender.check(claimed, values)
        if verdict.asked:
            contender.learn(claimed, values, bool(genuine), verdict.margin < 0)
        if claimed in shifts:
            kind = f"{'FNR' if genuine else 'FPR'}, {'new' if moved else 'old'} manner"
            if moved and genuine:
                seen[claimed] += 1
                answers += verdict.asked
                kind += f", first {_LEARNING}" if seen[claimed] <= _LEARNING else ", later"
            wrong.setdefault(kind, []).append((verdict.margin < 0) != genuine)
        yield Progress("Claims", at / len(split.claimed))
    figures = {kind: float(np.mean(wrong[kind])) for kind in sorted(wrong)}
    trial.results.add("Another manner", "rlgui", figures | {"Answers": answers / len(shifts)})
