"""What operators have settled, and what follows from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from rlgui.arrays import Bools, Ints


class Constraint(NamedTuple):
    """The tracklets of `first` are one person. Those of `second` are all someone else."""

    first: Sequence[int]
    second: Sequence[int] = ()
    answered: bool = False  # on one pair, to a question
    event: int = 0  # its place in the log

    @classmethod
    def on_pair(cls, first: int, second: int, same: bool, event: int = 0) -> Self:
        if same:
            return cls((first, second), answered=True, event=event)
        return cls((first,), (second,), answered=True, event=event)


class Constraints:
    """Must-link and cannot-link constraints. Of two that clash, the later stands."""

    def __init__(self, count: int, constraints: Iterable[Constraint]) -> None:
        self._parents = list(range(count))
        self._apart: dict[int, set[int]] = defaultdict(set)
        self.overruled: list[Constraint] = []  # wholly or in part; newest first
        for constraint in reversed(list(constraints)):
            groups: list[int] = []
            for tracklet in constraint.first:
                if not any(self._join(group, tracklet) for group in groups):
                    groups.append(tracklet)
            ones, others = set(map(self._root, groups)), set(map(self._root, constraint.second))
            if len(ones) > 1 or ones & others:
                self.overruled.append(constraint)
            for one in ones:
                for other in others - {one}:
                    self._apart[one].add(other)
                    self._apart[other].add(one)
        roots = np.array([self._root(each) for each in range(count)], np.intp)
        self.units: Ints = np.unique(roots, return_inverse=True)[1]  # each is surely one person
        pairs = [(one, other) for one, others in self._apart.items() for other in others]
        self.apart: Ints = self.units[np.array(pairs, np.intp).reshape(-1, 2)]  # units, both ways

    def verdict(self, first: int, second: int) -> bool | None:
        """Says whether they are one person, if that is known."""
        one, other = self._root(first), self._root(second)
        return True if one == other else False if other in self._apart.get(one, ()) else None

    def among(self, tracklets: Ints) -> tuple[Bools, Bools]:
        """Returns tables of which others each is known to be, and which it is known not to be."""
        units, places = np.unique(self.units[tracklets], return_inverse=True)
        known = np.searchsorted(units, self.apart[np.isin(self.apart, units).all(1)])
        apart = np.zeros((len(units), len(units)), bool)
        apart[known[:, 0], known[:, 1]] = True
        same = (places[:, None] == places) & ~np.eye(len(places), dtype=bool)
        return same, apart[places][:, places]

    def broken_by(self, groups: Ints) -> Ints:
        """Returns a tracklet of each group that goes against them. −1 is no group."""
        kept = np.flatnonzero(groups >= 0)
        homes, units = np.full(self.units.max() + 1, -1), self.units[kept]
        homes[units] = groups[kept]
        torn = units[homes[units] != groups[kept]]
        first, second = homes[self.apart.T]
        joined = self.apart[(first == second) & (first >= 0), 0]
        return kept[np.isin(units, np.r_[torn, joined])]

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
