"""Chooses which of a site's identities to ask about. Suggested names come first."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from rlgui.arrays import Bools
from rlgui.protocol.reid.records import Reason
from rlgui.reid.linking.linker import Linking, Question

_LEAST_WORTH = 0.02
_CONSIDERED = 60
Pairs = Iterable[tuple[int, int]]
Choice = tuple[Question, Reason]


def choose(
    linking: Linking,
    suggested: Bools,
    hidden: Bools,
    waiting: Pairs,
    skipped: Pairs,
    first_ever: bool,
) -> Iterator[Choice]:
    """Yields the best first."""
    skipped = list(skipped)
    candidates = chain(_names(linking, suggested), _doubts(linking, len(skipped)))
    worthy = (each for each in candidates if each[0].worth >= _LEAST_WORTH or first_ever)
    return _free(worthy, linking, hidden, waiting, skipped)


def choose_names(
    linking: Linking, suggested: Bools, hidden: Bools, waiting: Pairs, skipped: Pairs
) -> Iterator[Choice]:
    """Yields only the questions whether someone is a named person."""
    return _free(_names(linking, suggested), linking, hidden, waiting, skipped)


def _free(
    candidates: Iterable[Choice], linking: Linking, hidden: Bools, waiting: Pairs, skipped: Pairs
) -> Iterator[Choice]:
    """No two touch one group, since either answer could settle the other."""
    groups = linking.groups
    busy = {groups[at] for pair in waiting for at in pair}
    passed = {frozenset(groups[list(pair)]) for pair in skipped}
    for question, reason in candidates:
        first, second = (side[~hidden[side]] for side in question[:2])
        if len(first) and len(second) and linking.is_open(first[0], second[0]):
            pair = frozenset(groups[[first[0], second[0]]])
            if pair not in passed and not pair & busy:
                busy |= pair
                yield Question(first, second, question.worth), reason


def _names(linking: Linking, suggested: Bools) -> Iterator[Choice]:
    groups, counts = np.unique(linking.groups[suggested], return_counts=True)
    for group in groups[np.argsort(-counts, kind="stable")]:
        theirs = linking.groups == group
        named, others = (
            linking.best_first(np.flatnonzero(theirs & s)) for s in (~suggested, suggested)
        )
        yield Question(others, named, len(others)), Reason.NAME


def _doubts(linking: Linking, spare: int) -> Iterator[Choice]:
    for question in linking.questions(_CONSIDERED + spare):
        joined = linking.groups[question.first[0]] == linking.groups[question.second[0]]
        yield question, Reason.SPLIT if joined else Reason.MERGE
