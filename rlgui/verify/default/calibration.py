"""Tries the default profile's model on samples and people that it never saw."""

from dataclasses import replace

import numpy as np

from rlgui.arrays import Floats
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.cohort import FULL_COHORT, Cohort, tree_outputs
from rlgui.verify.memory import SampleKind

_TRIAL_PEOPLE = 8
_TRIAL_TREES = 15
_TRIAL_SAMPLES = 30
_GENERATED_OFFSET = 1.2
# Generated impostors lie nearer than real ones. In log odds, this makes up for it.
_GENERATED_LENIENCE = 0.5
_IMPOSTOR_SPREADS = 2.2
_PROBE_PEOPLE, _PROBE_SAMPLES, _PROBE_TREES = 4, 4, 10


def calibrate(people: list[Floats], settings: Settings, rng: np.random.Generator) -> float:
    """Try a small model on samples and people that it never saw, and part the two."""
    width = people[0].shape[1]
    order = [people[index] for index in rng.permutation(len(people))]
    strangers = order[: len(order) // 4] if len(order) > FULL_COHORT else []
    known = dict(enumerate(order[len(strangers) :]))
    earlier = {person: samples[: len(samples) * 3 // 4] for person, samples in known.items()}
    trial = Cohort(width, replace(settings, trees=_TRIAL_TREES), rng)
    trial.fit_space(list(earlier.values()))
    trial.remember(earlier)

    genuine: list[float] = []
    impostor: list[float] = []
    for person in list(known)[:_TRIAL_PEOPLE]:
        trial.plant(person)
        later = trial.space.project(known[person][len(earlier[person]) :][:_TRIAL_SAMPLES])
        if strangers:
            false = trial.space.project(rng.choice(np.concatenate(strangers), _TRIAL_SAMPLES))
        else:
            offsets = rng.normal(0, _GENERATED_OFFSET, (_TRIAL_SAMPLES, width))
            false = (rng.choice(later, _TRIAL_SAMPLES) + offsets).astype(np.float32)
        forest = trial.forests[person]
        for points, scores in ((later, genuine), (false, impostor)):
            outputs = tree_outputs(forest, forest.leaves(points)).mean(1)
            for point, output in zip(points, outputs, strict=True):
                scores.append(trial.compare(person, point, float(output)).log_odds)

    # As many spreads from the one mean as from the other; steadier than counting a few errors.
    genuine_spread, impostor_spread = np.std(genuine) + 0.5, np.std(impostor) + 0.5
    between = np.mean(genuine) * impostor_spread + np.mean(impostor) * genuine_spread
    # People drift after enrolment and impostors do not, so a wide gap goes to the genuine side.
    lenient = np.mean(impostor) - _IMPOSTOR_SPREADS * np.std(impostor)
    cut = float(max(between / (genuine_spread + impostor_spread), lenient))
    return cut if strangers else cut + _GENERATED_LENIENCE


def stranger_scores(cohort: Cohort, rng: np.random.Generator) -> tuple[int, list[float]]:
    """A few people's samples as claims to be another, by trees and neighbours that lack them."""
    memory = cohort.memory
    count = min(_PROBE_PEOPLE, len(memory.people) // 4)
    claimed, *others = rng.choice(memory.people, count + 1, replace=False).tolist()
    forest, scores = cohort.grow(claimed, _PROBE_TREES, without=others), []
    for other in others:
        own = memory.shelf(memory.points, other, SampleKind.GENUINE)
        points = rng.choice(own, _PROBE_SAMPLES)
        outputs = tree_outputs(forest, forest.leaves(points)).mean(1).clip(1e-6, 1 - 1e-6)
        for point, output in zip(points, outputs.tolist(), strict=True):
            scores.append(cohort.compare(claimed, point, output, without=other).log_odds)
    return claimed, scores
