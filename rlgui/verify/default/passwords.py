"""The matcher where everyone has a password of their own, so that nobody is a rival of anyone.

A sample is weighed between the owner and a stranger who knows the password. The stranger has a
speed of their own, and shares part of the rhythm, since that comes from where the keys lie.
"""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, State
from rlgui.features.passwords import MOST_KEYS
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.forests import Forests, vote
from rlgui.verify.default.matcher import Matcher, MatchEvidence
from rlgui.verify.default.references import References
from rlgui.verify.default.space import Space
from rlgui.verify.records import Record

_KINDS = slice(0, MOST_KEYS), slice(MOST_KEYS, None)  # holds, and intervals from press to press
_LATEST, _FREEDOM = 12, 4.0
# What is usual counts for so many of a person's samples, and for so many people.
_USUAL_SAMPLES, _USUAL_PEOPLE = 8, 5
_SHARED_RHYTHM = 0.5
_TREE_WEIGHT, _LENIENCY = 0.3, 0.5  # the second is in log odds, since impostors are rare
_MISFIT = 12.0
_OWN_SPEEDS = 0.4  # how an owner's speed varies between entries, against how one key does
_SHIFTS = np.linspace(-10, 10, 81)  # in deviations


class Habits(NamedTuple):
    """It says how one kind of timing varies, in the logs of milliseconds."""

    speed: float  # the mean over people
    between: float  # the deviation of people's speeds
    rhythm: float  # that of one person's keys
    within: float  # that of one key of one person


_USUAL = Habits(4.45, 0.25, 0.18, 0.15), Habits(5.2, 0.3, 0.42, 0.19)


class _References(References):
    habits = _USUAL

    def fit(self) -> Iterator[float]:
        people = [_logs(each.references[-_LATEST:]) for each in list(self.records.values())[-500:]]
        first, second = (
            _habits([own[:, kind] for own in people], usual)
            for kind, usual in zip(_KINDS, _USUAL, strict=True)
        )
        self.habits = first, second
        yield from super().fit()

    def fitted_space(self, people: list[Floats]) -> Space:
        """Absent keys would spoil the quantiles, so each feature is only put in logs."""
        knots = np.tile(np.geomspace(10, 3000, 25), (len(people[0][0]), 1))
        scores = np.log(knots / 100) / 0.25
        return Space(knots, scores, np.full(len(knots), 1e-3), np.eye(len(knots)))

    def deviations(self, person: int) -> Floats:
        return np.where(self.records[person].references[-1] > 0, super().deviations(person), np.inf)

    def generated(self, person: int, count: int, rng: np.random.Generator) -> Floats:
        centre = np.median(_logs(self.records[person].references[-_LATEST:]), 0)
        logs = np.tile(centre, (count, 1))
        for kind, habits in zip(_KINDS, self.habits, strict=True):
            expected, spread = _stranger(centre[kind], habits)
            speeds = rng.normal(0, habits.between, (count, 1))
            logs[:, kind] = expected + speeds + rng.normal(0, spread, logs[:, kind].shape)
        return np.nan_to_num(np.exp(logs))

    def state(self) -> State:
        return super().state() | {"habits": np.array(self.habits)}

    def restore(self, state: State) -> None:
        first, second = (Habits(*each) for each in state["habits"].tolist())
        self.habits = first, second
        super().restore(state)


class _Forests(Forests):
    def _others(self, person: int, without: Collection[int], rng: np.random.Generator) -> Floats:
        strangers = self._references.generated(person, self._settings.constants.cohort, rng)
        return self._references.space.project(strangers)


