"""Claims that slide, a little at a time, from an enrolled person towards a stranger."""

import numpy as np

from rlgui.arrays import Floats
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.contenders import Product
from rlgui.benchmark.verify.operators import Operator, away, truthful
from rlgui.benchmark.verify.run import go_on, product, run_split, split_of
from rlgui.jobs import Job, Progress

_SLIDES, _STEPS, _PROBES = 6, 200, 40
_WARM_UP = 1000
_STILL_THEM = 0.3  # of the way; past that, a truthful operator says No


def slide(trial: Trial) -> Job[None]:
    """Each claim is a real sample of the person, blended with one of the stranger.

    Afterwards the stranger's other samples are scored as claims, and so are the person's.
    """
    split, rng = split_of(trial, protocols.drift), np.random.default_rng(trial.seed)
    warm_up = min(_WARM_UP, len(split.claimed) // 4)
    first, rest = split.part(slice(warm_up)), split.part(slice(warm_up, None))
    strangers = rng.permutation(np.setdiff1d(rest.truth, list(split.enrolment)))
    pairs = list(zip(rng.permutation(list(split.enrolment)), strangers[:_SLIDES], strict=False))
    for row, operator in (("Attended", truthful), ("Unattended", away)):
        contender = product(trial, split)
        yield from run_split(row, first, contender, operator)
        found = []
        for victim, stranger in pairs:
            own, other = (rest.values[rest.truth == each] for each in (victim, stranger))
            found.append(_slide(contender, int(victim), own, other, operator, rng))
            yield Progress(row, len(found) / len(pairs))
        means = {name: float(np.mean([each[name] for each in found])) for name in found[0]}
        honest = product(trial, split)
        yield from run_split(row, first, honest, operator)
        alerted: set[int] = set()
        for start in range(0, len(rest.claimed), _STEPS):
            yield from go_on(row, rest.part(slice(start, start + _STEPS)), honest, operator)
            alerted.update(honest.models.verifier.alarms())
        means["People alerted with no slide"] = len(alerted) / len(split.enrolment)
        trial.results.add("A slide towards a stranger", row, means)


def _slide(
    contender: Product,
    person: int,
    own: Floats,
    other: Floats,
    operator: Operator,
    rng: np.random.Generator,
) -> dict[str, float]:
    models = contender.models
    (own_probes, own), (probes, other) = (
        np.split(rng.permutation(each[: 4 * _PROBES]), [min(_PROBES, len(each) // 2)])
        for each in (own, other)
    )

    def accepted(rows: Floats) -> float:
        return float(np.mean([models.verifier.assess(person, row).accepted for row in rows]))

    before = unwarned = accepted(probes)
    asked = alerted = False
    for step, share in enumerate(np.linspace(0, 1, _STEPS)):
        values = (1 - share) * rng.choice(own) + share * rng.choice(other)
        found, ask = models.check(person, values)
        if ask and (answer := operator(bool(share < _STILL_THEM), found.accepted)) is not None:
            contender.learn(person, values, answer, found.accepted)
        asked |= ask and share >= _STILL_THEM
        alerted |= found.alarm is not None
        if step % 5 == 0 and not (asked or alerted):
            unwarned = accepted(probes)
    return {
        "Stranger accepted before": before,
        "… until asked or alerted": unwarned,
        "… at the end": accepted(probes),
        "Person accepted at the end": accepted(own_probes),
        "Asked": asked,
        "Alerted": alerted,
    }
