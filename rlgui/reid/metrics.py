"""CMC, mean average precision and open-set rates, under the public benchmarks' protocol."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rlgui.protocol.reid.steps import Action

RANKS = 1, 5, 10, 20


class Label(NamedTuple):
    person: Hashable
    camera: Hashable


class Retrieval(NamedTuple):
    cmc: dict[int, float]  # for each rank, the share of queries with a right match by then
    mean_average_precision: float
    queries: int
    without_match: int  # have no right match in the gallery, and count in no figure
    trapezoid_precision: float  # mAP as the Market-1501 and MARS kits work it out


class Share(NamedTuple):
    part: int
    total: int

    @property
    def value(self) -> float:
        return self.part / self.total if self.total else float("nan")


class OpenSet(NamedTuple):
    """It says what was decided about each query's first candidate."""

    absent_same: Share  # of the queries with no match in the gallery
    match_same: Share  # of the others; the first candidate must be the right one
    unsure: Share  # of all


def retrieval(rankings: Iterable[tuple[Label, Sequence[Label]]]) -> Retrieval:
    """Returns each query with its gallery, best first.

    Its own person in its own camera is passed over.
    """
    firsts, precisions, trapezoids, without_match = [], [], [], 0
    for query, gallery in rankings:
        right = [label.person == query.person for label in gallery if label != query]
        if len(places := np.flatnonzero(right) + 1):
            firsts.append(places[0])
            hits = np.arange(1, len(places) + 1)
            precisions.append(np.mean(hits / places))
            before = np.where(places > 1, (hits - 1) / (places - 1).clip(1), 1)
            trapezoids.append((precisions[-1] + before.mean()) / 2)
        else:
            without_match += 1
    count = max(len(firsts), 1)
    cmc = {rank: sum(int(first <= rank) for first in firsts) / count for rank in RANKS}
    plain, trapezoid = (float(sum(each) / count) for each in (precisions, trapezoids))
    return Retrieval(cmc, plain, len(firsts), without_match, trapezoid)


def open_set(rankings: Iterable[tuple[Label, Sequence[tuple[Label, Action]]]]) -> OpenSet:
    """Rates rankings that are as for `retrieval`, with the decision on each candidate."""
    absent, present, unsure = [], [], []
    for query, gallery in rankings:
        if not (others := [(label, decision) for label, decision in gallery if label != query]):
            continue
        first, decision = others[0]
        unsure.append(decision == Action.UNSURE)
        if any(label.person == query.person for label, _ in others):
            present.append(decision == Action.SAME and first.person == query.person)
        else:
            absent.append(decision == Action.SAME)
    return OpenSet(*(Share(int(sum(each)), len(each)) for each in (absent, present, unsure)))
