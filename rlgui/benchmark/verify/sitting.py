"""Sits an exam with a session's own models and gate, and a simulated operator."""

from collections.abc import Callable
from time import perf_counter

import numpy as np
import torch

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify.protocols import Exam
from rlgui.benchmark.verify.rates import Outcome
from rlgui.benchmark.verify.samples import Samples, read_samples
from rlgui.jobs import Job, Progress, labelled
from rlgui.session.models import Models
from rlgui.session.simulated_operator import SimulatedOperator
from rlgui.store.history import Answered
from rlgui.verify.gate import Gate
from rlgui.verify.settings import Settings

BUILD, SCORE, UPDATE = "Build, ms a person", "Score, ms a claim", "Update, ms an answer"


def exam_of(trial: Trial, protocol: Callable[[Samples, np.random.Generator], Exam]) -> Exam:
    samples = read_samples(trial.data)
    trial.results.simulated = samples.simulated
    return protocol(samples, np.random.default_rng(trial.seed)).thinned(trial.claims)


def sit(
    name: str,
    exam: Exam,
    settings: Settings,
    device: torch.device,
    gate: Gate | None = None,
    error_rate: float = 0.0,
) -> Job[Outcome]:
    models = Models.new(exam.values.shape[1], settings, device)
    models.gate, began = gate or models.gate, perf_counter()
    operator = SimulatedOperator[int](error_rate, settings.seed)
    yield from labelled(f"{name}, enrolling", models.verifier.enrol(exam.enrolment))
    built, scored, updates = perf_counter(), [], []
    for person, values, truth in zip(
        exam.claimed.tolist(), exam.values, exam.truth.tolist(), strict=True
    ):
        assessment, asked = models.check(person, values)
        scored.append((assessment.score, assessment.score - assessment.threshold))
        if asked:
            start = perf_counter()
            models.learn(Answered(person, values, operator.confirms(person, truth), True, name))
            updates.append(perf_counter() - start)
        if len(scored) % 100 == 0:
            yield Progress(name, len(scored) / len(exam.claimed))
    times = {
        BUILD: 1e3 * (built - began) / len(exam.enrolment),
        SCORE: 1e3 * (perf_counter() - built - sum(updates)) / len(scored),
        UPDATE: 1e3 * sum(updates) / len(updates) if updates else np.nan,
    }
    scores, margins = np.transpose(scored)
    return Outcome(
        scores,
        margins,
        len(updates) / len(scored),
        times,
        models.verifier.reliability.error_rate(name),
    )
