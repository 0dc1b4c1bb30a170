"""The default profile's picture of who is who: a shared space, memories and cohort forests."""

import math

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.verify.forest import IMPOSTOR, Forest
from rlgui.verify.growth import grow_cohort_trees
from rlgui.verify.memory import SLOTS, Memory, Shelf
from rlgui.verify.settings import Settings
from rlgui.verify.space import Space

# With fewer people than this, a generated background stands in for the missing cohort.
FULL_COHORT = 4

_BACKGROUND_SIZE = 300
_BACKGROUND_SPREAD = 2.2
_COHORT_SIZE = 400
_SPLIT_CANDIDATES = 4
_NEIGHBOURS = 3
_SMOOTHING = 0.1
_DISTANCE_WEIGHT = 2.5
_MIGHT_ACCEPT = 0.6  # a forest's output


def impostor_share(mass: Floats) -> Floats:
    """A node's output, from its genuine and impostor mass on the last axis."""
    return np.asarray((mass[..., IMPOSTOR] + _SMOOTHING) / (mass.sum(-1) + 2 * _SMOOTHING))


def tree_outputs(forest: Forest, leaves: Ints) -> Floats:
    return impostor_share(forest.mass[forest.trees, forest.terminals(leaves)])


class Cohort:
    def __init__(self, width: int, settings: Settings, rng: np.random.Generator) -> None:
        self.memory = Memory(width)
        self.forests: dict[int, Forest] = {}
        self.space = Space.fit([np.zeros((1, width))])
        self._background = np.zeros((0, width), np.float32)
        self._settings = settings
        self._rng = rng

    def fit_space(self, people: list[Floats]) -> None:
        """Fit the space anew and move what is remembered into it. Forests must then be regrown."""
        self.space = Space.fit(people)
        memory = self.memory
        for row, filled in enumerate(memory.filled):
            memory.points[row] = self.space.project(memory.values[row])
            memory.norms[row, filled] = (memory.points[row, filled] ** 2).sum(1)
        centres = np.array([self.space.project(samples).mean(0) for samples in people])
        count = _BACKGROUND_SIZE if len(people) < FULL_COHORT else 0
        offsets = self._rng.normal(0, _BACKGROUND_SPREAD, (count, centres.shape[1]))
        self._background = (self._rng.choice(centres, count) + offsets).astype(np.float32)

    def remember(self, people: dict[int, Floats]) -> None:
        points = {person: self.space.project(samples) for person, samples in people.items()}
        self.memory.enrol(people, points)

    def plant(self, person: int) -> None:
        """Grow a newcomer's forest, and stop holding their own earlier visits against them."""
        forest = self.forests[person] = self.grow(person, self._settings.trees, strangers=False)
        strangers = self.memory.filled
        strangers[:, SLOTS[Shelf.GENUINE]] = False
        rows, slots = np.nonzero(strangers)
        outputs = tree_outputs(forest, forest.leaves(self.memory.points[rows, slots]))
        alike = outputs.mean(1) < _MIGHT_ACCEPT
        self.memory.norms[rows[alike], slots[alike]] = np.inf

    def grow(self, person: int, trees: int, strangers: bool = True) -> Forest:
        memory, settings = self.memory, self._settings
        eligible = memory.filled
        eligible[memory.rows[person]] = False
        if not strangers:
            eligible[:, SLOTS[Shelf.GENUINE].stop :] = False
        slots = np.flatnonzero(eligible)
        drawn = self._rng.choice(slots, min(len(slots), _COHORT_SIZE), replace=False)
        impostors = memory.shelf(memory.points, person, Shelf.IMPOSTORS)
        others = memory.points.reshape(memory.norms.size, -1)[drawn]
        # Confirmed impostors count twice: they are the few that lie close to this person.
        cohort = np.concatenate([others, self._background, impostors, impostors])
        genuine = memory.shelf(memory.points, person, Shelf.GENUINE)
        forest = Forest.unsplit(trees, settings.max_depth, settings.terminal_depth)
        grow_cohort_trees(forest, genuine, cohort, _SPLIT_CANDIDATES, self._rng)
        return forest

    def fused_log_odds(self, person: int, point: Floats, forest_output: float) -> float:
        """The forest's log odds of an impostor, plus the log ratio of near-neighbour distances."""
        distances = self.memory.squared_distances(point)
        mine = distances[self.memory.rows[person]]
        own = _nearest(mine[SLOTS[Shelf.GENUINE]])
        # A person's own suspects never count against them: a change of habit would lock them out.
        mine[SLOTS[Shelf.GENUINE]] = mine[SLOTS[Shelf.SUSPECTS]] = np.inf
        others = distances.ravel()
        if len(self._background):
            others = np.concatenate([others, ((self._background - point) ** 2).sum(1)])
        log_odds = math.log(forest_output / (1 - forest_output))
        return log_odds + _DISTANCE_WEIGHT * math.log(own / _nearest(others))

    def resembles_someone(self, point: Floats) -> bool:
        """Whether the forest of the nearest enrolled person might accept this point."""
        distances = self.memory.squared_distances(point)[:, SLOTS[Shelf.GENUINE]]
        nearest = list(self.memory.rows)[int(distances.min(1).argmin())]
        forest = self.forests[nearest]
        return bool(tree_outputs(forest, forest.leaves(point)).mean() < _MIGHT_ACCEPT)

    def state(self) -> State:
        return {"space": self.space.state(), "background": self._background}

    def restore(self, state: State) -> None:
        self.space, self._background = Space(**state["space"]), state["background"]


def _nearest(squared_distances: Floats) -> float:
    """The mean of the few least, which it blanks out. Repeated argmin beats a partition here."""
    found = []
    for _ in range(_NEIGHBOURS):
        at = squared_distances.argmin()
        if (distance := float(squared_distances[at])) < math.inf:
            found.append(distance)
        squared_distances[at] = np.inf
    return max(sum(found) / len(found), 1e-3)
