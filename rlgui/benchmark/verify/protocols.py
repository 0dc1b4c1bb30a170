"""The ways to part a data set into an enrolment and a stream of claims."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rlgui.arrays import Bools, Floats, Ints
from rlgui.benchmark.verify.samples import Samples
from rlgui.store.export.writers import DATA_CSV, writing

_PAPER_SHARE = 0.3
_ENROLLED_SHARE = 0.6
_CMU_IMPOSTOR_SAMPLES = 5


class ClaimSplit(NamedTuple):
    enrolment: dict[int, Floats]
    claimed: Ints
    truth: Ints
    values: Floats

    @property
    def genuine(self) -> Bools:
        return np.asarray(self.claimed == self.truth)

    def thinned(self, claims: int | None) -> "ClaimSplit":
        count = min(claims or len(self.claimed), len(self.claimed))
        return self.part(np.arange(count) * len(self.claimed) // count)

    def part(self, kept: Ints | Bools | slice) -> "ClaimSplit":
        return ClaimSplit(self.enrolment, self.claimed[kept], self.truth[kept], self.values[kept])

    def save(self, folder: Path) -> tuple[Path, Path]:
        """Saves the split as an enrolment and a stream."""
        features = [f"f{at}" for at in range(self.values.shape[1])]
        enrol, stream = folder / "enrol.csv", folder / "stream.csv"
        with writing(enrol, ["subject", *features], DATA_CSV) as write:
            for person, rows in self.enrolment.items():
                for row in rows.tolist():
                    write([person, *row])
        with writing(stream, ["claimed", "subject", *features], DATA_CSV) as write:
            for claimed, truth, values in zip(self.claimed, self.truth, self.values, strict=True):
                write([claimed, truth, *values.tolist()])
        return enrol, stream


def paper(samples: Samples, rng: Generator) -> ClaimSplit:
    """A random 30% enrols. The rest is claimed, shuffled with as many samples of the others."""
    parts = [
        np.split(rng.permutation(own), [round(len(own) * _PAPER_SHARE)]) for own in samples.people
    ]
    tested = np.concatenate([rest for _, rest in parts])
    claims = [
        np.r_[rest, rng.choice(tested[samples.person[tested] != person], len(rest))]
        for person, (_, rest) in enumerate(parts)
    ]
    claimed = np.repeat(np.arange(len(claims)), list(map(len, claims)))
    enrolling = np.concatenate([first for first, _ in parts])
    return _exam(samples, enrolling, np.concatenate(claims), claimed, rng.random(len(claimed)))


def drift(samples: Samples, rng: Generator, impostors: float = 0.5) -> ClaimSplit:
    """60% of the people enrol on their first visit, and later visits come in time order.

    Of the false claims, two thirds are by people never enrolled. No sample is used twice.
    """
    enrolled = enrolled_people(samples, rng)
    known, later = np.isin(samples.person, enrolled), samples.visit > 0
    insiders, outsiders = (
        rng.permutation(np.flatnonzero(later & side)) for side in (known, ~known)
    )
    false_per_true = impostors / (1 - impostors)
    true = int(min(len(insiders) / (1 + false_per_true / 3), 1.5 * len(outsiders) / false_per_true))
    false = round(true * false_per_true)
    rows = np.r_[insiders[: true + false // 3], outsiders[: false - false // 3]]
    claimed = samples.person[rows]
    claimed[true:] = [rng.choice(enrolled[enrolled != person]) for person in claimed[true:]]
    return _exam(samples, np.flatnonzero(known & ~later), rows, claimed, clock(samples, rng)[rows])


def unclaimed(samples: Samples, rng: Generator) -> ClaimSplit:
    """The enrolment of `drift`, and then everybody's later visits in time order, with no claims."""
    known, later = np.isin(samples.person, enrolled_people(samples, rng)), samples.visit > 0
    rows = np.flatnonzero(later)
    nobody = np.full(len(rows), -1)
    return _exam(samples, np.flatnonzero(known & ~later), rows, nobody, clock(samples, rng)[rows])


def cmu(samples: Samples, rng: Generator) -> ClaimSplit:
    """Killourhy and Maxion's: each person's first half enrols, and the second half is claimed,
    with the first five samples of everyone else.

    Those five are also in their owners' enrolments, which favours whatever learns from others.
    """
    people, rows, claimed, times = samples.people, [], [], []
    for person, own in enumerate(people):
        others = [each[:_CMU_IMPOSTOR_SAMPLES] for each in people if each is not own]
        for part in (own[len(own) // 2 :], rng.permutation(np.concatenate(others))):
            rows.append(part)
            claimed.append(np.full(len(part), person))
            times.append(np.sort(rng.random(len(part))))
    enrolling = np.concatenate([own[: len(own) // 2] for own in people])
    return _exam(samples, enrolling, np.hstack(rows), np.hstack(claimed), np.hstack(times))


def enrolled_people(samples: Samples, rng: Generator) -> Ints:
    count = len(samples.people)
    return rng.permutation(count)[: int(_ENROLLED_SHARE * count)]


def clock(samples: Samples, rng: Generator) -> Floats:
    """A time for each sample: visits follow one another, and within one people take turns."""
    times = samples.visit + rng.random(len(samples.visit))
    return np.asarray(times[np.lexsort((times, samples.person))])


def _exam(
    samples: Samples, enrolling: Ints, rows: Ints, claimed: Ints, times: Floats
) -> ClaimSplit:
    owners, order = samples.person[enrolling], times.argsort()
    enrolment = {
        person: samples.values[np.sort(enrolling[owners == person])]
        for person in np.unique(owners).tolist()
    }
    return ClaimSplit(
        enrolment, claimed[order], samples.person[rows[order]], samples.values[rows[order]]
    )
