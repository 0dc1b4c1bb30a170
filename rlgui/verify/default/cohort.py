"""The default profile's picture of who is who: a shared space, memories and cohort forests."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Settings
from rlgui.verify.compiled import compiled
from rlgui.verify.default.centres import Centres
from rlgui.verify.default.neighbours import neighbours
from rlgui.verify.default.space import Space
from rlgui.verify.memory import SEARCHED_PEOPLE, SLOTS, Memory, SampleKind
from rlgui.verify.trees.descent import descend
from rlgui.verify.trees.forest import GENUINE, IMPOSTOR, Forest
from rlgui.verify.trees.growth import grow_cohort_trees

# With fewer people than this, a generated background stands in for the missing cohort.
FULL_COHORT = 4

_BACKGROUND_SIZE = 300
_BACKGROUND_SPREAD = 2.2
_COHORT_SIZE = 400
_SPLIT_CANDIDATES = 4
_LEAST_MASS = 20
_NONE = np.zeros(0, np.float32)
_SMOOTHING = np.float32(0.1)
_DISTANCE_WEIGHT = 2.5
_MIGHT_ACCEPT = 0.6  # a forest's output


def impostor_share(mass: Floats) -> Floats:
    """A node's output, from its genuine and impostor mass on the last axis."""
    mass = mass + _SMOOTHING
    impostor = mass[..., IMPOSTOR]
    return np.asarray(impostor / (impostor + mass[..., GENUINE]))


def tree_outputs(forest: Forest, leaves: Ints) -> Floats:
    return impostor_share(forest.mass_at(forest.terminals(leaves)))


class Comparison(NamedTuple):
    log_odds: float  # of an impostor
    neighbour: int  # whose genuine sample lies nearest
    nearest: float  # the squared distance to the nearest sample of any kind


