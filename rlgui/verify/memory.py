"""The recent samples that are kept for each person."""

from enum import IntEnum

import numpy as np

from rlgui.arrays import Bools, Floats, State


class Shelf(IntEnum):
    GENUINE = 0  # enrolled, confirmed or confidently accepted
    IMPOSTORS = 1  # claimed this person, and the operator said No
    SUSPECTS = 2  # claimed this person, and were confidently rejected


_SIZES = (150, 40, 60)
_STARTS = np.cumsum((0, *_SIZES)).tolist()
SLOTS = tuple(slice(_STARTS[shelf], _STARTS[shelf + 1]) for shelf in Shelf)
_ARRAYS = ("values", "points", "norms", "added", "enrolled_mean")


class Memory:
    """A ring for each person and shelf, so that one person's claims cannot flush another's.

    A sample is held twice: as the `values` that came in, and as a `point` in the model's space.
    """

    def __init__(self, width: int) -> None:
        self.rows: dict[int, int] = {}
        self.values = np.zeros((0, _STARTS[-1], width))
        self.points = np.zeros((0, _STARTS[-1], width), np.float32)
        self.norms = np.zeros((0, _STARTS[-1]), np.float32)  # squared; infinite in an empty slot
        self.added = np.zeros((0, len(Shelf)), np.int64)
        self.enrolled_mean = np.zeros((0, width))

    def enrol(self, people: dict[int, Floats], points: dict[int, Floats]) -> None:
        for name in _ARRAYS:
            held = getattr(self, name)
            room = np.full((len(people), *held.shape[1:]), np.inf if name == "norms" else 0)
            setattr(self, name, np.concatenate([held, room.astype(held.dtype)]))
        for person, samples in people.items():
            self.rows[person] = len(self.rows)
            self.enrolled_mean[self.rows[person]] = samples.mean(0)
            for values, point in zip(samples, points[person], strict=True):
                self.add(person, Shelf.GENUINE, values, point)

    def add(self, person: int, shelf: Shelf, values: Floats, point: Floats) -> None:
        row = self.rows[person]
        at = row, _STARTS[shelf] + self.added[row, shelf] % _SIZES[shelf]
        self.values[at], self.points[at], self.norms[at] = values, point, point @ point
        self.added[row, shelf] += 1

    def discard(self, person: int, values: Floats) -> None:
        """Forget a sample on any shelf, unless nothing of the person would remain."""
        row = self.rows[person]
        kept = self.filled[row] & (self.values[row] != values).any(1)
        if kept[SLOTS[Shelf.GENUINE]].any():
            self.norms[row, ~kept] = np.inf

    @property
    def filled(self) -> Bools:
        return np.isfinite(self.norms)

    def shelf(self, held: Floats, person: int, shelf: Shelf) -> Floats:
        """One person's filled slots of a shelf, out of `values` or `points`."""
        at = self.rows[person], SLOTS[shelf]
        return np.asarray(held[at][np.isfinite(self.norms[at])])

    def genuine_values(self, person: int) -> Floats:
        return self.shelf(self.values, person, Shelf.GENUINE)

    def squared_distances(self, point: Floats) -> Floats:
        """(people, slots); infinite where a slot is empty."""
        products = self.points.reshape(-1, len(point)) @ point
        return np.asarray(self.norms - 2 * products.reshape(self.norms.shape) + point @ point)

    def state(self) -> State:
        return {"people": list(self.rows), **{name: getattr(self, name) for name in _ARRAYS}}

    def restore(self, state: State) -> None:
        self.rows = {person: row for row, person in enumerate(state["people"])}
        for name in _ARRAYS:
            setattr(self, name, state[name])
