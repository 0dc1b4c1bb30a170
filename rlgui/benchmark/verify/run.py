"""Sits an exam, claim by claim, with a simulated operator."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify.contenders import Examinee, Product
from rlgui.benchmark.verify.operators import Operator, truthful
from rlgui.benchmark.verify.protocols import Exam
from rlgui.benchmark.verify.rates import Outcome
from rlgui.benchmark.verify.samples import LEAST_PEOPLE, Samples, read_samples
from rlgui.errors import InputError
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings

BUILD, SCORE, UPDATE = "Build, ms a person", "Score, ms a claim", "Update, ms an answer"


def samples_of(trial: Trial) -> Samples:
    samples = read_samples(trial.data)
    trial.results.simulated = samples.simulated
    if len(chosen := trial.people.among(len(samples.people))) < LEAST_PEOPLE:
        raise InputError(trial.data, f"needs {LEAST_PEOPLE} people in each half")
    return samples.of_people(chosen)


def exam_of(trial: Trial, protocol: Callable[[Samples, np.random.Generator], Exam]) -> Exam:
    return protocol(samples_of(trial), np.random.default_rng(trial.seed)).thinned(trial.claims)


def product(trial: Trial, exam: Exam, settings: Settings | None = None) -> Product:
    return Product(exam.values.shape[1], settings or Settings(seed=trial.seed), trial.device)


def sit(name: str, exam: Exam, examinee: Examinee, operator: Operator = truthful) -> Job[Outcome]:
    began = perf_counter()
    yield from labelled(f"{name}, enrolling", examinee.enrol(exam.enrolment))
    building = 1e3 * (perf_counter() - began) / len(exam.enrolment)
    outcome = yield from go_on(name, exam, examinee, operator)
    return outcome._replace(times={BUILD: building} | outcome.times)


def go_on(name: str, exam: Exam, examinee: Examinee, operator: Operator) -> Job[Outcome]:
    """The claims alone, for an examinee that has everyone enrolled."""
    began, verdicts, updates = perf_counter(), [], []
    for person, values, genuine in zip(
        exam.claimed.tolist(), exam.values, exam.genuine.tolist(), strict=True
    ):
        verdicts.append(verdict := examinee.check(person, values))
        accepted = verdict.margin < 0
        if verdict.asked and (answer := operator(genuine, accepted)) is not None:
            start = perf_counter()
            examinee.learn(person, values, answer, accepted)
            updates.append(perf_counter() - start)
        if len(verdicts) % 100 == 0:
            yield Progress(name, len(verdicts) / len(exam.claimed))
    times = {
        SCORE: 1e3 * (perf_counter() - began - sum(updates)) / len(verdicts),
        UPDATE: 1e3 * sum(updates) / len(updates) if updates else np.nan,
    }
    scores, margins, asked = np.transpose(verdicts)
    return Outcome(scores, margins, float(asked.mean()), times)
