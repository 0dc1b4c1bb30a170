"""The default profile's threshold, in the log odds of its score."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr

from rlgui.arrays import Floats

_CLAIMS, _STRANGERS = 1000, 400  # the latest scores that are kept of each
_REFIT_EVERY, _MAX_MOVE = 25, 0.2
# A false reject is taken to cost this many false accepts, up to a limit on new strangers.
_RATIO, _MOST_STRANGERS = 2.0, 0.2
_MOST_WEIGHT = 0.6  # of the stream's own impostors, beside new strangers
# Until scores say otherwise, both kinds lie this far from the first threshold, with this spread.
_GAP, _SPREAD, _PRIOR_SCORES = 3.0, 1.8, 20
# A person's threshold follows this share of how far their latest few accepted scores lie from
# everyone's: stricter for someone steady, and more lenient for someone whose habit is changing.
_LEEWAY, _OWN_SCORES, _ALL_SCORES = 0.25, 6, 200
_ROUNDS = 8
_CUTS = np.linspace(-3, 3, 121)

_WRONG_PROPOSALS = 0.4
# Answers tighten the threshold once impostors outnumber the genuine beside it by these log odds.
_TOLERANCE = 1.2
_CAUTION_KEPT = 0.99  # at each refit, or it would lock people out once the operator has left
_MAX_STEP = 0.4
_SLOPE = 2.0  # of the true log odds against the model's


class Normal(NamedTuple):
    mean: float
    deviation: float

    def below(self, cuts: Floats) -> Floats:
        return np.asarray(ndtr((cuts - self.mean) / self.deviation))

    def log_density(self, scores: Floats) -> Floats:
        return np.square((scores - self.mean) / self.deviation) / -2 - math.log(self.deviation)

    def given(self, scores: Floats, weights: Floats) -> "Normal":
        """Fitted to weighted scores, with this one counting as a few more."""
        total = weights.sum() + _PRIOR_SCORES
        mean = (weights @ scores + _PRIOR_SCORES * self.mean) / total
        squares = weights @ (scores - mean) ** 2 + _PRIOR_SCORES * self.deviation**2
        return Normal(float(mean), math.sqrt(squares / total))


class Populations(NamedTuple):
    genuine: Normal
    impostors: Normal  # those among the latest claims
    strangers: Normal  # people whom the model has never seen
    impostor_share: float

    def impostor_chance(self, scores: Floats) -> Floats:
        odds = self.impostors.log_density(scores) - self.genuine.log_density(scores)
        return np.asarray(expit(odds + logit(self.impostor_share)))


@dataclass
class Threshold:
    """Balances the two error rates, as estimated with no answers at all.

    Enrolled people, scored as one another by a model that leaves them out, stand for strangers. The
    claims' own scores are taken as a mixture of genuine ones and impostors'. So neither a quiet
    spell nor a careless operator can drag it.
    """

    log_odds: float = 0.0
    first: float = 0.0  # as calibrated on the enrolment
    claims: Floats = field(default_factory=lambda: np.zeros(_CLAIMS))
    strangers: Floats = field(default_factory=lambda: np.zeros(0))
    seen: int = 0
    impostor_share: float = 0.5
    answers: int = 0
    caution: float = 0.0  # by which the answers have tightened it
    usual: float = -2.5  # the mean of everyone's latest accepted scores
    leeway: dict[str, float] = field(default_factory=dict)  # added to each person's threshold

    def leeway_of(self, person: int) -> float:
        return self.leeway.get(str(person), 0.0)

    @property
    def wants_strangers(self) -> bool:
        return self.seen % (_REFIT_EVERY * (1 if len(self.strangers) < _STRANGERS else 4)) == 0

    def add_strangers(self, claimed: int, log_odds: list[float]) -> None:
        scores = np.subtract(log_odds, self.leeway_of(claimed))
        self.strangers = np.append(self.strangers, scores)[-_STRANGERS:]

    def observe(self, person: int, log_odds: float) -> None:
        leeway = self.leeway_of(person)
        if log_odds - leeway < self.log_odds:
            self.usual += (log_odds - self.usual) / min(self.seen + 1, _ALL_SCORES)
            change = (_LEEWAY * (log_odds - self.usual) - leeway) / _OWN_SCORES
            self.leeway[str(person)] = leeway + change
        self.claims[self.seen % _CLAIMS] = log_odds - leeway
        self.seen += 1
        if self.seen % _REFIT_EVERY == 0:
            found = self.populations()
            self.impostor_share = found.impostor_share
            self.caution *= _CAUTION_KEPT
            move = self._balance(found) - self.caution - self.log_odds
            self.log_odds += min(max(move, -_MAX_MOVE), _MAX_MOVE)

    def populations(self) -> Populations:
        """By expectation maximisation, from the same start each time."""
        scores = self.claims[: self.seen]
        strangers = Normal(self.first + _GAP, _SPREAD)
        strangers = strangers.given(self.strangers, np.ones(len(self.strangers)))
        usual = Normal(self.first - _GAP, _SPREAD)
        false = (scores > (self.log_odds + strangers.mean) / 2).astype(float)
        for _ in range(_ROUNDS):
            share = float(false.sum() + 1) / (len(scores) + 2)
            genuine, impostors = usual.given(scores, 1 - false), strangers.given(scores, false)
            # Or, with no impostor about, it would take the genuine scores' upper tail for them.
            impostors = impostors._replace(mean=max(impostors.mean, strangers.mean))
            found = Populations(genuine, impostors, strangers, share)
            false = found.impostor_chance(scores)
        return found

    def _balance(self, found: Populations) -> float:
        cuts = self.log_odds + self.caution + _CUTS
        weight = min(1.3 * found.impostor_share, _MOST_WEIGHT)
        strangers = found.strangers.below(cuts)
        accepts = weight * found.impostors.below(cuts) + (1 - weight) * strangers
        too_lenient = accepts > _RATIO * (1 - found.genuine.below(cuts))
        too_lenient |= strangers > _MOST_STRANGERS
        return float(cuts[too_lenient.argmax() if too_lenient.any() else -1])

    def follow(self, log_odds: float, genuine: bool, error_rate: float) -> None:
        """For samples with no claim, whose best of several scores is like no stranger's claim.

        One step of class-balanced logistic regression on the offset.
        """
        error = float(expit(_SLOPE * (log_odds - self.log_odds))) - (not genuine)
        share = 1 - _WRONG_PROPOSALS if genuine else _WRONG_PROPOSALS
        self.log_odds += self._step(error / share, error_rate)

    def heed(self, log_odds: float, genuine: bool, error_rate: float) -> None:
        """Only answers show it when impostors come nearer than strangers do, as lookalikes will.

        They never make it more lenient than it would be without them, as a quiet spell would.
        """
        impostor = float(expit(_SLOPE * (log_odds - self.log_odds) + _TOLERANCE))
        expected = error_rate + (1 - 2 * error_rate) * impostor
        caution = max(self.caution - self._step(2 * (expected - (not genuine)), error_rate), 0.0)
        self.log_odds -= caution - self.caution
        self.caution = caution

    def _step(self, error: float, error_rate: float) -> float:
        self.answers += 1
        rate = 0.04 * max(1.0, 4 / math.sqrt(1 + self.answers / 10))
        return (1 - 2 * error_rate) * min(max(rate * error, -_MAX_STEP), _MAX_STEP)
