"""Both profiles, with and without answers, beside the peers."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from rlgui.arrays import Ints
from rlgui.benchmark.results import Results
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols, rates
from rlgui.benchmark.verify.contenders import Contender
from rlgui.benchmark.verify.peers import PEERS, Lessons
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.rates import Margins
from rlgui.benchmark.verify.run import BUILD, SCORE, product, run_split, split_of
from rlgui.benchmark.verify.self_training import SelfTrainingNeighbours
from rlgui.charts import Chart
from rlgui.jobs import Job, Progress
from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.settings import Copies, EditPolicy, Settings
from rlgui.verify.curves import trade_off

_OVER_TIME = Chart("F1 over time", "Tenth of the stream", "F1")
_ROC = Chart("ROC", "False accepts", "True accepts")
_DET = Chart("DET", "False accepts", "False rejects", "probit", "probit")
_FALSE_ACCEPTS = np.geomspace(5e-4, 1, 60)
_OTHERS_PER_SAMPLE = 8


def paper(trial: Trial) -> Job[None]:
    return _compare(trial, split_of(trial, protocols.paper))


def drift(trial: Trial) -> Job[None]:
    return _compare(trial, split_of(trial, protocols.drift))


def cmu(trial: Trial) -> Job[None]:
    return _compare(trial, split_of(trial, protocols.cmu))


def _compare(trial: Trial, split: ClaimSplit) -> Job[None]:
    # These protocols use a sample more than once, which at a desk would be flagged as a replay.
    usual = Settings(seed=trial.seed, copies=Copies.ALLOW)
    learners = adaptive(trial, split, usual) | {
        "paper": product(trial, split, replace(usual, profile=Profile.PAPER)),
    }
    for profile in Profile:
        unasked = replace(usual, profile=profile, budget=0.0)
        learners[f"{profile}, no answers"] = product(trial, split, unasked)
    for name, contender in learners.items():
        _report(trial.results, name, split, (yield from run_split(name, split, contender)))
    for name in PEERS:
        _report(trial.results, name, split, (yield from run_peer(name, split, trial.seed)))


def adaptive(trial: Trial, split: ClaimSplit, settings: Settings) -> dict[str, Contender]:
    """The default profile and its two strongest rivals, which get the same gate and answers."""
    constants = replace(settings.constants, tree_weight=0.0)
    treeless = replace(settings, policy=EditPolicy.NONE, constants=constants)
    return {
        "default": product(trial, split, settings),
        "default, no trees": product(trial, split, treeless),
        "Self-training neighbours": SelfTrainingNeighbours(settings.budget),
    }


def run_peer(name: str, split: ClaimSplit, seed: int) -> Job[Margins]:
    rng, margins = np.random.default_rng(seed), np.zeros(len(split.claimed))
    everyone = np.concatenate(list(split.enrolment.values()))
    mean, deviation = everyone.mean(0), everyone.std(0).clip(1e-12)
    enrolment = {person: (rows - mean) / deviation for person, rows in split.enrolment.items()}
    asked: list[int] = []
    building, scoring, genuine = 0.0, 0.0, split.genuine

    def operator(claims: Ints) -> Callable[[int], bool]:
        def is_genuine(at: int) -> bool:
            asked.append(claims[at])
            return bool(genuine[claims[at]])

        return is_genuine

    for done, (person, own) in enumerate(enrolment.items()):
        yield Progress(name, done / len(enrolment))
        others = np.concatenate([rows for other, rows in enrolment.items() if other != person])
        others = rng.permutation(others)[: _OTHERS_PER_SAMPLE * len(own)]
        claims, began = np.flatnonzero(split.claimed == person), perf_counter()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            score, built = PEERS[name](Lessons(own, others, seed)), perf_counter()
            if len(claims):
                margins[claims] = score((split.values[claims] - mean) / deviation, operator(claims))
        building, scoring = building + built - began, scoring + perf_counter() - built
    times = {BUILD: 1e3 * building / len(enrolment), SCORE: 1e3 * scoring / len(margins)}
    return Margins(margins, margins, len(asked) / len(margins), times)


def _report(results: Results, name: str, split: ClaimSplit, outcome: Margins) -> None:
    results.add("Accuracy", name, rates.figures(split, outcome))
    results.add("Time (peers score in batches)", name, outcome.times)
    tenths = zip(
        *(np.array_split(each, 10) for each in (split.genuine, outcome.margins < 0)), strict=True
    )
    results.curve(_OVER_TIME, name, range(1, 11), [rates.f1(*tenth) for tenth in tenths])
    false_rejects = np.interp(_FALSE_ACCEPTS, *trade_off(outcome.margins, split.genuine))
    results.curve(_ROC, name, _FALSE_ACCEPTS, 1 - false_rejects)
    results.curve(_DET, name, _FALSE_ACCEPTS, false_rejects)
