"""Finds the groups whose inner ties outweigh a cost that grows with their size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from rlgui.arrays import Floats, Ints
from rlgui.jobs import Job, Progress
from rlgui.reid.episode import dot, unit
from rlgui.reid.linking.affinity import Affinities
from rlgui.reid.linking.constraints import Constraints

FORBIDDEN = -1e6
_COST, _GROWTH, _GROWTH_BY_REPEATS = 0.24, 0.8, -0.22
# Plain merges go first, so that doubtful ones are judged between whole groups.
_AS_PLAIN, _MOST_PASSES = 0.6, 10
# Someone who never passed a camera has many weak ties to whoever there is least unlike them.
# Larger groups have truer means, and must be more alike.
_LEAST_COSINE, _COSINE_BY_SIZE = 0.2, 0.08


@dataclass(frozen=True)
class Graph:
    """This is a graph of units: the tracklets that answers have joined count as one."""

    weights: csr_array
    sums: Floats  # of their points
    sizes: Floats
    repeats: float
    wariness: float  # multiplies the cost

    @classmethod
    def of(cls, affinities: Affinities, settled: Constraints, wariness: float = 1.0) -> "Graph":
        sizes = np.bincount(settled.units).astype(float)
        weights = pooled(affinities.weights, settled.units).tocoo()
        places = np.r_[weights.row, settled.apart[:, 0]], np.r_[weights.col, settled.apart[:, 1]]
        values = np.r_[weights.data, np.full(len(settled.apart), FORBIDDEN)]
        return cls(
            csr_array((values, places), weights.shape),
            _summed(affinities.points, settled.units),
            sizes,
            affinities.repeats,
            wariness,
        )

    def cost(self, first: Any, second: Any) -> Any:
        """Returns the cost of joining groups of these sizes, in ties between them."""
        growth = _GROWTH + _GROWTH_BY_REPEATS * np.log(self.repeats)
        grown = (first + second) ** (1 + growth) - first ** (1 + growth) - second ** (1 + growth)
        return self.wariness * _COST / self.repeats * grown / growth / 2


def group(graph: Graph) -> Job[Ints]:
    """Returns each unit's group."""
    groups: Ints = np.arange(len(graph.sizes))
    for _ in range(_MOST_PASSES):
        groups = yield from _merged(graph, groups)
        yield Progress("Linking")
        if not _move(graph, groups):
            break
    return np.unique(groups, return_inverse=True)[1]


def pooled(weights: csr_array, groups: Ints) -> csr_array:
    """Returns the ties between groups."""
    affinities, count = weights.tocoo(), groups.max() + 1
    first, second = groups[affinities.row], groups[affinities.col]
    across = first != second
    return coo_array(
        (affinities.data[across], (first[across], second[across])), (count, count)
    ).tocsr()


def _summed(points: Floats, groups: Ints) -> Floats:
    members = csr_array((np.ones(len(groups), points.dtype), (groups, np.arange(len(groups)))))
    return np.asarray(members @ points)


def _merged(graph: Graph, groups: Ints) -> Job[Ints]:
    groups = np.unique(groups, return_inverse=True)[1]
    between, sizes = pooled(graph.weights, groups), np.bincount(groups, graph.sizes)
    sums = _summed(graph.sums, groups)
    while True:
        yield Progress("Linking")
        affinities = between.tocoo()
        strong = np.flatnonzero(
            (affinities.row < affinities.col) & (affinities.data > graph.cost(1, 1))
        )
        first, second = affinities.row[strong], affinities.col[strong]
        gains = affinities.data[strong] - graph.cost(sizes[first], sizes[second])
        gains /= np.sqrt(sizes[first] * sizes[second])
        worthwhile = np.flatnonzero(gains > 0)
        cosines = dot(unit(sums[first[worthwhile]]), unit(sums[second[worthwhile]]))
        least = np.minimum(sizes[first[worthwhile]], sizes[second[worthwhile]]).clip(max=20)
        gains[worthwhile[cosines < _LEAST_COSINE + _COSINE_BY_SIZE * np.log(least)]] = 0
        if (best := gains.max(initial=0)) <= 0:
            return groups
        plain = np.flatnonzero(gains > _AS_PLAIN * best)
        into, seen = np.arange(len(sizes)), set[int]()
        for at in plain[np.argsort(-gains[plain], kind="stable")]:
            if seen.isdisjoint(pair := (first[at], second[at])):
                into[pair[1]] = pair[0]
            seen.update(pair)
        into = np.unique(into, return_inverse=True)[1]
        groups, between, sizes = into[groups], pooled(between, into), np.bincount(into, sizes)
        sums = _summed(sums, into)


def _move(graph: Graph, groups: Ints) -> bool:
    """Gives each unit to the group that suits it best, or to none. Says whether any moved."""
    weights, count, moved = graph.weights, len(groups), False
    sizes = np.bincount(groups, graph.sizes, 2 * count)
    affinities = weights.tocoo()
    towards = (
        coo_array((affinities.data, (affinities.row, groups[affinities.col])), (count, count))
        .tocsr()
        .tocoo()
    )
    own = towards.col == groups[towards.row]
    mine = graph.sizes[towards.row]
    gains = towards.data - graph.cost(mine, sizes[towards.col] - own * mine)
    staying, leaving = -graph.cost(graph.sizes, sizes[groups] - graph.sizes), np.zeros(count)
    staying[towards.row[own]] = gains[own]
    np.maximum.at(leaving, towards.row[~own], gains[~own])
    for mover in np.flatnonzero(leaving > staying + 1e-9).tolist():
        span, size = slice(*weights.indptr[mover : mover + 2]), graph.sizes[mover]
        sizes[groups[mover]] -= size
        near = np.r_[groups[mover], count + mover, groups[weights.indices[span]]]
        options, places = np.unique(near, return_inverse=True)
        gains = np.bincount(places, np.r_[0, 0, weights.data[span]]) - graph.cost(
            size, sizes[options]
        )
        if gains.max() > gains[places[0]] + 1e-9:
            groups[mover], moved = options[gains.argmax()], True
        sizes[groups[mover]] += size
    return moved


def centrality(weights: csr_array, groups: Ints) -> Floats:
    """How strongly each one is tied to the rest of its group."""
    affinities = weights.tocoo()
    inner = groups[affinities.row] == groups[affinities.col]
    return np.bincount(affinities.row[inner], affinities.data[inner], len(groups)).astype(float)
