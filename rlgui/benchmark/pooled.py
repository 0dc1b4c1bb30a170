"""Figures that are pooled over the repeats, with intervals from resampling people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints, State

_RESAMPLES = 2000


class Term(NamedTuple):
    """A weighted mean. A figure is the sum of one or more."""

    people: Ints  # whom each value is about
    values: Bools | Floats | Ints
    weight: float = 1.0


class Pooled:
    """People are resampled whole, since the trials of one person are far from independent."""

    def __init__(self) -> None:
        self._repeats: list[Sequence[Term]] = []

    def add(self, terms: Sequence[Term]) -> None:
        self._repeats.append(terms)

    def summary(self) -> State:
        """The figure and its 95% interval. A plain share also has its counts."""
        terms = [
            Term(
                np.concatenate([each.people for each in same]),
                np.concatenate([each.values for each in same]),
                same[0].weight,
            )
            for same in zip(*self._repeats, strict=True)
        ]
        people = np.unique(np.concatenate([term.people for term in terms]))
        even = np.full(len(people), 1 / len(people))
        drawn = np.random.default_rng(0).multinomial(len(people), even, _RESAMPLES)
        resampled = np.zeros(_RESAMPLES)
        for term in terms:
            rows = np.searchsorted(people, term.people)
            sums, counts = (np.bincount(rows, each, len(people)) for each in (term.values, None))
            resampled += term.weight * (drawn @ sums) / (drawn @ counts).clip(1)
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        mean = sum(term.weight * float(term.values.mean()) for term in terms)
        found = {"mean": mean, "low": low, "high": high, "people": len(people)}
        if len(terms) == 1 and (values := terms[0].values).dtype == bool:
            found |= {"count": int(values.sum()), "of": len(values)}
        return found

    def text(self) -> str:
        """What never happened, or always did, has no interval: resampling cannot give one."""
        found = self.summary()
        notes = [f"{found['count']:,} of {found['of']:,}"] if "count" in found else []
        if found["low"] < found["high"]:
            notes.append(f"{found['low']:.3f} to {found['high']:.3f}")
        return f"{found['mean']:.3f}" + (f" ({'; '.join(notes)})" if notes else "")
