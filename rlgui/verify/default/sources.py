"""Tells whether samples that came under one name are from one source. It needs no trained model."""

from collections.abc import Collection

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.protocol.verify.constants import Constants
from rlgui.verify.default.neighbours import squared_distances
from rlgui.verify.default.references import References
from rlgui.verify.records import Record, Role


class Sources:
    """Each method changes nothing, and `samples` are the ids of the claim that is asked about."""

    def __init__(self, references: References, constants: Constants) -> None:
        self._references, self._constants = references, constants

    def nearly_a_copy(self, person: int, values: Floats, point: Floats) -> bool:
        """Whether the sample is nearer to an earlier one than anybody can repeat themselves."""
        record, deviations = self._references.records[person], self._references.deviations(person)
        nearest = squared_distances(record.points, np.ones(len(record.roles), bool), point).argmin()
        offsets = (np.abs(values - record.values[nearest]) / deviations)[deviations < np.inf]
        if not len(offsets):
            return False
        # With few features, honest samples can lie close.
        by_chance = self._constants.copy_by_chance ** (1 / len(offsets))
        return bool(offsets.sum() < min(self._constants.near_copy, by_chance) * len(offsets))

    def is_one_of_a_run(self, person: int, samples: Collection[int], point: Floats) -> bool:
        """Whether the sample is like the claims just before it that the model did not take up."""
        record = self._references.records[person]
        latest = self._latest(record, samples)
        latest &= (record.roles != Role.ENROLLED) & (record.roles != Role.ACCEPTED)
        distance = self._references.distance(record.points, latest, point)
        return distance < self._constants.one_source * self._references.usual

    def was_just_answered(self, person: int, samples: Collection[int], point: Floats) -> bool:
        """Whether the sample is as like the name's latest answered claims as like the enrolment."""
        record, distance = self._references.records[person], self._references.distance
        answered = record.is_answered & self._latest(record, samples)
        enrolled = distance(record.points, record.roles == Role.ENROLLED, point)
        return distance(record.points, answered, point) < self._constants.one_source * enrolled

    def keeps_failing(self, record: Record) -> bool:
        """Says whether the latest refusals are nearly all as alike as one person's samples."""
        half = self._constants.many_refusals // 2  # far enough apart to be of two episodes
        latest = record.points[np.flatnonzero(record.is_refused)[-2 * half :]]
        if len(latest) < 2 * half:
            return False
        scatter = np.sort(np.abs(latest[half:] - latest[:half]).sum(1))[-2] / latest.shape[1]
        return bool(scatter**2 / 2 < self._constants.one_source * self._references.usual)

    def run_of_noes(self, record: Record) -> Bools:
        """Returns the latest answered samples, if they came one after another and all got a No."""
        length, run = self._constants.run, np.zeros(len(record.roles), bool)
        rows = np.flatnonzero(record.is_answered)[-2 * length :]
        rows = rows[rows > rows[record.roles[rows] == Role.CONFIRMED.value].max(initial=-1)]
        run[rows] = len(rows) > length and rows[-1] - rows[-1 - length] <= 2 * length
        return run

    def _latest(self, record: Record, samples: Collection[int]) -> Bools:
        latest = np.zeros(len(record.roles), bool)
        latest[np.flatnonzero(~record.rows_of(samples))[-self._constants.run :]] = True
        return latest
