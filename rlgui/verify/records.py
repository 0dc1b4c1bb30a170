"""All that a verifier remembers of one person. The default models follow from these records."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rlgui.arrays import Bools, Floats, Ints, State
from rlgui.protocol.verify.constants import Constants

_MOST_DIGESTS = 4000
_COLUMNS = "values", "roles", "samples", "times", "unknown"


class Role(IntEnum):
    """What a remembered sample is taken for. The first three are the person's references."""

    ENROLLED = 0
    CONFIRMED = 1  # by a Yes
    ACCEPTED = 2  # so surely that it was learned without an answer
    SEEN = 3  # kept only so that a replay of it is noticed
    REFUSED = 4
    IMPOSTOR = 5  # by a No


@dataclass
class Record:
    """It holds the samples that were enrolled or claimed under one name, oldest first.

    Each role has a limit of its own, so a flood of false claims cannot push out a reference.
    """

    values: Floats
    roles: Ints
    samples: Ints  # their ids in the log, by which an erasure finds them; 0 for an enrolment's
    times: Floats  # of their claims, in seconds; NaN where there is none
    unknown: Bools  # whether each looked like nobody who is enrolled
    digests: Ints  # of many more samples than are kept whole
    points: Floats  # the values in the matcher's space. They are not stored

    @classmethod
    def enrolled(cls, values: Floats, constants: Constants) -> "Record":
        kept = np.array(values[-constants.references :], float)
        count = len(kept)
        return cls(
            values=kept,
            roles=np.full(count, Role.ENROLLED, np.int8),
            samples=np.zeros(count, np.int64),
            times=np.full(count, np.nan),
            unknown=np.zeros(count, bool),
            digests=np.array([digest_of(row) for row in values[-_MOST_DIGESTS:]], np.int64),
            points=np.zeros(kept.shape, np.float32),
        )

    @property
    def is_reference(self) -> Bools:
        return np.asarray(self.roles <= Role.ACCEPTED.value)

    @property
    def is_trusted(self) -> Bools:
        """Says whether someone has vouched for each sample."""
        return np.asarray(self.roles <= Role.CONFIRMED.value)

    @property
    def is_answered(self) -> Bools:
        roles = self.roles
        return np.asarray((roles == Role.CONFIRMED.value) | (roles == Role.IMPOSTOR.value))

    @property
    def is_refused(self) -> Bools:
        return np.asarray(self.roles >= Role.REFUSED.value)

    @property
    def references(self) -> Floats:
        return np.asarray(self.values[self.is_reference])

    def rows_of(self, samples: Collection[int]) -> Bools:
        rows = np.zeros(len(self.samples), bool)
        for sample in samples:
            rows |= self.samples == sample
        return rows

    def has_seen(self, values: Floats) -> bool:
        return bool((self.digests == digest_of(values)).any())

    def add(self, values: Floats, point: Floats, sample: int, time: float | None) -> None:
        """The sample is only seen, until it is given another role."""
        self.values = np.concatenate([self.values, values[None]])
        self.points = np.concatenate([self.points, point[None]])
        self.roles = np.concatenate([self.roles, np.array([Role.SEEN], np.int8)])
        self.samples = np.concatenate([self.samples, [sample]])
        self.times = np.concatenate([self.times, [np.nan if time is None else time]])
        self.unknown = np.concatenate([self.unknown, [False]])
        self.digests = np.concatenate([self.digests[1 - _MOST_DIGESTS :], [digest_of(values)]])

    def trim(self, constants: Constants) -> None:
        """Forget the oldest samples of each role that is over its limit."""
        references, answered = constants.references, constants.answered
        unlearned = constants.unlearned
        limits = references, answered, references, unlearned, unlearned, answered
        for role, count in enumerate(np.bincount(self.roles).tolist()):
            if count > limits[role]:
                kept = np.ones(len(self.roles), bool)
                kept[np.flatnonzero(self.roles == role)[: count - limits[role]]] = False
                self.keep(kept)

    def keep(self, rows: Bools | Ints) -> None:
        for name in (*_COLUMNS, "points"):
            setattr(self, name, getattr(self, name)[rows])

    def state(self) -> State:
        return {name: getattr(self, name) for name in (*_COLUMNS, "digests")}

    @classmethod
    def restored(cls, state: State) -> "Record":
        return cls(**state, points=np.zeros(state["values"].shape, np.float32))


def digest_of(values: Floats) -> int:
    # Adding zero makes −0 and 0 the same bytes.
    content = (values.astype("<f8") + 0.0).tobytes()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
