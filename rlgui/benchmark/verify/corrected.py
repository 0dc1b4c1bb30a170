"""Everyone changes at once, impostors too, and each owner who is refused gets a Yes.

People enrol on one visit, are changed in the next, and are as they were in a third. Prompts get
the truth. Claims have no times, so nothing rests on a name's earlier failures.
"""

import re
from pathlib import Path

import numpy as np

from rlgui.arrays import Bools
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.contenders import Contender
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.run import product, samples_of
from rlgui.benchmark.verify.samples import visit_folders
from rlgui.benchmark.verify.self_training import SelfTrainingNeighbours
from rlgui.errors import InputError
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings

_IMPOSTORS = 0.3


def corrected(trial: Trial) -> Job[None]:
    samples = samples_of(trial, _usual_changed_usual(trial.data))
    if samples.visit.max() < 2:
        raise InputError(trial.data, "needs three visits: before a change, during it and after")
    # One seed for both, so that the same people are enrolled.
    changed, back = (
        protocols.drift(
            samples.of_visits(0, visit), np.random.default_rng(trial.seed), _IMPOSTORS
        ).thinned(trial.claims)
        for visit in (1, 2)
    )
    genuine, late = changed.genuine, np.arange(len(changed.claimed)) >= len(changed.claimed) / 2
    contenders: dict[str, Contender] = {
        "rlgui": product(trial, changed),
        "Self-training neighbours": SelfTrainingNeighbours(Settings.budget),
    }
    for name, contender in contenders.items():
        yield from labelled(f"{name}, enrolling", contender.enrol(changed.enrolment))
        during = yield from _accepted(name, changed, contender)
        after = yield from _accepted(name, back, contender)
        figures = {
            "Refusals a person": np.sum(genuine & ~during) / len(changed.enrolment),
            "FNR, second half": 1 - during[late & genuine].mean(),
            "FPR, second half": during[late & ~genuine].mean(),
            "Errors once back": np.mean(after != back.genuine),
        }
        trial.results.add("Everyone changes", name, figures)


def _usual_changed_usual(data: Path) -> tuple[str, ...]:
    """The change is the folder whose name differs by more than a number. A table has no folders."""
    if not (folders := visit_folders(data)):
        return ()
    kinds = [re.sub(r"\d", "", name) for name in folders]
    usual = [name for name, kind in zip(folders, kinds, strict=True) if kinds.count(kind) > 1]
    if not usual or len(odd := set(folders) - set(usual)) != 1:
        cause = "needs two visits of one kind and one of another, such as wlk_7, wlk_8 and jog_9"
        raise InputError(data, cause)
    return usual[0], odd.pop(), usual[1]


def _accepted(name: str, split: ClaimSplit, contender: Contender) -> Job[Bools]:
    """Returns each claim as it was decided, before any answer to it."""
    accepted: list[bool] = []
    for person, values, genuine in zip(
        split.claimed.tolist(), split.values, split.genuine.tolist(), strict=True
    ):
        verdict = contender.check(person, values)
        accepted.append(verdict.margin < 0)
        if verdict.asked or (genuine and not accepted[-1]):
            contender.answer(genuine, prompted=verdict.asked)
        yield Progress(name, len(accepted) / len(split.claimed))
    return np.array(accepted)
