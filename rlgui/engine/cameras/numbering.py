"""Gives groups of sightings their identities' numbers.

Each identity has an anchor: a sighting that was central to it when it was formed. A group takes
the number of the anchor in it, so numbers and names outlast answers, new footage and undo.
"""

from collections.abc import Callable

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.store.reid.site_log import Anchored


def identities_of(
    groups: Ints, centrality: Floats, anchors: dict[int, Anchored], new: Callable[[int], int]
) -> Ints:
    """`anchors` has the identities by the places of theirs. `new` makes one for an anchor."""
    numbers = np.zeros(groups.max() + 1, np.intp)
    for place, row in sorted(anchors.items(), key=lambda anchor: precedence(anchor[1])):
        numbers[groups[place]] = row.id
    order = np.lexsort((-centrality, groups))
    central = order[np.unique(groups[order], return_index=True)[1]]
    for group in sorted(np.flatnonzero(numbers == 0).tolist(), key=central.__getitem__):
        numbers[group] = new(int(central[group]))
    return np.asarray(numbers[groups])


def precedence(identity: Anchored) -> tuple[bool, int]:
    """Of several in one group, one that someone has described wins, and otherwise the oldest."""
    return is_described(identity), -identity.id


def is_described(identity: Anchored) -> bool:
    return bool(identity.name or identity.note or identity.entry_id)
