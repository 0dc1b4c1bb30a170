"""Warns of what is amiss in a session's stream."""

from collections import Counter

from rlgui.arrays import Floats
from rlgui.inputs.samples.enrolment import LEAST_ROWS, other_units
from rlgui.inputs.samples.stream import Sample
from rlgui.names import counted
from rlgui.notices import Warn
from rlgui.protocol.records import Decision
from rlgui.protocol.verify.flags import MODEL_FAILS, Alarm, Flag
from rlgui.verify.ranges import Ranges
from rlgui.verify.reliability import Reliability

_QUIET_SAMPLES = 2000  # before the same is said again
_UNITS_EVERY = 20  # samples
_BAD_ROWS_SHOWN = 10


class Advisories:
    def __init__(self, features: tuple[str, ...], warn: Warn) -> None:
        self._features, self._warn = features, warn
        self._latest: list[Floats] = []
        self._samples = self._bad_rows = 0
        self._quiet_until: dict[object, int] = {}
        self._strangers: Counter[str] = Counter()
        self._flags: Counter[Flag] = Counter()

    def streamed(self, sample: Sample, decision: Decision, flag: Flag | None) -> None:
        cause = None
        if flag:
            self._flags[flag] += 1
        elif decision == Decision.NOT_ENROLLED:
            self._strangers[sample.claimed] += 1
            whom = f"'{sample.claimed}' is not" if sample.claimed else "nobody is"
            cause = f"{whom} enrolled" if self._strangers.total() == 1 else None
        elif decision == Decision.INVALID:
            self._bad_rows += 1
            cause = sample.problem if self._bad_rows <= _BAD_ROWS_SHOWN else None
        if cause:
            self._warn(f"{sample.file}, row {sample.row}: {cause}; not scored")

    def sum_up(self) -> None:
        """Counts up what was amiss in the stream since the last time."""
        if (more := self._bad_rows - _BAD_ROWS_SHOWN) > 0:
            self._warn(f"{more:,} more bad rows; the 'note' column gives each cause")
        for flag, count in self._flags.items():
            self._warn(f"{counted(count, 'sample')} flagged, and not learned: {flag.note}")
        if self._strangers:
            names = ", ".join(f"'{name}' ({n})" for name, n in self._strangers.most_common(6))
            self._warn(f"claims for people who are not enrolled were not scored: {names}")
        self._bad_rows, self._strangers, self._flags = 0, Counter(), Counter()

    def scored(self, values: Floats, ranges: Ranges) -> None:
        self._samples += 1
        self._latest.append(values)
        if len(self._latest) == _UNITS_EVERY or self._samples == LEAST_ROWS:
            found = other_units(ranges, self._latest, self._features)
            for text in found if found and self.due("units") else ():
                self._warn(text)
            self._latest = []

    def alarm(self, name: str, alarm: Alarm, place: str) -> None:
        self._warn(f"{alarm.about(name)} Place: {place}." if place else alarm.about(name))

    def answered(self, operator: str, reliability: Reliability) -> None:
        standing = reliability.standing(operator)
        if reliability.model_fails and self.due("model"):
            self._warn(MODEL_FAILS)
        if standing.discounted and self.due(("operator", operator)):
            self._warn(standing.about(operator))

    def due(self, subject: object) -> bool:
        if due := self._samples >= self._quiet_until.get(subject, 0):
            self._quiet_until[subject] = self._samples + _QUIET_SAMPLES
        return due
