"""Who works at a firm, who attacks it, and what each of them enters at what time."""

from itertools import product
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.samples import Samples

LENGTH, TRIES = 5, 30  # entries, at most, in an episode and in an attack
HOUR, DAY = 3600.0, 86_400.0
_ENROLMENT, _LOGINS = 15, 10
_LOOKALIKE_HOURS = 1, 4, 7
_NIGHT = 12 * HOUR  # after the first login
_VISITS_FOR_PRACTICE = 5


class Attempt(NamedTuple):
    """Someone comes to a name with entries, of which they make only as many as they must."""

    time: float
    person: int  # who is claimed
    entries: Floats
    genuine: bool = False


class Day(NamedTuple):
    logins: list[Attempt]
    lookalikes: list[Attempt]
    night: float


class Firm:
    """People enrol on the end of one visit, and each later visit is a day.

    If there are visits to spare, the first is only practice, as a password in use has had.
    """

    def __init__(self, samples: Samples, seed: int, most_logins: int | None) -> None:
        self._samples, self._rng = samples, np.random.default_rng(seed)
        self._staff: list[int] = protocols.enrolled_people(samples, self._rng).tolist()
        self._strangers: list[int] = np.setdiff1d(samples.person, self._staff).tolist()
        visits = 1 + min(int(samples.visit[own].max()) for own in samples.people)
        self._first, *self._visits = range(visits >= _VISITS_FOR_PRACTICE, visits)
        self.enrolment = {
            person: self._entries(person, self._first)[-_ENROLMENT:] for person in self._staff
        }
        each_day = most_logins // len(self._staff) // len(self._visits) if most_logins else _LOGINS
        lookalikes = self._lookalikes()
        self.days = [
            self._day(visit, min(max(each_day, 1), _LOGINS), lookalikes) for visit in self._visits
        ]

    def attacks(self, day: Day) -> list[Attempt]:
        """Returns a stranger for each name, drawn anew at each call.

        No two share entries, which would give the second away. So a name may go without.
        """
        sources = self._rng.permutation(list(product(self._strangers, self._visits)))
        victims = self._rng.permutation(self._staff).tolist()
        attacks = [
            Attempt(day.night, person, self._entries(stranger, visit)[:TRIES])
            for person, (stranger, visit) in zip(victims, sources, strict=False)
        ]
        return [each for each in attacks if len(each.entries) >= LENGTH]

    def replays(self, noise: float) -> list[Attempt]:
        """On the last night, the entries that began each owner's logins are sent again."""
        logins, attacks = [each for day in self.days for each in day.logins], []
        for person in self._staff:
            if heard := [each.entries[0] for each in logins if each.person == person]:
                entries = np.resize(heard, (TRIES, len(heard[0])))
                entries = self._rng.normal(entries, noise)
                attacks.append(Attempt(self.days[-1].night, person, entries))
        return attacks

    def _day(self, visit: int, logins: int, lookalikes: dict[int, int]) -> Day:
        """Owners come about hourly, and a lookalike between two of their logins."""

        def attempts(person: int, typist: int, hours: tuple[int, ...] | range) -> list[Attempt]:
            entries, genuine = self._entries(typist, visit), typist == person
            times = visit * DAY + HOUR * (
                np.array(hours) + self._rng.uniform(0, 0.4, len(hours)) + (0 if genuine else 0.5)
            )
            return [
                Attempt(time, person, entries[start : start + LENGTH], genuine)
                for time, start in zip(
                    times.tolist(), range(0, len(entries) - LENGTH + 1, LENGTH), strict=False
                )
            ]

        owners = (attempts(person, person, range(logins)) for person in self._staff)
        others = (attempts(person, each, _LOOKALIKE_HOURS) for person, each in lookalikes.items())
        return Day(
            logins=[each for own in owners for each in own],
            lookalikes=[each for own in others for each in own],
            night=visit * DAY + _NIGHT,
        )

    def _lookalikes(self) -> dict[int, int]:
        """For each name that has one, the stranger who took it as the nearest that was left."""
        spread, chosen = self._samples.values.std(0).clip(1e-12), dict[int, int]()
        centres = np.array([np.median(own, 0) for own in self.enrolment.values()])
        for stranger in self._strangers[: len(self._staff)]:
            centre = np.median(self._entries(stranger, self._first), 0)
            nearest = np.abs((centres - centre) / spread).sum(1).argsort()
            names = (self._staff[at] for at in nearest)
            chosen[next(name for name in names if name not in chosen)] = stranger
        return chosen

    def _entries(self, person: int, visit: int) -> Floats:
        samples = self._samples
        return np.asarray(samples.values[(samples.person == person) & (samples.visit == visit)])