class Cohort:
    def __init__(self, width: int, settings: Settings, rng: np.random.Generator) -> None:
        self.memory = Memory(width)
        self.forests: dict[int, Forest] = {}
        self.space = Space.fit([np.zeros((1, width))])
        self._background = np.zeros((0, width), np.float32)
        self.spread = 1.0  # one person's mean squared distance from their centre
        self._settings = settings
        self._rng = rng
        self._centres: Centres | None = None

    def vote(self, person: int, point: Floats) -> tuple[Ints, Floats, float]:
        """The point's leaf and output in each of a person's trees, and the forest's output."""
        forest = self.forests[person]
        arrays = forest.feature, forest.split, forest.terminal_depth, forest.mass
        return _vote(*arrays, forest.max_depth, point)

    def fit_space(self, people: list[Floats]) -> None:
        """Fit the space anew and move what is remembered into it. Forests must then be regrown."""
        self.space = Space.fit(people)
        memory = self.memory
        for person, row in memory.rows.items():
            memory.move(person, self.space.project(memory.values[row]))
        points = [self.space.project(samples) for samples in people]
        centres = np.array([own.mean(0) for own in points])
        self.spread = float(np.mean([own.var(0).sum() for own in points]))
        count = _BACKGROUND_SIZE if len(people) < FULL_COHORT else 0
        offsets = self._rng.normal(0, _BACKGROUND_SPREAD, (count, centres.shape[1]))
        self._background = (self._rng.choice(centres, count) + offsets).astype(np.float32)

    def remember(self, people: dict[int, Floats]) -> None:
        points = {person: self.space.project(samples) for person, samples in people.items()}
        self.memory.enrol(people, points)
        self._centres = None

    def plant(self, person: int) -> None:
        """Grow a newcomer's forest, and stop holding their own earlier visits against them."""
        forest = self.forests[person] = self.grow(person, self._settings.trees, strangers=False)
        strangers = self.memory.filled
        strangers[:, SLOTS[SampleKind.GENUINE]] = False
        rows, slots = np.nonzero(strangers)
        outputs = tree_outputs(forest, forest.leaves(self.memory.points[rows, slots]))
        alike = outputs.mean(1) < _MIGHT_ACCEPT
        self.memory.norms[rows[alike], slots[alike]] = np.inf

    def grow(
        self, person: int, trees: int, strangers: bool = True, without: Sequence[int] = ()
    ) -> Forest:
        memory, settings = self.memory, self._settings
        left_out = [memory.rows[each] for each in (person, *without)]
        rows = np.delete(np.arange(len(memory.rows)), left_out)
        if len(rows) > SEARCHED_PEOPLE:
            rows = self._rng.choice(rows, SEARCHED_PEOPLE, replace=False)
        eligible = np.isfinite(memory.norms[rows])
        if not strangers:
            eligible[:, SLOTS[SampleKind.GENUINE].stop :] = False
        slots = np.flatnonzero(eligible)
        drawn = self._rng.choice(slots, min(len(slots), _COHORT_SIZE), replace=False)
        impostors = memory.shelf(memory.points, person, SampleKind.IMPOSTORS)
        others = memory.points[rows[drawn // eligible.shape[1]], drawn % eligible.shape[1]]
        # Confirmed impostors count twice: they are the few that lie close to this person.
        cohort = np.concatenate([others, self._background, impostors, impostors])
        genuine = memory.shelf(memory.points, person, SampleKind.GENUINE)
        if len(genuine) < MIN_ENROLMENT:
            # With so little mass, every node would put out about a half.
            genuine = genuine.repeat(_LEAST_MASS // len(genuine), 0)
        forest = Forest.unsplit(trees, settings.max_depth, settings.terminal_depth)
        grow_cohort_trees(forest, genuine, cohort, _SPLIT_CANDIDATES, self._rng)
        return forest

    def compare(
        self, person: int, point: Floats, output: float, without: int | None = None
    ) -> Comparison:
        """The forest's log odds of an impostor, plus the log ratio of near-neighbour distances.

        `without` leaves one person out, as if they were a stranger.
        """
        memory = self.memory
        rows, distances = memory.search(point, person)
        if without is not None and memory.rows[without] in rows:
            distances[rows.index(memory.rows[without])] = np.inf
        background = self._background
        generated = ((background - point) ** 2).sum(1) if len(background) else _NONE
        mine = rows.index(memory.rows[person])
        own, others, row, nearest = neighbours(distances, mine, generated)
        neighbour, ratio = memory.people[rows[row]], _DISTANCE_WEIGHT * math.log(own / others)
        trees = self._settings.tree_weight * math.log(output / (1 - output))
        log_odds = trees + ratio
        if (share := self._settings.centre_share) and len(memory.people) > FULL_COHORT:
            log_odds += share * (self._by_centres(person, point, without) - log_odds)
        return Comparison(log_odds, neighbour, nearest)

    def _by_centres(self, person: int, point: Floats, without: int | None) -> float:
        memory = self.memory
        self._centres = self._centres or Centres(self.space.project(memory.enrolled_mean))
        left_out = [] if without is None else [memory.rows[without]]
        return self._centres.log_odds(memory.centres, point, memory.rows[person], left_out)

    def state(self) -> State:
        return {"space": self.space.state(), "background": self._background, "spread": self.spread}

    def restore(self, state: State) -> None:
        self.space, self._background = Space(**state["space"]), state["background"]
        self.spread = state["spread"]


@compiled
def _vote(
    feature: Ints, split: Floats, terminal_depth: Ints, mass: Floats, depth: int, point: Floats
) -> tuple[Ints, Floats, float]:
    leaves = descend(feature, split, point.reshape(1, -1))[0]
    outputs, total = np.empty(len(leaves), np.float32), 0.0
    for tree, leaf in enumerate(leaves):
        node = leaf >> (depth - terminal_depth[tree, leaf - (1 << depth)])
        impostor = mass[tree, node, IMPOSTOR] + _SMOOTHING
        outputs[tree] = impostor / (impostor + (mass[tree, node, GENUINE] + _SMOOTHING))
        total += outputs[tree]
    # Rounding can carry the output of a very heavy node to exactly 0 or 1.
    return leaves, outputs, min(max(total / len(leaves), 1e-6), 1 - 1e-6)
