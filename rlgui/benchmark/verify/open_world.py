"""Samples that make no claim, which neither paper tries."""

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.contenders import answer_to
from rlgui.benchmark.verify.run import product, split_of
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.outcomes import Claim


def identify(trial: Trial) -> Job[None]:
    split = split_of(trial, protocols.unclaimed)
    enrolled = np.isin(split.truth, list(split.enrolment))
    for row, budget in (("10% asked", Settings.budget), ("No answers", 0.0)):
        settings = Settings(budget=budget, seed=trial.seed, identify=True)
        models = product(trial, split, settings).models
        yield from labelled("Enrolling", models.verifier.enrol(split.enrolment))
        named: list[int] = []
        for values, truth in zip(split.values, split.truth.tolist(), strict=True):
            found, asked = models.check(Claim(None, values))
            named.append(found.person if found.accepted else -1)
            if asked:
                right = found.person == truth
                answered = answer_to(found, right)._replace(named=None if right else truth)
                models.verifier.learn(answered)
            yield Progress(row, len(named) / len(enrolled))
        hits = np.equal(named, split.truth)
        wrong = ~hits & (np.array(named) >= 0)
        figures = {
            "Enrolled, named right": hits[enrolled].mean(),
            "Enrolled, given another's name": wrong[enrolled].mean(),
            "Strangers, given another's name": wrong[~enrolled].mean(),
            "Strangers, named right once enrolled": hits[~enrolled].mean(),
        }
        trial.results.add("Who is it?", row, figures)
