"""Decides what is remembered of claims and answers. It knows nothing of how claims are decided."""

from collections.abc import Collection

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.protocol.verify.constants import Constants
from rlgui.verify.default.matcher import Matcher
from rlgui.verify.default.neighbours import local_centre
from rlgui.verify.records import Record, Role


class Learning:
    """Gives roles to the samples in people's records, and has the matcher follow."""

    def __init__(self, matcher: Matcher, constants: Constants) -> None:
        self._matcher, self._references, self._constants = matcher, matcher.references, constants

    def unconfirmed(
        self, person: int, samples: Collection[int], margin: float, unknown: bool
    ) -> None:
        """Learns from a claim that has no answer so far.

        `margin` is how far it was from being accepted.
        """
        record, sure = self._references.records[person], self._constants.sure_margin
        rows = record.rows_of(samples) & (record.roles == Role.SEEN.value)
        if margin < -sure:
            record.roles[rows] = Role.ACCEPTED
            self._matcher.note_learned(person, int(rows.sum()))
        elif margin >= 0:
            record.roles[rows] = Role.REFUSED
            if unknown and margin > sure:
                self._references.add_strangers(person, rows)

    def set_aside(self, person: int, samples: Collection[int]) -> None:
        """Forget what was assumed of samples that now have an answer."""
        record = self._references.records[person]
        self._unlearn(person, record.rows_of(samples) & (record.roles != Role.ENROLLED))
        self._references.note_references(person)

    def confirm(self, person: int, samples: Collection[int], overturns: bool) -> None:
        """A Yes makes references at once, and clears the refusals that were more like them."""
        record = self._references.records[person]
        rows = record.rows_of(samples) & (record.roles != Role.ENROLLED)
        if overturns and rows.any():
            self._references.recognise(person, rows)
            refused = self._nearest(record, record.roles == Role.REFUSED, rows)
            self._reverse(person, refused, like=rows, unlike=record.is_reference)
        record.roles[rows] = Role.CONFIRMED
        self._matcher.note_learned(person, int(rows.sum()), shown_wrong=overturns)

    def deny(self, person: int, samples: Collection[int], unknown: bool, undo: bool) -> None:
        """A No marks an impostor. With `undo`, it takes away the references that spoke for them."""
        record = self._references.records[person]
        rows = record.rows_of(samples) & (record.roles != Role.ENROLLED)
        record.roles[rows] = Role.IMPOSTOR
        if unknown:
            self._references.add_strangers(person, rows)
        if undo and rows.any():
            confirmed = self._nearest(record, record.roles == Role.CONFIRMED, rows)
            # Against what was known before them, since wrong Yes answers vouch for each other.
            before = record.is_reference & (np.cumsum(confirmed) == 0)
            self._reverse(person, confirmed, like=record.roles == Role.IMPOSTOR, unlike=before)
            self._retreat(record, record.points[rows].mean(0))
        self._matcher.note_learned(person, int(rows.sum()), shown_wrong=undo)

    def _nearest(self, record: Record, candidates: Bools, answered: Bools) -> Bools:
        """Returns the few candidates that lie nearest to the answered rows."""
        centre, nearest = record.points[answered].mean(0), np.zeros(len(candidates), bool)
        if count := self._constants.undone:
            nearest[local_centre(record.points, candidates, centre, count, 0.0)[1]] = True
        return nearest

    def _reverse(self, person: int, candidates: Bools, like: Bools, unlike: Bools) -> None:
        """Unlearn the candidates that are nearer to the rows `like` than to the rows `unlike`."""
        points, distance = self._references.records[person].points, self._references.distance
        wrong = candidates.copy()
        for row in np.flatnonzero(candidates).tolist():
            wrong[row] = distance(points, like, points[row]) < distance(points, unlike, points[row])
        if (self._references.records[person].is_trusted & ~wrong).any():
            self._unlearn(person, wrong)

    def _retreat(self, record: Record, impostor: Floats) -> None:
        """Unlearn the unconfirmed references that lead from the trusted ones to the impostor."""
        centre = self._references.centre(record.points, record.is_trusted, impostor)
        way = impostor - centre
        led = (record.points - centre) @ way > self._constants.retreat * (way @ way)
        record.roles[led & (record.roles == Role.ACCEPTED)] = Role.SEEN

    def _unlearn(self, person: int, rows: Bools) -> None:
        self._references.drop_strangers(person, rows)
        self._references.records[person].roles[rows] = Role.SEEN