class PasswordMatcher(Matcher):
    references: _References

    def __init__(self, records: dict[int, Record], width: int, settings: Settings) -> None:
        super().__init__(records, width, settings)
        self.references = _References(records, width, settings.constants)
        self.forests = _Forests(self.references, settings)

    def fit(self) -> Iterator[float]:
        """The space stays as it is, and so do the trees with their edits."""
        yield from self.references.fit()
        self._fitted_people = len(self._records)

    def enrol(self, people: Collection[int]) -> Iterator[float]:
        self.forests.drop(people)
        return super().enrol(people)

    def note_claim(self, evidence: float, sample: int) -> None:
        """Its evidence is log odds as it comes, and needs no calibration."""

    def compare(self, person: int, values: Floats, point: Floats) -> MatchEvidence:
        leaves, outputs, output = vote(self.forests.of(person), point)
        own, distance = self.own_score(person, values, point, self._records[person].is_reference)
        evidence = own + _TREE_WEIGHT * math.log(output / (1 - output)) - _LENIENCY
        return MatchEvidence(evidence, own, distance, False, leaves, outputs)

    def own_score(
        self, person: int, values: Floats, point: Floats, references: Bools
    ) -> tuple[float, float]:
        record = self._records[person]
        distance = self.references.distance(record.points, references, point)
        own = record.values[references]
        # A merge of two people can leave samples of another length.
        own = own[((own > 0) == (values > 0)).all(1)][-_LATEST:]
        if not len(own):
            return _MISFIT, distance
        odds = 0.0
        for kind, habits in zip(_KINDS, self.references.habits, strict=True):
            typed = values[kind] > 0
            odds += _log_odds(np.log(values[kind][typed]), np.log(own[:, kind][:, typed]), habits)
        return odds, distance


def _log_odds(sample: Floats, own: Floats, habits: Habits) -> float:
    """Returns those of a stranger against the owner, by one kind of timing."""
    centre = np.median(own, 0)
    scatter = 1.25 * np.abs(own - centre).sum(0) + _USUAL_SAMPLES * habits.within
    owner = _at_any_speed(
        sample - centre, scatter / (len(own) - 1 + _USUAL_SAMPLES), _OWN_SPEEDS * habits.within
    )
    expected, spread = _stranger(centre, habits)
    return _at_any_speed(sample - expected, np.asarray(spread), habits.between) - owner


def _at_any_speed(offsets: Floats, scale: Floats, speeds: float) -> float:
    """Returns the log likelihood where all timings may share a shift, of about the size `speeds`.

    Its tails are heavy too, or an unusual speed would be enough to pass for its owner.
    """
    priors = _log_density(_SHIFTS[:, None], np.asarray(1.0))
    by_shift = _log_density(offsets - speeds * _SHIFTS[:, None], scale) + priors
    return float(np.logaddexp.reduce(by_shift) - np.logaddexp.reduce(priors))


def _stranger(centre: Floats, habits: Habits) -> tuple[Floats, float]:
    """Returns their timings at the usual speed, and how far theirs lie from those."""
    expected = habits.speed + _SHARED_RHYTHM * (centre - np.nanmean(centre))
    return expected, math.sqrt((1 - _SHARED_RHYTHM**2) * habits.rhythm**2 + habits.within**2)


def _log_density(offsets: Floats, scale: Floats) -> Floats:
    """It is Student's t, so that one long pause does not decide, without its constant."""
    terms = (_FREEDOM + 1) / 2 * np.log1p((offsets / scale) ** 2 / _FREEDOM) + np.log(scale)
    return np.asarray(-terms.sum(-1))


def _habits(people: list[Floats], usual: Habits) -> Habits:
    whole = [own[:, np.isfinite(own).all(0)] for own in people]
    centres = [np.median(own, 0) for own in whole if own.size]
    if not centres:
        return usual
    speeds = np.array([each.mean() for each in centres])
    scatters = [np.abs(own - np.median(own, 0)).mean() for own in whole if own.size]
    rhythm = np.mean([each.std() for each in centres])
    found = speeds.mean(), speeds.std(), rhythm, np.median(scatters)
    weights = len(centres), _USUAL_PEOPLE
    return Habits(*np.average([found, usual], 0, weights).tolist())


def _logs(samples: Floats) -> Floats:
    return np.log(np.where(samples > 0, samples, np.nan))
