"""Weighs the evidence that a sample is not a person's. It knows nothing of decisions."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints, State
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Settings
from rlgui.verify.default.calibration import STAND_INS, Calibration
from rlgui.verify.default.forests import Forests, vote
from rlgui.verify.default.neighbours import local_centre, own_distance
from rlgui.verify.default.references import References
from rlgui.verify.records import Record, Role
from rlgui.verify.trees.forest import Forest

# Up to so many people, every enrolment refits the space. Then it takes a quarter more of them.
_ALWAYS_REFITTED, _GROWTH = 64, 1.25
_CLAIMS_TO_UPDATE = 20
# One trial scores a few samples each of a few stand-ins, with a small forest that lacks them.
_TRIAL_PEOPLE, _TRIAL_SCORES, _TRIAL_OWN, _TRIAL_TREES = 4, 8, 2, 10


class MatchEvidence(NamedTuple):
    """It says what the matcher makes of one sample as one person's."""

    evidence: float  # the log odds that it is not theirs
    own_score: float  # the part of it that rests on their references
    distance: float  # from the person's local centre
    unknown: bool  # whether it is unlike every other enrolled person, too
    leaves: Ints
    tree_outputs: Floats


class Matcher:
    """Adds up the forest's vote, a comparison with the nearest rivals, and the plain distance."""

    def __init__(self, records: dict[int, Record], width: int, settings: Settings) -> None:
        self._records, self._settings, self._constants = records, settings, settings.constants
        self.references = References(records, width, settings.constants)
        self.forests = Forests(self.references, settings)
        self.calibration = Calibration()
        self._rng = np.random.default_rng([settings.seed, 3])
        self._fitted_people = 0

    def enrol(self, people: Collection[int]) -> Iterator[float]:
        """Take in the new records of these people. Yields the share that is done."""
        count = len(self._records)
        due = count <= _ALWAYS_REFITTED or count >= _GROWTH * self._fitted_people
        # Where edits are the only way to learn, a new space would lose them.
        if due and not (self._settings.edits_only and self.calibration.seen):
            yield from self.fit()
        else:
            self.forests.drop(people)
            yield from self.references.place(people)
        for person in people:
            self.references.recognise(person, self._records[person].is_reference)
            yield 1.0
        # Such forests are grown now, while no answer can have reached the records.
        for person in self._records if self._settings.edits_only else ():
            self.forests.use(person)
            yield 1.0

    def fit(self) -> Iterator[float]:
        """Derive everything from the records anew. Yields the share that is done."""
        yield from (share / 2 for share in self.references.fit())
        self.forests.drop(self._records)
        self._fitted_people = len(self._records)
        if self._settings.edits_only:
            return
        trials = STAND_INS // _TRIAL_SCORES
        for done in range(trials):
            self._run_trial()
            yield 0.5 + done / trials / 2
        self.calibration.update(self._constants)

    def compare(self, person: int, values: Floats, point: Floats) -> MatchEvidence:
        """Changes nothing."""
        found = self._scored(person, values, point, self.forests.of(person))
        return found._replace(evidence=found.evidence - self.calibration.cut)

    def note_claim(self, evidence: float, sample: int) -> None:
        """Keep the calibration in step with the claims."""
        calibration = self.calibration
        calibration.add_claim(evidence + calibration.cut, sample)
        if calibration.seen % _CLAIMS_TO_UPDATE == 0 and not self._settings.edits_only:
            self._run_trial()
            self.calibration.update(self._constants)

    def note_learned(self, person: int, samples: int, shown_wrong: bool = False) -> None:
        """Keep the trees in step with a record. Those `shown_wrong` are regrown sooner."""
        self._records[person].trim(self._constants)
        self.references.note_references(person)
        self.forests.refresh(person, samples + (self._constants.haste if shown_wrong else 0))

    def own_score(
        self, person: int, values: Floats, point: Floats, references: Bools
    ) -> tuple[float, float]:
        """The evidence's share from some of a person's references, and the distance to those."""
        constants, record = self._constants, self._records[person]
        distance, rows, weights = local_centre(
            record.points, references, point, constants.neighbours, constants.sharpness
        )
        plain = own_distance(
            record.values, rows, weights, values, self.references.deviations(person)
        )
        score = constants.rival_weight * math.log(distance) + constants.own_weight * math.log(plain)
        return score, distance

    def _scored(
        self,
        person: int,
        values: Floats,
        point: Floats,
        forest: Forest,
        without: Collection[int] = (),
    ) -> MatchEvidence:
        constants, references, record = self._constants, self.references, self._records[person]
        leaves, outputs, output = vote(forest, point)
        people = [distance for distance, _ in references.nearest_people(point, (person, *without))]
        impostors = references.distance(record.points, record.roles == Role.IMPOSTOR.value, point)
        own, distance = self.own_score(person, values, point, record.is_reference)
        others = [*people, impostors, references.stranger_distance(point, person)]
        rivals = self._mean_rival(others, distance)
        if people and people[0] > constants.farthest_rival * references.usual_rival:
            # Where nobody else has been, as in a new pocket, anyone would seem to be the one person
            # who has. So the sample must also pass among the rivals that they have at home.
            home = self._taken_home(record, point)
            at_home = [
                distance for distance, _ in references.nearest_people(home, (person, *without))
            ]
            rivals = min(rivals, self._mean_rival(at_home, distance))
            output = max(output, vote(forest, home)[2])
        trees = constants.tree_weight * math.log(output / (1 - output))
        evidence = trees + own - constants.rival_weight * math.log(rivals)
        next_nearest = self._mean_rival([*people[1:], distance], distance)
        unknown = not people or people[0] > constants.clearly_nearer * next_nearest
        return MatchEvidence(evidence, own, distance, unknown, leaves, outputs)

    def _taken_home(self, record: Record, point: Floats) -> Floats:
        """Returns the point, moved as far as its local centre lies from the person's enrolment."""
        centre = self.references.centre(record.points, record.is_reference, point)
        enrolled = record.points[record.roles == Role.ENROLLED]
        return point - centre + enrolled.mean(0) if len(enrolled) else point

    def _mean_rival(self, distances: list[float], own: float) -> float:
        """Returns how far the nearest others lie, of whom the very nearest counts most.

        Being far from everyone else is no merit, so none lies much farther than rivals usually do.
        """
        constants = self._constants
        farthest = max(constants.farthest_rival * self.references.usual_rival, own)
        nearest = sorted([*distances, *[farthest] * constants.rivals])[: constants.rivals]
        power = constants.rival_sharpness
        mean = math.fsum([(nearest[0] / each) ** power for each in nearest]) / len(nearest)
        return float(mean ** (-1 / power) * nearest[0])

    def _run_trial(self) -> None:
        """Score a few samples that one person's models have not seen: their own, and stand-ins'.

        Stand-ins are enrolled people who are left out of the models, as if they were strangers.
        """
        references, rng = self.references, self._rng
        count = min(_TRIAL_PEOPLE, len(references.people) // 4)
        drawn = rng.choice(len(references.people), count + 1, replace=False)
        claimed, *stand_ins = (references.people[at] for at in drawn.tolist())
        if len(references.people) < self._constants.least_people:
            stand_ins = []
            trials = [((), values) for values in references.generated(claimed, _TRIAL_SCORES, rng)]
        else:
            latest = 2 * self._constants.neighbours
            trials = [
                ((each,), rng.choice(self._records[each].references[-latest:]))
                for each in np.resize(stand_ins, _TRIAL_SCORES).tolist()
            ]
        forests: dict[int, Forest] = {}

        def score(person: int, values: Floats, without: Collection[int]) -> float:
            if person not in forests:
                forests[person] = self.forests.grow(person, _TRIAL_TREES, stand_ins)
            point = references.space.project(values)
            return self._scored(person, values, point, forests[person], without).evidence

        def taken_for(values: Floats, without: Collection[int]) -> int:
            """With no claim, a stranger is taken for whoever is most like them."""
            if not self._settings.identify:
                return int(claimed)
            return int(references.nearest_people(references.space.project(values), without)[0][1])

        with self._holding_out(claimed) as own:
            held_out = [score(claimed, values, ()) for values in own]
            false = [
                score(taken_for(values, without), values, without) for without, values in trials
            ]
        self.calibration.add_trial(false, held_out)

    @contextmanager
    def _holding_out(self, person: int) -> Iterator[Floats]:
        """Yields some of a person's references, which meanwhile do not count as such."""
        record = self._records[person]
        self.references.deviations(person)  # now, or they would be kept as they are without these
        roles, rows = record.roles.copy(), np.flatnonzero(record.is_reference)
        count = min(_TRIAL_OWN, len(rows) // MIN_ENROLMENT)
        rows = rows[self._rng.integers(len(rows) - count + 1) :][:count]
        record.roles[rows] = Role.SEEN
        try:
            yield record.values[rows]
        finally:
            record.roles = roles

    def state(self) -> State:
        return {
            "gallery": self.references.state(),
            "forests": self.forests.state(),
            "rng": dict(self._rng.bit_generator.state),
            "fitted_people": self._fitted_people,
        }

    def restore(self, state: State) -> None:
        """The records must have been restored."""
        self.references.restore(state["gallery"])
        self.forests.restore(state["forests"])
        self._rng.bit_generator.state = state["rng"]
        self._fitted_people = state["fitted_people"]
