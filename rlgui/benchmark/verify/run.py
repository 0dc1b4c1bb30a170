"""Sits an exam, claim by claim, with a simulated operator."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify.contenders import Contender, Product
from rlgui.benchmark.verify.operators import Operator, truthful
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.rates import Margins
from rlgui.benchmark.verify.samples import LEAST_PEOPLE, Samples, read_samples
from rlgui.errors import InputError
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings

BUILD, SCORE, UPDATE = "Build, ms a person", "Score, ms a claim", "Update, ms an answer"


def samples_of(trial: Trial, folders: tuple[str, ...] = ()) -> Samples:
    samples = read_samples(trial.data, folders)
    trial.results.simulated = samples.simulated
    if len(chosen := trial.people.among(len(samples.people))) < LEAST_PEOPLE:
        raise InputError(trial.data, f"needs {LEAST_PEOPLE} people in each half")
    return samples.of_people(chosen)


def split_of(
    trial: Trial, protocol: Callable[[Samples, np.random.Generator], ClaimSplit]
) -> ClaimSplit:
    return protocol(samples_of(trial), np.random.default_rng(trial.seed)).thinned(trial.claims)


def product(trial: Trial, split: ClaimSplit, settings: Settings | None = None) -> Product:
    return Product(split.values.shape[1], settings or Settings(seed=trial.seed), trial.device)


def run_split(
    name: str, split: ClaimSplit, contender: Contender, operator: Operator = truthful
) -> Job[Margins]:
    began = perf_counter()
    yield from labelled(f"{name}, enrolling", contender.enrol(split.enrolment))
    building = 1e3 * (perf_counter() - began) / len(split.enrolment)
    outcome = yield from go_on(name, split, contender, operator)
    return outcome._replace(times={BUILD: building} | outcome.times)


def go_on(name: str, split: ClaimSplit, contender: Contender, operator: Operator) -> Job[Margins]:
    """Returns the claims alone, for an examinee that has everyone enrolled."""
    began, verdicts, updates = perf_counter(), [], []
    for person, values, genuine in zip(
        split.claimed.tolist(), split.values, split.genuine.tolist(), strict=True
    ):
        verdicts.append(verdict := contender.check(person, values))
        accepted = verdict.margin < 0
        if verdict.asked and (answer := operator(genuine, accepted)) is not None:
            start = perf_counter()
            contender.answer(answer)
            updates.append(perf_counter() - start)
        if len(verdicts) % 100 == 0:
            yield Progress(name, len(verdicts) / len(split.claimed))
    times = {
        SCORE: 1e3 * (perf_counter() - began - sum(updates)) / len(verdicts),
        UPDATE: 1e3 * sum(updates) / len(updates) if updates else np.nan,
    }
    scores, margins, asked = np.transpose(verdicts)
    return Margins(scores, margins, float(asked.mean()), times)
