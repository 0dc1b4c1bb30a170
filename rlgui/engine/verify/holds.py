"""Holds a person after too many rejects in a row. With unlimited tries, any impostor gets in."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from rlgui.protocol.controls import Hold
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import EventKind
from rlgui.store.desk.alerts import holds_of
from rlgui.store.journal import Journal
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace


class Holds:
    """One session's. All of it is in the log, so a restart gives nobody more tries."""

    def __init__(self, workspace: Workspace, journal: Journal) -> None:
        self._workspace, self._journal = workspace, journal
        self._log = SampleLog(workspace, journal.session_id)
        self.rule = Hold(**self._log.last_set(EventKind.HOLD_RULE))
        self.read()

    def read(self) -> None:
        self._journal.flush()
        self._latest = holds_of(self._workspace, self._journal.session_id)

    def set_rule(self, rule: Hold) -> None:
        if rule != self.rule:
            self.rule = rule
            self._journal.event(EventKind.HOLD_RULE, **asdict(rule))

    def holds(self, person: int) -> bool:
        return person in self._latest and self._latest[person].lasts

    def count_reject(self, person: int, max_samples: int) -> bool:
        """Whether that was one too many. The count begins anew with each hold.

        Episodes that are left unfinished count too, as one reject for each `max_samples` samples.
        """
        if not self.rule.rejects or self.holds(person):
            return False
        self._journal.flush()
        since = self._latest[person].event if person in self._latest else 0
        if too_many := self._log.rejected_in_a_row(person, self.rule.rejects, since, max_samples):
            end = datetime.now(UTC) + timedelta(seconds=self.rule.seconds)
            until = log_time(end) if self.rule.seconds else None
            self._journal.event(EventKind.HOLD, person=person, until=until)
            self.read()
        return too_many
