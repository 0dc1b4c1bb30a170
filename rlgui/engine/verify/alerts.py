"""Raises alerts about the people of a session."""

from collections import Counter

from rlgui.protocol.records import EventKind
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.desk.alerts import open_causes
from rlgui.store.journal import Journal
from rlgui.store.workspace import Workspace

# An alarm outlasts its cause, so a closed case is raised anew only after this many more samples.
_SAMPLES_TO_REOPEN = {Alarm.ONE_SOURCE: 8, Alarm.DRIFT: 30}


class Alerts:
    def __init__(self, workspace: Workspace, journal: Journal) -> None:
        self._workspace, self._journal = workspace, journal
        self._open: set[tuple[int, Alarm]] = set()
        self._to_reopen: Counter[tuple[int, Alarm]] = Counter()
        self.read()

    @property
    def people(self) -> set[int]:
        """Returns those who have an open alert."""
        return {person for person, _ in self._open}

    def about(self, person: int) -> tuple[Alarm, ...]:
        return tuple(alarm for alarm in Alarm if (person, alarm) in self._open)

    def read(self) -> None:
        before, self._open = self._open, open_causes(self._workspace, self._journal.session_id)
        for cause in before - self._open:
            self._to_reopen[cause] = _SAMPLES_TO_REOPEN.get(cause[1], 0)

    def alarm(self, person: int, alarm: Alarm, sample_id: int) -> bool:
        """Says whether it opened a case."""
        if (cause := (person, alarm)) in self._open:
            return False
        self._to_reopen[cause] -= 1
        if opens := self._to_reopen[cause] <= 0:
            self._open.add(cause)
            self._journal.event(EventKind.ALERT, person=person, alarm=alarm.value, sample=sample_id)
        return opens
