"""The gate of a site: it asks where an answer is expected to put the most sightings right."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import triu

from rlgui.arrays import Ints
from rlgui.reid.linking.grouping import Graph

_LARGEST_BISECTED = 400


class Doubt(NamedTuple):
    """Two sets of units may be wrongly apart, or wrongly together."""

    worth: float  # the chance of that, times the sightings that would then move
    first: Ints
    second: Ints


def doubts(graph: Graph, groups: Ints, most: int) -> list[Doubt]:
    """Returns the worthiest first."""
    order = np.argsort(groups, kind="stable")
    members: list[Ints] = np.split(order, np.cumsum(np.bincount(groups))[:-1])
    found = [*_merges(graph, groups, members, most), *_splits(graph, groups, members, most)]
    return sorted(found, key=lambda doubt: -doubt.worth)


def _merges(graph: Graph, groups: Ints, members: list[Ints], most: int) -> Iterator[Doubt]:
    between = graph.pooled(groups)
    same = triu(between.chances.multiply(between.compared.power(-1))).tocoo()
    worths = same.data * np.minimum(between.sizes[same.row], between.sizes[same.col])
    for at in np.argsort(-worths, kind="stable")[:most]:
        yield Doubt(float(worths[at]), members[same.row[at]], members[same.col[at]])


def _splits(graph: Graph, groups: Ints, members: list[Ints], most: int) -> Iterator[Doubt]:
    """Yields for the most doubtful groups their best cuts: of one unit, and where they are thin."""
    doubt = (graph.compared - graph.chances).tocoo()
    inner = groups[doubt.row] == groups[doubt.col]
    totals = np.bincount(groups[doubt.row[inner]], doubt.data[inner], len(members))
    for units in (
        members[at] for at in np.argsort(-totals, kind="stable")[:most] if totals[at] > 0
    ):
        if (count := len(units)) > _LARGEST_BISECTED:
            continue
        chances, compared = (
            each[units][:, units].toarray() for each in (graph.chances, graph.compared)
        )
        sides = np.eye(count)
        if count > 3:
            ranks = np.linalg.eigh(np.diag(chances.sum(1)) - chances)[1][:, :2]
            fiedler = ranks[:, ranks.std(0).argmax()].argsort().argsort()
            sides = np.vstack([sides, fiedler <= np.arange(1, count - 2)[:, None]])
        apart, pairs = (
            (sides @ each * (1 - sides)).sum(1) for each in (compared - chances, compared)
        )
        sizes = np.minimum(sides @ graph.sizes[units], (1 - sides) @ graph.sizes[units])
        # Many slight doubts about single pairs do not add up to a doubt about two large halves.
        worths = (apart / pairs.clip(1)) ** np.sqrt(sizes) * sizes
        side = sides[worths.argmax()] > 0
        yield Doubt(float(worths.max()), units[side], units[~side])
