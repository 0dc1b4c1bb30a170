"""CMC and mean average precision, under the protocol that the public benchmarks share."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

RANKS = 1, 5, 10, 20


class Label(NamedTuple):
    person: Hashable
    camera: Hashable


class Retrieval(NamedTuple):
    cmc: dict[int, float]  # for each rank, the share of queries with a right match by then
    mean_average_precision: float
    queries: int
    without_match: int  # have no right match in the gallery, and count in neither figure


def retrieval(rankings: Iterable[tuple[Label, Sequence[Label]]]) -> Retrieval:
    """Each query with its gallery, best first. Its own person in its own camera is passed over."""
    firsts, precisions, without_match = [], [], 0
    for query, gallery in rankings:
        right = [label.person == query.person for label in gallery if label != query]
        if len(places := np.flatnonzero(right) + 1):
            firsts.append(places[0])
            precisions.append(np.mean(np.arange(1, len(places) + 1) / places))
        else:
            without_match += 1
    count = max(len(firsts), 1)
    cmc = {rank: sum(int(first <= rank) for first in firsts) / count for rank in RANKS}
    return Retrieval(cmc, float(sum(precisions) / count), len(firsts), without_match)
