"""The strongest peer: nearest neighbours that train themselves, with rlgui's gate and answers."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import expit
from sklearn.covariance import ledoit_wolf
from sklearn.preprocessing import QuantileTransformer

from rlgui.arrays import Floats
from rlgui.benchmark.verify.contenders import Verdict
from rlgui.verify.gate import Gate

_NEIGHBOURS, _OWN, _STRANGERS = 3, 150, 100
# These were chosen on the same people as rlgui's defaults, with answers and without.
_SURE_OWN, _SURE_STRANGER = 0.1, 0.3  # margins past which a sample is learned unasked
_SLOPE, _STEP = 8.0, 0.02
_LENIENCE = 0.75  # the first threshold's place between own scores and strangers'


class SelfTrainingNeighbours:
    """Normal scores, whitened within people with shrinkage, as linear discriminant analysis does.

    The score is the log ratio of squared distances to the nearest own and other samples.
    """

    _latest: tuple[int, Floats]

    def __init__(self, budget: float) -> None:
        self._gate = Gate(budget)
        self._threshold, self._rejected = 0.0, 0.5
        self._people: dict[int, int] = {}

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        everyone = np.concatenate(list(people.values()))
        scaler = QuantileTransformer(n_quantiles=25, output_distribution="normal").fit(everyone)
        self._knots = scaler.quantiles_.T
        self._scores = scaler.transform(scaler.quantiles_).T.clip(-2.5, 2.5)
        normal = [np.array([*map(self._normal, own)]) for own in people.values()]
        within = ledoit_wolf(np.concatenate([own - own.mean(0) for own in normal]))[0]
        spread, axes = np.linalg.eigh(within)
        self._whitening = axes / np.sqrt(spread.clip(1e-9))
        self._people = {person: row for row, person in enumerate(people)}
        self._points = np.zeros((len(people), _OWN + _STRANGERS, everyone.shape[1]), np.float32)
        self._norms = np.full(self._points.shape[:2], np.inf, np.float32)
        self._added = np.zeros((len(people), 2), int)
        for person, own in people.items():
            for values in own[: len(own) * 3 // 4]:
                self._remember(person, self._point(values), True)
        self._threshold = self._calibrated(people)
        for person, own in people.items():
            for values in own[len(own) * 3 // 4 :]:
                self._remember(person, self._point(values), True)
        yield 1.0

    def check(self, person: int, values: Floats) -> Verdict:
        self._latest = person, values
        margin = self.margin(person, values)
        return Verdict(margin + self._threshold, margin, self.observe(person, values[None], margin))

    def answer(self, genuine: bool, prompted: bool = True) -> None:
        person, values = self._latest
        self.learn(person, values, genuine)

    def margin(self, person: int, values: Floats) -> float:
        """Under 0, the sample is taken for the person's. Changes nothing."""
        return self._score(person, self._point(values)) - self._threshold

    def observe(self, person: int, samples: Floats, margin: float) -> bool:
        """Learn from samples that were decided together, and say whether to ask about them."""
        self._rejected += ((margin >= 0) - self._rejected) / 500
        if not -_SURE_OWN <= margin <= _SURE_STRANGER:
            for values in samples:
                self._remember(person, self._point(values), margin < 0)
        return self._gate.consider(-abs(margin))

    def learn(self, person: int, values: Floats, genuine: bool) -> None:
        """The threshold takes a step of logistic regression, with both classes weighed alike."""
        point, row = self._point(values), self._people[person]
        self._norms[row, (self._points[row] == point).all(1)] = np.inf
        error = float(expit(_SLOPE * (self._score(person, point) - self._threshold))) - (
            not genuine
        )
        share = min(max(self._rejected, 0.1), 0.9)
        self._threshold += _STEP * error / 2 / (1 - share if genuine else share)
        self._remember(person, point, genuine)

    def _calibrated(self, people: dict[int, Floats]) -> float:
        """Between later samples as their owner's, and as another's with the owner away."""
        names, own, false = list(people), [], []
        for at, (person, samples) in enumerate(people.items()):
            for turn, values in enumerate(samples[len(samples) * 3 // 4 :]):
                point, other = self._point(values), names[(at + 1 + turn) % len(names)]
                own.append(self._score(person, point))
                if other != person:
                    false.append(self._score(other, point, without=person))
        return float((1 - _LENIENCE) * np.mean(own) + _LENIENCE * np.mean(false))

    def _score(self, person: int, point: Floats, without: int | None = None) -> float:
        distances = self._norms - 2 * self._points @ point + point @ point
        own = distances[self._people[person], :_OWN].copy()
        # Nor do their own rejects count against them: a change of habit would lock them out.
        distances[self._people[person]] = np.inf
        if without is not None:
            distances[self._people[without]] = np.inf
        mine, others = (
            max(float(np.partition(each, _NEIGHBOURS)[:_NEIGHBOURS].mean()), 1e-3)
            for each in (own, distances.ravel())
        )
        return math.log(mine / others)

    def _remember(self, person: int, point: Floats, genuine: bool) -> None:
        row, side = self._people[person], int(not genuine)
        slot = side * _OWN + self._added[row, side] % (_OWN if genuine else _STRANGERS)
        self._points[row, slot], self._norms[row, slot] = point, point @ point
        self._added[row, side] += 1

    def _normal(self, values: Floats) -> Floats:
        return np.array([*map(np.interp, values, self._knots, self._scores)])

    def _point(self, values: Floats) -> Floats:
        return np.asarray(self._normal(values) @ self._whitening, np.float32)
