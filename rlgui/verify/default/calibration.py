"""Finds the score that parts owners from strangers, without any answers."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr

from rlgui.arrays import Bools, Floats, Ints
from rlgui.protocol.verify.constants import Constants
from rlgui.verify.records import Record, Role

STAND_INS, _CLAIMS = 512, 1000  # the latest scores that are kept of each
# What is assumed before any claim counts for this many of them.
_ASSUMED_CLAIMS, _ASSUMED_SHARE = 30, 0.1
_ROUNDS = 6
_GAPS = np.linspace(6, 0, 241)  # the cuts that are tried, in the stand-ins' deviations below them
# Smaller rates lie where the two kinds of claim overlap, and were often out by a factor of two.
_LEAST_FALSE_ACCEPTS, _LEAST_FALSE_REJECTS = 0.15, 0.05
_LEAST_CLAIMS, _LEAST_OF_A_KIND, _LEAST_PEOPLE = 1000, 100, 8


class _Normal(NamedTuple):
    mean: float
    deviation: float

    def below(self, cuts: Floats) -> Floats:
        return np.asarray(ndtr((cuts - self.mean) / self.deviation))

    def log_density(self, scores: Floats) -> Floats:
        return np.square((scores - self.mean) / self.deviation) / -2 - math.log(self.deviation)

    def given(self, scores: Floats, weights: Floats) -> "_Normal":
        """Fitted to weighted scores, with this one counting as some more."""
        total = weights.sum() + _ASSUMED_CLAIMS
        mean = (weights @ scores + _ASSUMED_CLAIMS * self.mean) / total
        squares = weights @ (scores - mean) ** 2 + _ASSUMED_CLAIMS * self.deviation**2
        return _Normal(float(mean), math.sqrt(squares / total))


@dataclass
class Calibration:
    """Strangers' scores come from stand-ins. The latest claims are a mix of owners and impostors.

    Neither a careless operator nor a quiet spell can loosen the cut past a share of the stand-ins.
    """

    cut: float = 0.0
    impostor_share: float = _ASSUMED_SHARE  # by the model alone, so that operators can be judged
    stand_ins: Floats = field(default_factory=lambda: np.zeros(0))
    held_out: Floats = field(default_factory=lambda: np.zeros(0))  # owners' own references
    claims: Floats = field(default_factory=lambda: np.zeros(0))
    samples: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # those claims' ids
    confirmed: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # the ids with a Yes
    seen: int = 0

    def add_trial(self, stand_ins: list[float], held_out: list[float]) -> None:
        self.stand_ins = np.append(self.stand_ins, stand_ins)[-STAND_INS:]
        self.held_out = np.append(self.held_out, held_out)[-STAND_INS // 4 :]

    def add_claim(self, score: float, sample: int) -> None:
        self.samples = np.append(self.samples[1 - _CLAIMS :], sample)
        self.claims = np.append(self.claims[1 - _CLAIMS :], score)
        self.seen += 1

    def note_answers(self, record: Record) -> None:
        """A confirmed claim was an owner's, however much it looked like an impostor's."""
        confirmed = set(self.confirmed.tolist()).difference(record.samples.tolist())
        confirmed.update(record.samples[record.roles == Role.CONFIRMED.value].tolist())
        self.confirmed = np.array(sorted(confirmed.intersection(self.samples.tolist())), np.int64)

    def impostor_chances(self, constants: Constants) -> Floats:
        """Returns the chance for each of the latest claims."""
        return self._mixture(constants)[2]

    def update(self, constants: Constants) -> None:
        """Balance the two error rates, unless that would let in too many strangers."""
        strangers = self._strangers()
        owners, impostors, false = self._mixture(constants)
        share = self._share(false)
        cuts = strangers.mean - _GAPS * strangers.deviation
        new_strangers = strangers.below(cuts)
        # Impostors who come again are recognised, and so lie farther off than new strangers.
        accepts = share * impostors.below(cuts) + (1 - share) * new_strangers
        too_lenient = accepts > constants.balance * (1 - owners.below(cuts))
        too_lenient |= new_strangers > constants.most_strangers
        self.cut = float(cuts[too_lenient.argmax()])
        self.impostor_share = self._share(self.claims >= self.cut)

    def _strangers(self) -> _Normal:
        # A stand-in's sample may be held as an impostor's already, and score out of all measure.
        scores = self.stand_ins.clip(None, np.quantile(self.stand_ins, 0.98))
        return _Normal(float(scores.mean()), float(scores.std()) + 1e-3)

    def _share(self, false: Floats | Bools) -> float:
        return float(false.sum() + _ASSUMED_SHARE * _ASSUMED_CLAIMS) / (
            len(false) + _ASSUMED_CLAIMS
        )

    def _mixture(self, constants: Constants) -> tuple[_Normal, _Normal, Floats]:
        """Owners, impostors, and each claim's chance of the latter, by expectation maximisation."""
        strangers, unconfirmed = self._strangers(), ~np.isin(self.samples, self.confirmed)
        # One wild sample of an owner's says nothing of where the cut should be.
        scores = np.where(unconfirmed, self.claims, self.claims.clip(None, strangers.mean))
        # Held-out references flatter, since people drift, so they can only show a narrower gap.
        mean = strangers.mean - constants.first_gap * strangers.deviation
        if len(self.held_out):
            mean = min(max(mean, float(self.held_out.mean())), strangers.mean)
        assumed = strangers._replace(mean=mean)
        false = ((scores > (mean + 3 * strangers.mean) / 4) & unconfirmed).astype(float)
        for _ in range(_ROUNDS):
            owners, impostors = assumed.given(scores, 1 - false), strangers.given(scores, false)
            # Or, with no impostor about, it would take the owners' upper tail for them.
            impostors = impostors._replace(mean=max(impostors.mean, strangers.mean))
            odds = impostors.log_density(scores) - owners.log_density(scores)
            # The wider of the two would otherwise claim the other's far side.
            odds = np.where(
                scores < owners.mean, -np.inf, np.where(scores > impostors.mean, np.inf, odds)
            )
            false = expit(odds + logit(self._share(false))) * unconfirmed
        return owners, impostors, false


def expected_errors(
    calibration: Calibration, constants: Constants, people: int, strictnesses: Floats
) -> Floats:
    """Returns a row of false-accept rates and one of false-reject rates. NaN is too few to tell.

    Each of the latest claims counts as an impostor's by the chance that it is one.
    """
    rates = np.full((2, len(strictnesses)), np.nan)
    if calibration.seen < _LEAST_CLAIMS or people < _LEAST_PEOPLE:
        return rates
    false = calibration.impostor_chances(constants)
    accepted = calibration.claims < calibration.cut - strictnesses[:, None]
    kinds = (accepted, false, _LEAST_FALSE_ACCEPTS), (~accepted, 1 - false, _LEAST_FALSE_REJECTS)
    for row, (errors, weights, least) in enumerate(kinds):
        if (total := weights.sum()) >= _LEAST_OF_A_KIND:
            found = errors @ weights / total
            rates[row] = np.where(found >= least, found, np.nan)
    return rates
