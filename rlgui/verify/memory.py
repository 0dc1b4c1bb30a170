"""The recent samples that are kept for each person."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from rlgui.arrays import Bools, Floats, State
from rlgui.verify.compiled import vectorised


class SampleKind(IntEnum):
    GENUINE = 0  # enrolled, confirmed or confidently accepted
    IMPOSTORS = 1  # claimed this person, and the operator said No
    SUSPECTS = 2  # claimed this person, and were confidently rejected


_SIZES = (150, 40, 60)
_STARTS = np.cumsum((0, *_SIZES)).tolist()
SLOTS = tuple(slice(_STARTS[shelf], _STARTS[shelf + 1]) for shelf in SampleKind)
_ARRAYS = ("values", "columns", "norms", "added", "enrolled_mean", "centres", "last_stranger")
# Among more people than this, a search takes in only those whose centres are nearest, and those
# whom strangers claimed last.
SEARCHED_PEOPLE = 64
_NEAR_PEOPLE, _LATELY_CLAIMED = 24, 8


class Memory:
    """A ring for each person and shelf, so that one person's claims cannot flush another's.

    A sample is held twice: as the `values` that came in, and as a `point` in the model's space.
    """

    def __init__(self, width: int) -> None:
        self.people: list[int] = []
        self.rows: dict[int, int] = {}
        self.values = np.zeros((0, _STARTS[-1], width))
        self.columns = np.zeros((0, width, _STARTS[-1]), np.float32)  # three times as quick as rows
        self.norms = np.zeros((0, _STARTS[-1]), np.float32)  # squared; infinite in an empty slot
        self.added = np.zeros((0, len(SampleKind)), np.int64)
        self.enrolled_mean = np.zeros((0, width))
        self.centres = np.zeros((0, width), np.float32)  # a running mean of the genuine points
        self.last_stranger = np.zeros(0, np.int64)  # orders the people by their latest one

    @property
    def points(self) -> Floats:
        return self.columns.swapaxes(1, 2)

    def enrol(self, people: dict[int, Floats], points: dict[int, Floats]) -> None:
        """Whoever is held already starts over."""
        new = [person for person in people if person not in self.rows]
        for name in _ARRAYS if new else ():
            held = getattr(self, name)
            room = np.full((len(new), *held.shape[1:]), np.inf if name == "norms" else 0)
            setattr(self, name, np.concatenate([held, room.astype(held.dtype)]))
        self.rows |= {person: row for row, person in enumerate(new, len(self.people))}
        self.people += new
        for person, samples in people.items():
            row = self.rows[person]
            self.norms[row], self.added[row], self.enrolled_mean[row] = np.inf, 0, samples.mean(0)
            for values, point in zip(samples, points[person], strict=True):
                self.add(person, SampleKind.GENUINE, values, point)

    def add(self, person: int, shelf: SampleKind, values: Floats, point: Floats) -> None:
        row = self.rows[person]
        at = row, _STARTS[shelf] + self.added[row, shelf] % _SIZES[shelf]
        self.values[at], self.points[at], self.norms[at] = values, point, point @ point
        self.added[row, shelf] += 1
        if shelf == SampleKind.GENUINE:
            self.centres[row] += (point - self.centres[row]) / min(self.added[row, shelf], 50)
        else:
            self.last_stranger[row] = self.last_stranger.max() + 1

    def move(self, person: int, points: Floats) -> None:
        """Give every slot of a person its point in a new space."""
        row = self.rows[person]
        self.points[row] = points
        self.norms[row] = np.where(np.isfinite(self.norms[row]), (points**2).sum(1), np.inf)
        self.centres[row] = self.shelf(self.points, person, SampleKind.GENUINE).mean(0)

    def discard(self, person: int, values: Floats) -> None:
        """Forget a sample on any shelf, unless nothing of the person would remain."""
        row = self.rows[person]
        kept = np.isfinite(self.norms[row]) & (self.values[row] != values).any(1)
        if kept[SLOTS[SampleKind.GENUINE]].any():
            self.norms[row, ~kept] = np.inf

    def forget(self, person: int, which: Bools) -> None:
        """Empty some of a person's genuine slots; `which` has an entry for each filled one."""
        row = self.rows[person]
        filled = np.flatnonzero(np.isfinite(self.norms[row, SLOTS[SampleKind.GENUINE]]))
        self.norms[row, filled[which]] = np.inf
        self.centres[row] = self.shelf(self.points, person, SampleKind.GENUINE).mean(0)

    @property
    def filled(self) -> Bools:
        return np.isfinite(self.norms)

    def shelf(self, held: Floats, person: int, shelf: SampleKind) -> Floats:
        """One person's filled slots of a shelf, out of `values` or `points`."""
        at = self.rows[person], SLOTS[shelf]
        return np.asarray(held[at][np.isfinite(self.norms[at])])

    def genuine_values(self, person: int) -> Floats:
        return self.shelf(self.values, person, SampleKind.GENUINE)

    def in_order(self, person: int) -> Floats:
        """Their genuine values, oldest first."""
        at, size = (self.rows[person], SLOTS[SampleKind.GENUINE]), _SIZES[SampleKind.GENUINE]
        order = (np.arange(size) + self.added[at[0], SampleKind.GENUINE]) % size
        return np.asarray(self.values[at][order][np.isfinite(self.norms[at][order])])

    def search(self, point: Floats, person: int | None = None) -> tuple[Sequence[int], Floats]:
        """The rows searched, with `person`'s among them, and the squared distance to their slots.

        It is infinite where a slot is empty.
        """
        rows: Sequence[int] = range(len(self.rows))
        columns, norms = self.columns, self.norms
        if len(rows) > SEARCHED_PEOPLE:
            offsets = self.centres - point
            near = np.einsum("ij,ij->i", offsets, offsets).argpartition(_NEAR_PEOPLE)
            lately = (-self.last_stranger).argpartition(_LATELY_CLAIMED)[:_LATELY_CLAIMED]
            claimed = [] if person is None else [self.rows[person]]
            rows = sorted({*near[:_NEAR_PEOPLE].tolist(), *lately.tolist(), *claimed})
            columns, norms = columns[rows], norms[rows]
        return rows, _distances(point @ columns, norms, point)

    def nearest_people(self, point: Floats, count: int) -> list[int]:
        """By each one's nearest genuine sample."""
        rows, distances = self.search(point)
        order = distances[:, SLOTS[SampleKind.GENUINE]].min(1).argsort()
        return [self.people[rows[at]] for at in order[:count]]

    def state(self) -> State:
        return {"people": self.people, **{name: getattr(self, name) for name in _ARRAYS}}

    def restore(self, state: State) -> None:
        self.people = list(state["people"])
        self.rows = {person: row for row, person in enumerate(state["people"])}
        for name in _ARRAYS:
            setattr(self, name, state[name])


@vectorised
def _distances(products: Floats, norms: Floats, point: Floats) -> Floats:
    """In the place of the products. Rounding could carry a copy's below zero."""
    out, squares, length = products.ravel(), norms.ravel(), (point * point).sum()
    for at in range(min(len(out), len(squares))):
        out[at] = abs(squares[at] - (out[at] + out[at]) + length)
    return out.reshape(products.shape)
