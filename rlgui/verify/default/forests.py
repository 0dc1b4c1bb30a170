"""The people's forests in the default profile: how they vote, and when they are grown."""

from collections.abc import Collection

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.compiled import compiled
from rlgui.verify.default.references import References
from rlgui.verify.records import Role
from rlgui.verify.trees.forest import GENUINE, IMPOSTOR, Forest, descend
from rlgui.verify.trees.growth import grow_cohort_trees

# A forest takes 350 kB. Beyond so many, the one unused for longest is grown again when needed.
MOST_HELD = 1000
_COHORT_PEOPLE = 32
_SPLIT_CANDIDATES = 4
_LEAST_MASS = 20  # with less, every node would put out about a half
_SMOOTHING = np.float32(0.1)


def impostor_share(mass: Floats) -> Floats:
    """Returns a node's output, from its genuine and impostor mass on the last axis."""
    mass = mass + _SMOOTHING
    impostor = mass[..., IMPOSTOR]
    return np.asarray(impostor / (impostor + mass[..., GENUINE]))


def tree_outputs(forest: Forest, leaves: Ints) -> Floats:
    return impostor_share(forest.mass_at(forest.terminals(leaves)))


def vote(forest: Forest, point: Floats) -> tuple[Ints, Floats, float]:
    """Returns the point's leaf and output in each tree, and the forest's output."""
    arrays = forest.feature, forest.split, forest.terminal_depth, forest.mass
    return _vote(*arrays, forest.max_depth, point)


class Forests:
    """A forest parts a person's references from a cohort of other people's samples."""

    def __init__(self, references: References, settings: Settings) -> None:
        self._references, self._settings = references, settings
        self._held: dict[int, Forest] = {}  # the latest to be used comes last
        self._learned: dict[int, int] = {}  # samples, since each was grown whole

    def of(self, person: int) -> Forest:
        """Changes nothing, so one that is not held is grown only for the caller."""
        return self._held.get(person) or self.grow(person, self._settings.trees)

    def use(self, person: int) -> Forest:
        """Returns the person's forest, and holds it."""
        forest = self.of(person)
        self._held.pop(person, None)
        self._held[person] = forest
        # Where edits are the only way to learn, a forest cannot be grown again.
        if len(self._held) > MOST_HELD and not self._settings.edits_only:
            self.drop([next(iter(self._held))])
        return forest

    def drop(self, people: Collection[int]) -> None:
        for person in people:
            self._held.pop(person, None)
            self._learned.pop(person, None)

    def refresh(self, person: int, samples: int) -> None:
        """Count newly learned samples, and every so often regrow the person's oldest trees."""
        constants, trees = self._settings.constants, self._settings.trees
        forest, before = self.use(person), self._learned.get(person, 0)
        self._learned[person] = before + samples
        first, last = (
            count // constants.regrow_every * constants.regrow_trees
            for count in (before, before + samples)
        )
        if last > first:
            oldest = np.arange(first, last)[:trees] % trees
            forest.replace(oldest, self.grow(person, len(oldest)))

    def grow(self, person: int, trees: int, without: Collection[int] = ()) -> Forest:
        """`without` are people who are left out of the cohort, as if they were strangers."""
        settings, record = self._settings, self._references.records[person]
        rng = np.random.default_rng([settings.seed, len(record.digests), int(record.roles.sum())])
        genuine = record.points[record.is_reference]
        genuine = genuine.repeat(max(_LEAST_MASS // len(genuine), 1), 0)
        impostors = record.points[record.roles == Role.IMPOSTOR]
        # Confirmed impostors count twice: they are the few that lie close to this person.
        cohort = np.concatenate([self._others(person, without, rng), impostors, impostors])
        forest = Forest.unsplit(trees, settings.max_depth, settings.constants.terminal_depth)
        grow_cohort_trees(forest, genuine, cohort, _SPLIT_CANDIDATES, rng)
        return forest

    def _others(self, person: int, without: Collection[int], rng: np.random.Generator) -> Floats:
        references, constants = self._references, self._settings.constants
        drawn = rng.choice(
            len(references.people), min(len(references.people), _COHORT_PEOPLE), False
        )
        others = [references.people[at] for at in drawn]
        records = [references.records[each] for each in others if each not in (person, *without)]
        parts = [each.points.compress(each.is_reference | each.unknown, 0) for each in records]
        if len(references.people) < constants.least_people:
            generated = references.generated(person, constants.cohort, rng)
            parts.append(references.space.project(generated))
        points = np.concatenate(parts)
        return np.asarray(rng.choice(points, min(len(points), constants.cohort), replace=False))

    def state(self) -> State:
        return {
            "held": [(person, forest.state()) for person, forest in self._held.items()],
            "learned": list(self._learned.items()),
        }

    def restore(self, state: State) -> None:
        self._held = {person: Forest(**forest) for person, forest in state["held"]}
        self._learned = dict(state["learned"])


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
