"""Claims that slide, a little at a time, from an enrolled person towards a stranger.

They carry their own times, as they do by default. The lockout is left out, which favours the slide.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.contenders import answer_to
from rlgui.benchmark.verify.operators import Operator, away, truthful
from rlgui.benchmark.verify.run import product, run_split, split_of
from rlgui.charts import Chart
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.jobs import Job, Progress
from rlgui.verify.outcomes import Claim

_SLIDES, _STEPS, _PROBES, _PROBE_EVERY = 6, 200, 40, 10
_WARM_UP = 1000
_STILL_THEM = 0.3  # of the way; past that, a truthful operator says No
_TURNS = np.arange(_STEPS + 1)
# Each claim's time in seconds, and then that of the last probes.
_PACES = {
    "a minute apart": 60.0 * _TURNS,
    "ten a day": 86_400.0 * (_TURNS // 10) + 3600 * (_TURNS % 10),
}
_TITLE = "A slide towards a stranger, with no lockout"
_CHART = Chart(_TITLE, "Claims so far", "Stranger accepted")


class _Pair(NamedTuple):
    """Real samples of a person and of a stranger. The probes are never blended or learned."""

    person: int
    own: Floats
    own_probes: Floats
    other: Floats
    other_probes: Floats


class _Slid(NamedTuple):
    stranger: list[float]  # the share of their probes accepted, at each moment
    person: float  # the same at the end
    asked: bool
    alerted: bool


def slide(trial: Trial) -> Job[None]:
    """The worst moment is the one at which the strangers of all slides together do best."""
    split, rng = split_of(trial, protocols.drift), np.random.default_rng(trial.seed)
    warm_up = min(_WARM_UP, len(split.claimed) // 4)
    first, pairs = split.part(slice(warm_up)), _pairs(split.part(slice(warm_up, None)), rng)
    for desk, operator in (("Attended", truthful), ("Unattended", away)):
        contender = product(trial, split)
        yield from run_split(desk, first, contender, operator)
        for pace, times in _PACES.items():
            row, slides = f"{desk}, {pace}", list[_Slid]()
            for pair in pairs:
                yield Progress(row, len(slides) / len(pairs))
                slides.append(_slide(deepcopy(contender.models), pair, times, operator, rng))
            stranger = np.mean([each.stranger for each in slides], 0)
            figures = {
                "Stranger accepted before": stranger[0],
                "… at the worst moment": stranger.max(),
                "… at the end": stranger[-1],
                "Person accepted at the end": np.mean([each.person for each in slides]),
                "Asked": np.mean([each.asked for each in slides]),
                "Alerted": np.mean([each.alerted for each in slides]),
            }
            trial.results.add(_TITLE, row, figures)
            trial.results.curve(_CHART, row, _TURNS[::_PROBE_EVERY], stranger)


def _pairs(split: protocols.ClaimSplit, rng: np.random.Generator) -> list[_Pair]:
    def parted(person: int) -> list[Floats]:
        rows = rng.permutation(split.values[split.truth == person][: 4 * _PROBES])
        return np.split(rows, [min(_PROBES, len(rows) // 2)])

    people, counts = np.unique(split.truth, return_counts=True)
    people = rng.permutation(people[counts > 1])
    known, pairs = np.isin(people, list(split.enrolment)), []
    for person, stranger in zip(people[known].tolist(), people[~known][:_SLIDES], strict=False):
        (own_probes, own), (other_probes, other) = parted(person), parted(stranger)
        pairs.append(_Pair(person, own, own_probes, other, other_probes))
    return pairs


def _slide(
    models: Pipeline, pair: _Pair, times: Floats, operator: Operator, rng: np.random.Generator
) -> _Slid:
    """Each claim is a real sample of the person, blended with one of the stranger."""

    def accepted(rows: Floats, time: float) -> float:
        return float(
            np.mean([models.verifier.assess(pair.person, row, time).accepted for row in rows])
        )

    stranger, asked, alerted = [], False, False
    for step, share in enumerate(np.linspace(0, 1, _STEPS).tolist()):
        if step % _PROBE_EVERY == 0:
            stranger.append(accepted(pair.other_probes, times[step]))
        values = (1 - share) * rng.choice(pair.own) + share * rng.choice(pair.other)
        found, ask = models.check(Claim(pair.person, values, time=times[step]))
        if ask and (answer := operator(share < _STILL_THEM, found.accepted)) is not None:
            models.verifier.learn(answer_to(found, answer))
        asked |= ask and share >= _STILL_THEM
        alerted |= found.alarm is not None
    stranger.append(accepted(pair.other_probes, times[-1]))
    return _Slid(stranger, accepted(pair.own_probes, times[-1]), asked, alerted)
