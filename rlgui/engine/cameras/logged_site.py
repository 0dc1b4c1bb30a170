"""Reads a site's identities from the log as the linker's groups, and writes new groups back."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.engine.cameras.naming import Joining, is_named, only_suggested
from rlgui.engine.cameras.numbering import identities_of, precedence
from rlgui.protocol.reid.case import Change
from rlgui.protocol.reid.settings import ERASED
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.lineup import MOST_MEMBERS
from rlgui.reid.linking.linker import FREE, Linking
from rlgui.store.reid.journal import CameraJournal
from rlgui.store.reid.site_log import Anchored, SiteLog

_UNSETTLED = 64


class LoggedSite:
    """The log knows a sighting by its number, and the models by its place among those in use."""

    def __init__(self, site: SiteLog, cameras: Ints) -> None:
        rows = site.rows("identity_id", "footage_id", "replaced", "start", "end")
        table = np.array(list(map(tuple, rows)), float).reshape(-1, 5)
        self._identities, self._footage = np.nan_to_num(table[:, :2], nan=FREE).astype(np.intp).T
        self._replaced, self._spans = table[:, 2] == 1, table[:, 3:]
        self._edits, anchors = site.edits(), site.anchors()
        # One that was replaced stays for as long as a name or a number goes with it.
        kept = ~self._replaced
        kept[[row.anchor for row in anchors]] = True
        self.numbers: Ints = np.flatnonzero(kept & (cameras != ERASED))
        self._places = np.full(len(kept), -1)
        self._places[self.numbers] = np.arange(len(self.numbers))
        # After a split and its undo, two identities can have one anchor.
        ranked = sorted(anchors, key=precedence)
        places = self._places[[row.anchor for row in ranked]].tolist()
        self.anchors: dict[int, Anchored] = {
            at: row for at, row in zip(places, ranked, strict=True) if at >= 0
        }
        self.dismissals = {each.id for each in self._edits if each.kind == Change.DISMISS}
        self.people: Bools = ~np.isin(self.numbers, list(site.dismissed()))

    @property
    def hidden(self) -> Bools:
        """Says of each whether it has been replaced, or is no person."""
        return np.asarray(self._replaced[self.numbers] | ~self.people)

    @property
    def timing(self) -> tuple[Ints, Floats]:
        """Returns each one's video or −1, and its seconds in that."""
        untimed = np.isnan(self._spans[:, 0]) | self._replaced
        return np.where(untimed, -1, self._footage)[self.numbers], self._spans[self.numbers]

    def placed(self, numbers: Iterable[int]) -> list[int]:
        """Returns the places of those that are in use."""
        places = self._places[[number for number in numbers if number < len(self._places)]]
        return list(places[places >= 0].tolist())

    def by_place(self, constraints: Iterable[Constraint]) -> list[Constraint]:
        return [
            c._replace(first=self.placed(c.first), second=self.placed(c.second))
            for c in constraints
        ]

    def groups(self, settled: Constraints, changed: Sequence[Constraint]) -> Ints:
        """Returns the logged groups, with `FREE` for what is new or is to be linked anew.

        An answer or an edit frees all of a small site, and of a large one the groups that it names.
        """
        groups: Ints = self._identities[self.numbers]
        if changed and len(groups) <= MOST_MEMBERS:
            return np.full_like(groups, FREE)
        for row in self.anchors.values():
            if row.suggests:
                groups[groups == row.id] = row.suggests
        touched = self.placed(chain.from_iterable((*each.first, *each.second) for each in changed))
        groups[np.isin(groups, groups[[*touched, *settled.broken_by(groups)]])] = FREE
        return groups

    def unsettled(self) -> Ints:
        """Returns the newest that have no name. Those who come after them may show who they are."""
        named = [row.id for row in self.anchors.values() if is_named(row)]
        unnamed = np.flatnonzero(~np.isin(self._identities[self.numbers], named))
        return unnamed if len(self.numbers) <= MOST_MEMBERS else unnamed[-_UNSETTLED:]

    def write(
        self,
        linking: Linking,
        journal: CameraJournal,
        constraints: Sequence[Constraint],
        confirmed: Sequence[tuple[list[int], list[int]]],
    ) -> Bools:
        """Logs each sighting's identity, and returns which are only suggested for a name."""
        numbers, anchors, groups = self.numbers, self.anchors, linking.groups
        suggested = only_suggested(groups, anchors, self._joinings(constraints, confirmed))
        parts = np.unique(2 * groups + suggested, return_inverse=True)[1]
        found = identities_of(
            parts, linking.merit, anchors, lambda at: journal.identity(int(numbers[at]))
        )
        # One that is not in use keeps its last identity, by which an erasure finds it.
        moved = np.flatnonzero(found != self._identities[numbers])
        journal.change({int(numbers[at]): {"identity_id": int(found[at])} for at in moved})
        sureness = linking.sureness().items()
        journal.change({int(numbers[at]): {"sureness": float(each)} for at, each in sureness})
        named = {groups[at]: int(found[at]) for at, row in anchors.items() if is_named(row)}
        now: dict[int, int | None] = {row.id: None for row in anchors.values() if row.suggests}
        journal.suggest(
            now | {int(found[at]): named[groups[at]] for at in np.flatnonzero(suggested)}
        )
        journal.commit()
        return suggested

    def _joinings(
        self, constraints: Sequence[Constraint], confirmed: Sequence[tuple[list[int], list[int]]]
    ) -> list[Joining]:
        """Returns what operators have put together: by a merge, by a Yes, or by naming it."""
        sets = [(each.first, each.first) for each in constraints if len(each.first) > 1]
        sets += [((first[0], second[0]), (*first, *second)) for first, second in confirmed]
        anchors = {row.id: row.anchor for row in self.anchors.values()}
        for edit in self._edits:
            if edit.kind == Change.DESCRIBE and edit.identity_id in anchors:
                sets.append(([anchors[edit.identity_id]], edit.first))
        return [
            Joining(set(self.placed(about)), set(self.placed(self._with_recuts(members))))
            for about, members in sets
        ]

    def _with_recuts(self, numbers: Sequence[int]) -> list[int]:
        """Footage that has been cut anew shows the same people at the same times."""
        found, (starts, ends) = list(numbers), self._spans.T
        for old in (number for number in numbers if self._replaced[number]):
            during = (starts < ends[old]) & (ends > starts[old])
            found += np.flatnonzero(during & (self._footage == self._footage[old])).tolist()
        return found
