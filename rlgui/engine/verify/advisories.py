"""Tells the user what is amiss in a verification session, without telling them too often."""

from rlgui.arrays import Floats
from rlgui.inputs.samples import advice
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.standing import MODEL_FAILS
from rlgui.verify.ranges import Ranges
from rlgui.verify.reliability import Reliability

_QUIET_SAMPLES = 2000  # before the same is said again
_UNITS_EVERY = 20  # samples


class Advisories:
    def __init__(self, features: tuple[str, ...]) -> None:
        self._features = features
        self._warnings: list[str] = []
        self._latest: list[Floats] = []
        self._samples = 0
        self._quiet_until: dict[object, int] = {}

    def take(self) -> list[str]:
        warnings, self._warnings = self._warnings, []
        return warnings

    def scored(self, values: Floats, ranges: Ranges) -> None:
        self._samples += 1
        self._latest.append(values)
        if len(self._latest) == _UNITS_EVERY or self._samples == advice.LEAST_ROWS:
            found = advice.other_units(ranges, self._latest, self._features)
            if found and self.due("units"):
                self._warnings += found
            self._latest = []

    def alarm(self, name: str, alarm: Alarm, place: str) -> None:
        self._warnings.append(alarm.about(name) + f" Place: {place}." * bool(place))

    def answered(self, operator: str, reliability: Reliability) -> None:
        standing = reliability.standing(operator)
        if reliability.model_fails and self.due("model"):
            self._warnings.append(MODEL_FAILS)
        if standing.discounted and self.due(("operator", operator)):
            self._warnings.append(standing.about(operator))

    def due(self, subject: object) -> bool:
        if due := self._samples >= self._quiet_until.get(subject, 0):
            self._quiet_until[subject] = self._samples + _QUIET_SAMPLES
        return due
