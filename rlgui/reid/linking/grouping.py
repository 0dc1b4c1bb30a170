"""Finds the groups within which pairs are more likely one person than not."""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job, Progress

_MOST_PASSES, _MERGES_AT_ONCE = 5, 200
_LARGE_GROUPS = 5, 20  # from the first size to the second, the chance that joining needs halves


@dataclass(frozen=True)
class Graph:
    """Its nodes are units: tracklets that are surely one person count as one."""

    chances: csr_array  # that two tracklets are one person, summed over the pairs between two units
    compared: csr_array  # how many such pairs the agent has judged
    barred: csr_array  # between units that cannot be one person
    sizes: Floats

    def pooled(self, groups: Ints) -> "Graph":
        tables = (_pooled(each, groups) for each in (self.chances, self.compared, self.barred))
        return Graph(
            next(tables), next(tables), next(tables), np.bincount(groups, self.sizes).astype(float)
        )

    def gains(self, least: float) -> csr_array:
        """Returns what joining two units is worth, where any chain of gains leads between them."""
        pairs = self.compared.tocoo()
        needed = _needed(least, np.maximum(self.sizes[pairs.row], self.sizes[pairs.col]))
        costs = csr_array((needed * pairs.data, (pairs.row, pairs.col)), pairs.shape)
        gains = (self.chances - costs).tocoo()
        parts = connected_components(gains > 0, directed=False)[1]
        kept = parts[gains.row] == parts[gains.col]
        return csr_array((gains.data[kept], (gains.row[kept], gains.col[kept])), gains.shape)


def group(graph: Graph, least: float, fixed: Bools) -> Job[Ints]:
    """Returns each unit's group. `least` is the mean chance that joining a small group needs.

    Units that are `fixed` can take in others, but are not joined to each other.
    """
    groups: Ints = np.arange(len(graph.sizes))
    for _ in range(_MOST_PASSES):
        before, is_fixed = groups, np.bincount(groups, fixed) > 0
        groups = (yield from _merged(graph.pooled(groups), least, is_fixed))[groups]
        _move(graph, least, groups, fixed)
        groups = np.unique(groups, return_inverse=True)[1]
        if np.array_equal(groups, before):
            break
    return groups


def _needed(least: float, sizes: Floats) -> Floats:
    """Many weak likenesses to one group say more than each of them does."""
    return np.asarray(least * np.sqrt(_LARGE_GROUPS[0] / sizes.clip(*_LARGE_GROUPS)))


def _pooled(weights: csr_array, groups: Ints) -> csr_array:
    cells, count = weights.tocoo(), groups.max() + 1
    first, second = groups[cells.row], groups[cells.col]
    across = first != second
    return coo_array((cells.data[across], (first[across], second[across])), (count, count)).tocsr()


def _row(weights: csr_array, at: int) -> tuple[Ints, Floats]:
    span = slice(*weights.indptr[at : at + 2])
    return weights.indices[span], weights.data[span]


def _merged(graph: Graph, least: float, fixed: Bools) -> Job[Ints]:
    """Does average linkage, the likeliest pair of groups first."""
    sizes, fixed, into = graph.sizes.tolist(), fixed.copy(), np.arange(len(graph.sizes))
    ties, bars = dict[int, dict[int, float]](), dict[int, set[int]]()
    gains = graph.gains(least)
    for at in np.flatnonzero(np.diff(gains.indptr)).tolist():
        ties[at] = dict(zip(*(each.tolist() for each in _row(gains, at)), strict=True))
        bars[at] = set(_row(graph.barred, at)[0].tolist())

    def gain(one: int, other: int) -> float:
        return float(ties[one][other] / (sizes[one] * sizes[other]))

    heap = [(-c, a, b) for a in ties for b in ties[a] if a < b and (c := gain(a, b)) > 0]
    heapq.heapify(heap)
    while heap:
        was, kept, gone = heapq.heappop(heap)
        if gone not in ties.get(kept, ()) or gain(kept, gone) != -was:
            continue
        if gone in bars[kept] or (fixed[kept] and fixed[gone]):
            continue
        for other, weight in ties.pop(gone).items():
            del ties[other][gone]
            if other != kept:
                ties[kept][other] = ties[other][kept] = ties[kept].get(other, 0) + weight
        for other in bars.pop(gone) & bars.keys():
            bars[other].add(kept)
            bars[kept].add(other)
        into[gone], sizes[kept] = kept, sizes[kept] + sizes[gone]
        fixed[kept] |= fixed[gone]
        for other in ties[kept]:
            if (now := gain(kept, other)) > 0:
                heapq.heappush(heap, (-now, kept, other))
        if len(ties) % _MERGES_AT_ONCE == 0:
            yield Progress("Linking")
    while (into != into[into]).any():
        into = into[into]
    return into


def _move(graph: Graph, least: float, groups: Ints, fixed: Bools) -> None:
    """Gives each unit to the group that suits it best, or to none."""
    count, sizes = len(groups), np.bincount(groups, graph.sizes, 2 * len(groups))
    for mover in np.flatnonzero((np.diff(graph.compared.indptr) > 0) & ~fixed).tolist():
        (others, pairs), (liked, chances) = _row(graph.compared, mover), _row(graph.chances, mover)
        near = np.r_[groups[mover], count + mover, groups[others], groups[liked]]
        options, places = np.unique(near, return_inverse=True)
        sizes[groups[mover]] -= graph.sizes[mover]
        needed = _needed(least, np.maximum(sizes[groups[others]], graph.sizes[mover]))
        sums = np.bincount(places, np.r_[0, 0, -needed * pairs, chances])
        sums[np.isin(options, groups[_row(graph.barred, mover)[0]])] = -np.inf
        if sums.max() > sums[places[0]] + 1e-9:
            groups[mover] = options[sums.argmax()]
        sizes[groups[mover]] += graph.sizes[mover]
