"""What neither paper tries: no claims, and an impostor who persists."""

import numpy as np

from rlgui.arrays import Ints
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.run import split_of
from rlgui.benchmark.verify.samples import Samples
from rlgui.charts import Chart
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.outcomes import Answered

_VICTIMS = 8
_ACCEPTED = Chart("A persistent impostor", "Fifth of the attack", "Share accepted")


def identify(trial: Trial) -> Job[None]:
    split = split_of(trial, protocols.unclaimed)
    enrolled = np.isin(split.truth, list(split.enrolment))
    for row, budget in (("10% asked", Settings.budget), ("No answers", 0.0)):
        models = yield from _enrolled(trial, split, budget)
        named: list[int] = []
        for values, truth in zip(split.values, split.truth.tolist(), strict=True):
            found, asked = models.check(None, values)
            named.append(found.person if found.accepted else -1)
            if asked:
                right = found.person == truth
                told = right, True, SIMULATED_OPERATOR, None if right else truth
                models.learn(Answered(found.person, values, *told))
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


def persistent_impostor(trial: Trial) -> Job[None]:
    """A few strangers each make all their claims on the enrolled person whom they most resemble.

    As a control, the same claims are scored by a model that never takes them in.
    """
    split = split_of(trial, _attack)
    attacking = ~split.genuine
    for row, budget, learns in (
        ("10% asked", Settings.budget, True),
        ("No answers", 0.0, True),
        ("Control, no answers", 0.0, False),
    ):
        models = yield from _enrolled(trial, split, budget)
        accepted, alarmed = [], set[int]()
        for person, values, false in zip(
            split.claimed.tolist(), split.values, attacking, strict=True
        ):
            if false and not learns:
                accepted.append(models.verifier.assess(person, values).accepted)
                continue
            found, asked = models.check(person, values)
            accepted.append(found.accepted)
            alarms = models.verifier.alarms().items()
            alarmed.update(who for who, alarm in alarms if alarm == Alarm.ONE_SOURCE)
            if asked:
                models.learn(Answered(person, values, not false, True, SIMULATED_OPERATOR))
            yield Progress(row, len(accepted) / len(attacking))
        fifths = [part.mean() for part in np.array_split(np.array(accepted)[attacking], 5)]
        victims = set(split.claimed[attacking].tolist())
        figures = {
            "Accepted, first fifth": fifths[0],
            "Accepted, last fifth": fifths[-1],
            "Victims alerted": len(alarmed & victims) / len(victims),
            "Others alerted": len(alarmed - victims) / max(len(split.enrolment) - len(victims), 1),
            "Claims by each": attacking.sum() / len(victims),
        }
        trial.results.add("A persistent impostor", row, figures)
        trial.results.curve(_ACCEPTED, row, range(1, 6), fifths)


def _attack(samples: Samples, rng: np.random.Generator) -> ClaimSplit:
    split = protocols.unclaimed(samples, rng)
    spread = samples.values.std(0).clip(1e-12)
    free = {person: own.mean(0) / spread for person, own in split.enrolment.items()}
    claimed: Ints = np.where(np.isin(split.truth, list(free)), split.truth, -1)
    for stranger in np.unique(split.truth[claimed < 0])[: min(_VICTIMS, len(free) // 2)]:
        centre = split.values[split.truth == stranger].mean(0) / spread
        victim = min(free, key=lambda person: float(np.abs(free[person] - centre).sum()))
        claimed[split.truth == stranger] = victim
        del free[victim]
    return split._replace(claimed=claimed).part(claimed >= 0)


def _enrolled(trial: Trial, split: ClaimSplit, budget: float) -> Job[Pipeline]:
    settings = Settings(budget=budget, seed=trial.seed, identify=bool(split.claimed.max() < 0))
    models = Pipeline.new(split.values.shape[1], settings, trial.device)
    yield from labelled("Enrolling", models.verifier.enrol(split.enrolment))
    return models
