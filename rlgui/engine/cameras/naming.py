"""Keeps a name from the sightings that no operator has put under it. They are only suggested."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Ints
from rlgui.reid.constraints import Constraint
from rlgui.store.reid.site_log import Anchored


class Joining(NamedTuple):
    """If any sighting in `about` bears a name, an operator has put all of `members` under it."""

    about: set[int]
    members: set[int]


def is_named(identity: Anchored) -> bool:
    return bool(identity.name or identity.entry_id)


def kept_apart(anchors: dict[int, Anchored]) -> Iterable[Constraint]:
    """Two that were given different names are two people, until someone merges them."""
    named = [(place, row.entry_id or row.name) for place, row in anchors.items() if is_named(row)]
    for at, (place, who) in enumerate(named):
        yield Constraint((place,), [other for other, theirs in named[:at] if theirs != who])


def only_suggested(
    groups: Ints, anchors: dict[int, Anchored], joinings: Sequence[Joining]
) -> Bools:
    """Says of each sighting whether it is in a named group on the agent's word alone."""
    suggested = np.zeros(len(groups), bool)
    named = np.array([place for place, row in anchors.items() if is_named(row)], np.intp)
    for group in np.unique(groups[named]):
        vouched, left = set(named[groups[named] == group].tolist()), list(joinings)
        while reached := [each for each in left if not vouched.isdisjoint(each.about)]:
            left = [each for each in left if vouched.isdisjoint(each.about)]
            vouched = vouched.union(*(each.members for each in reached))
        theirs = np.flatnonzero(groups == group)
        suggested[theirs] = ~np.isin(theirs, list(vouched))
    return suggested
