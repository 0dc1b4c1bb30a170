"""Links one site's tracklets, given what operators have settled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job
from rlgui.reid.linking.affinity import Affinities
from rlgui.reid.linking.constraints import Constraint, Constraints
from rlgui.reid.linking.grouping import FORBIDDEN, Graph, centrality, group, pooled

# How quickly doubt falls as ties and cost part.
_SLOPE = 2.0
_STAKES = 0.4
_LARGEST_BISECTED = 400
# Steps of wariness that answers can choose among, and the answers that each step must get right.
_WARINESS, _STEPS, _STEP_ANSWERS = 1.35, (0, -1, 1, -2, 2), 1.2


class Question(NamedTuple):
    first: int  # units
    second: int
    worth: float  # the chance that the answer changes the groups, times the pairs at stake
    joined: bool


def questions(graph: Graph, groups: Ints, most: int) -> list[Question]:
    """The best first. No two touch one group, since either answer could settle the other."""
    order = np.argsort(groups, kind="stable")
    members: list[Ints] = np.split(order, np.cumsum(np.bincount(groups))[:-1])
    central = centrality(graph.weights, groups)
    options = [*_merges(graph, groups, members, most), *_splits(graph, members)]
    chosen, touched = list[Question](), set[int]()
    for worth, first, second in sorted(options, key=lambda option: -option[0]):
        if len(chosen) < most and touched.isdisjoint(pair := (groups[first[0]], groups[second[0]])):
            touched.update(pair)
            one, other = (int(side[central[side].argmax()]) for side in (first, second))
            chosen.append(Question(one, other, worth, pair[0] == pair[1]))
    return chosen


def _worth(graph: Graph, tied: Floats, first: Floats, second: Floats) -> Floats:
    lean = np.abs(np.log(np.maximum(tied, 1e-9) / graph.cost(first, second)))
    return np.asarray((first * second) ** _STAKES / (1 + np.exp(_SLOPE * lean)))


def _merges(
    graph: Graph, groups: Ints, members: list[Ints], most: int
) -> Iterator[tuple[float, Ints, Ints]]:
    between, sizes = pooled(graph.weights, groups).tocoo(), np.bincount(groups, graph.sizes)
    possible = (between.row < between.col) & (between.data > 0)
    first, second = between.row[possible], between.col[possible]
    worths = _worth(graph, between.data[possible], sizes[first], sizes[second])
    for at in np.argsort(-worths, kind="stable")[: 20 * most]:
        yield float(worths[at]), members[first[at]], members[second[at]]


def _splits(graph: Graph, members: list[Ints]) -> Iterator[tuple[float, Ints, Ints]]:
    """For each group, the best of parting one unit from it, and of cutting it where it is thin."""
    weights = graph.weights
    places = np.full(len(graph.sizes), -1)
    for units in (each for each in members if 1 < len(each) <= _LARGEST_BISECTED):
        places[units], count = np.arange(len(units)), len(units)
        inner = np.zeros((count, count + 1))
        for at, unit in enumerate(units.tolist()):
            span = slice(*weights.indptr[unit : unit + 2])
            inner[at, places[weights.indices[span]]] = weights.data[span]
        places[units], inner = -1, inner[:, :-1].clip(FORBIDDEN / 1e3)
        sides = np.eye(count)
        if count > 3:
            ranks = np.linalg.eigh(np.diag(inner.sum(1)) - inner)[1][:, :2]
            fiedler = ranks[:, ranks.std(0).argmax()].argsort().argsort()
            sides = np.vstack([sides, fiedler <= np.arange(1, count - 2)[:, None]])
        sizes = sides @ graph.sizes[units], (1 - sides) @ graph.sizes[units]
        worths = _worth(graph, (sides @ inner * (1 - sides)).sum(1), *sizes)
        side = sides[worths.argmax()] > 0
        yield float(worths.max()), units[side], units[~side]


@dataclass(frozen=True)
class Linking:
    groups: Ints  # of the tracklets
    centrality: Floats  # how strongly each is tied to the rest of its group
    settled: Constraints
    graph: Graph

    def questions(self, most: int) -> list[Question]:
        """About tracklets."""
        units = self.settled.units
        best = np.lexsort((-self.centrality, units))
        spokes = best[np.unique(units[best], return_index=True)[1]]
        found = questions(self.graph, self.groups[spokes], most)
        return [q._replace(first=int(spokes[q.first]), second=int(spokes[q.second])) for q in found]


class Linker:
    """Its result depends only on the ties and the rulings that stand, so an undo is exact."""

    def __init__(self, affinities: Affinities) -> None:
        self.affinities, self._count = affinities, affinities.weights.shape[0]
        self._unaided: dict[int, Ints] = {}

    def link(
        self,
        constraints: Sequence[Constraint],
        strictness: float = 0.0,
        people: Bools | None = None,
    ) -> Job[Linking]:
        """Tracklets that are not `people` are tied to nobody."""
        step = yield from self._learned_step(constraints)
        settled = Constraints(self._count, constraints)
        graph = Graph.of(
            self.affinities if people is None or people.all() else self.affinities.among(people),
            settled,
            _WARINESS ** (step + strictness),
        )
        groups = (yield from group(graph))[settled.units]
        return Linking(groups, centrality(self.affinities.weights, groups), settled, graph)

    def _learned_step(self, constraints: Sequence[Constraint]) -> Job[int]:
        """That of the wariness which would have foreseen the most answers."""
        answers = np.array([(*r.first, *r.second, not r.second) for r in constraints if r.answered])
        if len(answers) <= _STEP_ANSWERS:
            return 0
        scores = {}
        for step in _STEPS:
            if step not in self._unaided:
                graph = Graph.of(self.affinities, Constraints(self._count, ()), _WARINESS**step)
                self._unaided[step] = yield from group(graph)
            joined = np.equal(*self._unaided[step][answers[:, :2].T])
            scores[step] = (joined == answers[:, 2]).sum() - _STEP_ANSWERS * abs(step)
        return max(scores, key=scores.__getitem__)
