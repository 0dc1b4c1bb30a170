"""Tells the user what is amiss in a verification session, without telling them too often."""

from rlgui.arrays import Floats
from rlgui.inputs.samples import advice
from rlgui.protocol.records import EventKind
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.standing import Standing
from rlgui.store.journal import Journal
from rlgui.verify.ranges import Ranges

_QUIET_SAMPLES = 2000  # before the same is said again
_UNITS_EVERY = 20  # samples


class Alerts:
    def __init__(self, journal: Journal, features: tuple[str, ...]) -> None:
        self._journal, self._features = journal, features
        self._warnings: list[str] = []
        self._newcomers: dict[str, int] = {}
        self._latest: list[Floats] = []
        self._samples = 0
        self._quiet_until: dict[object, int] = {}

    def take(self, people: int) -> list[str]:
        """Enrolments are judged only now, so that those of one file make one warning."""
        warnings = advice.thin_enrolment(self._newcomers, people) + self._warnings
        self._warnings, self._newcomers = [], {}
        return warnings

    def enrolled(self, people: dict[str, Floats]) -> None:
        self._newcomers |= {name: advice.distinct(samples) for name, samples in people.items()}

    def scored(self, values: Floats, ranges: Ranges) -> None:
        self._samples += 1
        self._latest.append(values)
        if len(self._latest) == _UNITS_EVERY or self._samples == advice.LEAST_ROWS:
            found = advice.other_units(ranges, self._latest, self._features)
            if found and self._due("units"):
                self._warnings += found
            self._latest = []

    def alarm(self, person: int, name: str, alarm: Alarm) -> None:
        if self._due((person, alarm)):
            self._journal.event(EventKind.ALERT, person=person, alarm=alarm.value)
            self._warnings.append(alarm.about(name))

    def answered(self, operator: str, standing: Standing) -> None:
        if standing.discounted and self._due(("operator", operator)):
            self._warnings.append(standing.about(operator))

    def _due(self, subject: object) -> bool:
        if due := self._samples >= self._quiet_until.get(subject, 0):
            self._quiet_until[subject] = self._samples + _QUIET_SAMPLES
        return due
