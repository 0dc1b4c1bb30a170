"""The default profile's threshold: calibrated on the enrolment, then moved by answers."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from rlgui.arrays import Floats
from rlgui.verify.cohort import FULL_COHORT, Cohort, tree_outputs
from rlgui.verify.settings import Settings

_TRIAL_PEOPLE = 8
_TRIAL_TREES = 15
_TRIAL_SAMPLES = 30
_GENERATED_OFFSET = 1.2
# Generated impostors lie nearer than real ones. In log odds, this makes up for it.
_GENERATED_LENIENCE = 0.5
_IMPOSTOR_SPREADS = 2.2
_MAX_MOVE = 0.4
_SLOPE = 2.0  # of the true log odds against the model's


@dataclass
class Threshold:
    """Seeks the log odds at which genuine and impostor samples are equally dense.

    That point keeps both error rates low however rare impostors are, so each answer is weighed
    against its class's share of the stream.
    """

    log_odds: float = 0.0
    impostor_share: float = 0.5
    samples: int = 0
    answers: int = 0

    def observe(self, rejected: bool) -> None:
        self.samples += 1
        self.impostor_share += (rejected - self.impostor_share) / min(self.samples + 10, 500)

    def follow(self, log_odds: float, genuine: bool, trust: float = 1.0) -> None:
        """One step of class-balanced logistic regression on the offset."""
        self.answers += 1
        share = min(max(self.impostor_share, 0.03), 0.97)
        error = float(expit(_SLOPE * (log_odds - self.log_odds))) - (not genuine)
        rate = 0.04 * max(1.0, 4 / math.sqrt(1 + self.answers / 10))
        move = rate * error / (1 - share if genuine else share)
        self.log_odds += trust * min(max(move, -_MAX_MOVE), _MAX_MOVE)

    def expected_errors(self, log_odds: Floats, strictnesses: Floats) -> Floats:
        """A row of false-accept and one of false-reject rates, by the model that `follow` fits."""
        margins, share = log_odds - self.log_odds, min(max(self.impostor_share, 0.03), 0.97)
        false = expit(_SLOPE * margins + math.log(share / (1 - share)))
        accepted = margins < -strictnesses[:, None]
        return np.array(
            [accepted @ false / false.sum(), ~accepted @ (1 - false) / (1 - false).sum()]
        )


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
                scores.append(trial.fused_log_odds(person, point, float(output))[0])

    # As many spreads from the one mean as from the other; steadier than counting a few errors.
    genuine_spread, impostor_spread = np.std(genuine) + 0.5, np.std(impostor) + 0.5
    between = np.mean(genuine) * impostor_spread + np.mean(impostor) * genuine_spread
    # People drift after enrolment and impostors do not, so a wide gap goes to the genuine side.
    lenient = np.mean(impostor) - _IMPOSTOR_SPREADS * np.std(impostor)
    cut = float(max(between / (genuine_spread + impostor_spread), lenient))
    return cut if strangers else cut + _GENERATED_LENIENCE
