"""The gate: which pairs to ask about, so that each answer settles the most."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.reid.linking.grouping import FORBIDDEN, Graph, centrality, pooled

# How quickly doubt falls as ties and cost part.
_SLOPE = 2.0
_STAKES = 0.4
_LARGEST_BISECTED = 400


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
