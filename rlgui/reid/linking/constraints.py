"""What operators have settled, and what follows from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Ints


class Constraint(NamedTuple):
    """The tracklets of `first` are one person. Those of `second` are all someone else."""

    first: Sequence[int]
    second: Sequence[int] = ()
    answered: bool = False  # on one pair, to a question

    @classmethod
    def on_pair(cls, first: int, second: int, same: bool) -> "Constraint":
        return cls((first, second), (), True) if same else cls((first,), (second,), True)


class Constraints:
    """Where rulings contradict each other, the later stands."""

    def __init__(self, count: int, constraints: Iterable[Constraint]) -> None:
        self._parents = list(range(count))
        self._apart: dict[int, set[int]] = defaultdict(set)
        for first, second, _ in reversed(list(constraints)):
            groups: list[int] = []
            for tracklet in first:
                if not any(self._join(group, tracklet) for group in groups):
                    groups.append(tracklet)
            for one in map(self._root, groups):
                for other in {self._root(each) for each in second} - {one}:
                    self._apart[one].add(other)
                    self._apart[other].add(one)
        roots = np.array([self._root(each) for each in range(count)], np.intp)
        self.units: Ints = np.unique(roots, return_inverse=True)[1]  # each is surely one person
        pairs = [(one, other) for one, others in self._apart.items() for other in others]
        self.apart: Ints = self.units[np.array(pairs, np.intp).reshape(-1, 2)]  # units, both ways

    def verdict(self, first: int, second: int) -> bool | None:
        """Whether they are one person, if that is known."""
        one, other = self._root(first), self._root(second)
        return True if one == other else False if other in self._apart.get(one, ()) else None

    def _root(self, tracklet: int) -> int:
        while (parent := self._parents[tracklet]) != tracklet:
            self._parents[tracklet] = self._parents[parent]
            tracklet = parent
        return tracklet

    def _join(self, first: int, second: int) -> bool:
        if (known := self.verdict(first, second)) is not None:
            return known
        kept, gone = self._root(first), self._root(second)
        self._parents[gone] = kept
        for other in self._apart.pop(gone, ()):
            self._apart[other].remove(gone)
            self._apart[other].add(kept)
            self._apart[kept].add(other)
        return True
