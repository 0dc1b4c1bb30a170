"""Everyone's records in one feature space, arranged so that a search is quick."""

from collections.abc import Collection, Iterator

import numpy as np

from rlgui.arrays import Bools, Floats, State
from rlgui.protocol.verify.constants import Constants
from rlgui.verify.default.neighbours import (
    local_centre,
    nearest_landmarks,
    reference_distance,
    stranger_distance,
)
from rlgui.verify.default.space import Space
from rlgui.verify.records import Record

_FITTED_PEOPLE, _MEASURED_PEOPLE = 500, 64  # more would change little
_SHORTLIST = 8  # people who are searched in full
_RECOGNISED = 200  # strangers' samples that are looked at when someone gets new references
_LANDMARKS, _LAG = 3, 4
_LATEST = 50  # references, from which a person's deviations are taken


class References:
    """All of it follows from the records, and from the space as it was last fitted."""

    def __init__(self, records: dict[int, Record], width: int, constants: Constants) -> None:
        self.records, self._constants = records, constants
        self._locality = constants.neighbours, constants.sharpness
        self.space = Space.fit([np.zeros((1, width))], constants.shrinkage)
        self._pooled = np.ones(width)  # how far two of a person's samples usually differ
        self.usual = 1.0  # the usual distance of a sample from its person's local centre
        self.usual_rival = 1.0  # and from the nearest other person's
        self.people: list[int] = []
        self._rows: dict[int, int] = {}
        # A few points for each person, by which they are shortlisted.
        self._landmarks = np.zeros((0, _LANDMARKS, width), np.float32)
        self._deviations: dict[int, Floats] = {}
        self._strangers = np.zeros((constants.strangers, width), np.float32)
        self._stranger_samples = np.zeros(constants.strangers, np.int64)  # 0 in an empty row
        self._stranger_claims = np.zeros(constants.strangers, np.int64)

    def fit(self) -> Iterator[float]:
        """Fit the space to the references. Yields the share that is done."""
        records = list(self.records.values())
        fitted = records[:: len(records) // _FITTED_PEOPLE + 1]
        people = [record.references for record in fitted]
        self.space = self.fitted_space(people)
        steps = np.concatenate([_steps(own) for own in people])
        pooled = steps.mean(0) if len(steps) else np.zeros(len(self._pooled))
        # A feature that never varies says nothing, however it is scaled.
        self._pooled = np.where(pooled > 1e-100, pooled, np.inf)
        self.people, self._rows, self._landmarks = [], {}, self._landmarks[:0]
        yield from self.place(list(self.records))
        offsets = [_steps(record.points[record.is_reference]) for record in fitted]
        distances = np.concatenate(offsets).mean(1) ** 2 / 2
        self.usual = max(float(np.median(distances)), 1e-3) if len(distances) else 1.0
        self.usual_rival = self._usual_rival()
        self._stranger_samples[:] = 0
        unknown = [
            (sample, person)
            for person, record in self.records.items()
            for sample in record.samples[record.unknown].tolist()
        ]
        for sample, person in sorted(unknown)[-self._constants.strangers :]:
            record = self.records[person]
            self._add_stranger(person, sample, record.points[record.samples == sample][0])

    def fitted_space(self, people: list[Floats]) -> Space:
        return Space.fit(people, self._constants.shrinkage)

    def _usual_rival(self) -> float:
        if len(self.people) < self._constants.least_people:
            return self.usual * (1 + self._constants.generated_offset**2)
        distances = []
        for person in self.people[:: len(self.people) // _MEASURED_PEOPLE + 1]:
            record = self.records[person]
            for point in record.points[record.is_reference][-_LAG:]:
                distances.append(self.nearest_people(point, without=[person])[0][0])
        return float(np.median(distances))

    def place(self, people: Collection[int]) -> Iterator[float]:
        """Put these people's records into the space. Yields the share that is done."""
        new = [person for person in people if person not in self._rows]
        self._rows |= {person: row for row, person in enumerate(new, len(self.people))}
        self.people += new
        room = np.zeros((len(new), *self._landmarks.shape[1:]), np.float32)
        self._landmarks = np.concatenate([self._landmarks, room])
        for done, person in enumerate(people, 1):
            record = self.records[person]
            record.points = self.space.project(record.values)
            self.note_references(person)
            yield done / len(people)

    def note_references(self, person: int) -> None:
        """Call it whenever a person's references have changed."""
        record, count = self.records[person], self._constants.neighbours
        references, trusted = record.points[record.is_reference], record.points[record.is_trusted]
        landmarks = self._landmarks[self._rows[person]]
        for at, points in enumerate((references, references[-count:], trusted[-count // 4 :])):
            landmarks[at] = points.sum(0) / len(points)
        self._deviations.pop(person, None)

    def deviations(self, person: int) -> Floats:
        """How far the person's consecutive references differ, in each feature's own units."""
        if person not in self._deviations:
            record = self.records[person]
            steps = _steps(record.values[np.flatnonzero(record.is_reference)[-_LATEST:]])
            pooled = self._constants.pooled_samples
            total = steps.sum(0) + pooled * self._pooled
            self._deviations[person] = total / (len(steps) + pooled)
        return self._deviations[person]

    def distance(self, points: Floats, chosen: Bools, point: Floats) -> float:
        return local_centre(points, chosen, point, *self._locality)[0]

    def centre(self, points: Floats, chosen: Bools, point: Floats) -> Floats:
        """Returns the local centre, from which `distance` measures."""
        _, rows, weights = local_centre(points, chosen, point, *self._locality)
        return np.asarray(weights @ points[rows], np.float32)

    def nearest_people(self, point: Floats, without: Collection[int]) -> list[tuple[float, int]]:
        """Returns the distances to a shortlist of people, each with its person, nearest first."""
        found = []
        for row in nearest_landmarks(self._landmarks, point, _SHORTLIST + len(without)).tolist():
            if (person := self.people[row]) not in without:
                record = self.records[person]
                distance = reference_distance(record.points, record.roles, point, *self._locality)
                found.append((distance, person))
        return sorted(found)

    def stranger_distance(self, point: Floats, claimed: int) -> float:
        strangers = self._strangers, self._stranger_samples, self._stranger_claims
        return stranger_distance(*strangers, claimed, point, *self._locality)

    def add_strangers(self, claimed: int, rows: Bools) -> None:
        """These rows of a record become rivals of everyone else."""
        record = self.records[claimed]
        record.unknown[rows] = True
        for sample, point in zip(record.samples[rows].tolist(), record.points[rows], strict=True):
            self._add_stranger(claimed, sample, point)

    def drop_strangers(self, claimed: int, rows: Bools) -> None:
        record = self.records[claimed]
        for sample in record.samples[rows & record.unknown].tolist():
            self._stranger_samples[self._stranger_samples == sample] = 0
        record.unknown[rows] = False

    def recognise(self, person: int, rows: Bools) -> None:
        """Stop holding against a person the strangers' samples that are like these new references.

        They may have left those themselves, before they were enrolled or their new habit was known.
        """
        points, held = self.records[person].points, self._stranger_samples > 0
        for row in local_centre(self._strangers, held, points[rows].mean(0), _RECOGNISED, 0.0)[1]:
            if self.distance(points, rows, self._strangers[row]) < self.usual_rival:
                claimed = self.records[int(self._stranger_claims[row])]
                claimed.unknown &= claimed.samples != self._stranger_samples[row]
                self._stranger_samples[row] = 0

    def _add_stranger(self, claimed: int, sample: int, point: Floats) -> None:
        if len(self._strangers):
            row = self._stranger_samples.argmin()
            self._strangers[row] = point
            self._stranger_samples[row], self._stranger_claims[row] = sample, claimed

    def generated(self, person: int, count: int, rng: np.random.Generator) -> Floats:
        """Made-up samples of people who are somewhat like this one, for a site with few others."""
        references = self.records[person].references
        own = rng.choice(references, count)
        deviations = np.nan_to_num(self.deviations(person), posinf=0.0)
        thinness = 1 + self._constants.thin_evidence * (1 / len(references) + 1 / len(deviations))
        offsets = rng.normal(0, self._constants.generated_offset * thinness, own.shape)
        return np.asarray(own + offsets * deviations)

    def state(self) -> State:
        return {
            "space": self.space.state(),
            "pooled": self._pooled,
            "usual": self.usual,
            "usual_rival": self.usual_rival,
            "strangers": self._strangers,
            "stranger_samples": self._stranger_samples,
            "stranger_claims": self._stranger_claims,
        }

    def restore(self, state: State) -> None:
        self.space = Space(**state["space"])
        self._pooled, self.usual = state["pooled"], state["usual"]
        self.usual_rival = state["usual_rival"]
        self._strangers, self._stranger_samples = state["strangers"], state["stranger_samples"]
        self._stranger_claims = state["stranger_claims"]
        list(self.place(list(self.records)))


def _steps(samples: Floats) -> Floats:
    """How far the latest samples lie from those a little before, with which they share no window.

    Unlike a deviation from the mean, it is not swollen by drift or by a second pocket.
    """
    latest = samples[-_LATEST:]
    earlier = np.arange(len(latest)) - min(_LAG, len(latest) // 2)
    return np.asarray(np.abs(latest - latest[earlier]))
