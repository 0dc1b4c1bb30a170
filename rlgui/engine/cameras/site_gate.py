"""Chooses which of a site's identities to ask about. Suggested names come first."""

from collections.abc import Iterable, Iterator

import numpy as np

from rlgui.arrays import Bools
from rlgui.protocol.reid.records import Reason
from rlgui.reid.linking.linker import Linking, Question

_LEAST_WORTH = 0.02
_CONSIDERED = 60


def choose(
    linking: Linking,
    suggested: Bools,
    hidden: Bools,
    waiting: Iterable[tuple[int, int]],
    skipped: Iterable[tuple[int, int]],
    first_ever: bool,
) -> Iterator[tuple[Question, Reason]]:
    """Yields the best first. No two touch one group, since either answer could settle the other."""
    groups = linking.groups
    busy = {groups[at] for pair in waiting for at in pair}
    passed = {frozenset(groups[list(pair)]) for pair in skipped}
    for question, reason in _candidates(linking, suggested, len(passed)):
        first, second = (side[~hidden[side]] for side in question[:2])
        if not (len(first) and len(second) and linking.is_open(first[0], second[0])):
            continue
        pair = frozenset(groups[[first[0], second[0]]])
        if (
            (question.worth >= _LEAST_WORTH or first_ever)
            and pair not in passed
            and not pair & busy
        ):
            busy |= pair
            yield Question(first, second, question.worth), reason


def _candidates(
    linking: Linking, suggested: Bools, spare: int
) -> Iterator[tuple[Question, Reason]]:
    groups, counts = np.unique(linking.groups[suggested], return_counts=True)
    for group in groups[np.argsort(-counts, kind="stable")]:
        theirs = linking.groups == group
        named, others = (
            linking.best_first(np.flatnonzero(theirs & s)) for s in (~suggested, suggested)
        )
        yield Question(others, named, len(others)), Reason.NAME
    for question in linking.questions(_CONSIDERED + spare):
        joined = linking.groups[question.first[0]] == linking.groups[question.second[0]]
        yield question, Reason.SPLIT if joined else Reason.MERGE
