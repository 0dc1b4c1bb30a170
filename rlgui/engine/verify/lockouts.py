"""Holds a person after too many rejects in a row. With unlimited tries, any impostor gets in."""

import math
import time
from datetime import UTC, datetime
from typing import Any

from rlgui.protocol.controls import (
    FAILURE_SECONDS,
    MOST_DEADLINE,
    MOST_FAILURES,
    Lockout,
)
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import EventKind
from rlgui.store.desk.alerts import LockoutRecord, all_holds
from rlgui.store.journal import Journal
from rlgui.store.verify.tries import Tries
from rlgui.store.workspace import Workspace

_DAY = 86_400
_LAST_TIME = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


class Lockouts:
    """It keeps the lockouts of a gallery's people, in all its sessions.

    They run on the claims' own times.

    All of it is in the log, so a restart gives nobody more tries.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._tries = workspace, Tries(workspace)
        self.read()

    def read(self) -> None:
        self._latest = all_holds(self._workspace)
        self._clocks: dict[int, float] = {}
        self._let_in_last: set[int] = set()

    def clock(self, person: int, own_time: float | None) -> float:
        """The time of a claim. It never runs backwards for a person, until a hold is ended."""
        if person not in self._clocks:
            hold = self._latest.get(person)
            since = hold.event if hold and hold.cleared and not hold.lapsed else 0
            last = self._tries.last_time(person, since)
            self._clocks[person] = -math.inf if last is None else last
        now = time.time() if own_time is None else own_time
        self._clocks[person] = max(self._clocks[person], now)
        return self._clocks[person]

    def lasts(self, person: int) -> bool:
        """By the wall clock, as operators see it."""
        return person in self._latest and self._latest[person].lasts

    def holds(self, person: int, now: float, journal: Journal) -> bool:
        """Says whether the person is locked out at a claim's time.

        If that is past the hold's end, operators are shown so too.
        """
        if not (hold := self._latest.get(person)) or hold.cleared:
            return False
        if hold.ends is None or now < hold.ends:
            return hold.ends is not None or hold.lasts
        if hold.lasts:
            detail = {"lapsed": hold.event, "ends": hold.ends, "repeats": hold.repeats}
            self._log(journal, EventKind.RELEASE, person, detail)
        return False

    def failures(self, person: int, now: float) -> int:
        """Returns the claims in their name that have just failed in a row."""
        if person in self._let_in_last:
            return 0
        return len(self._tries.failed_in_a_row(person, MOST_FAILURES, now - FAILURE_SECONDS))

    def note_accept(self, person: int) -> None:
        self._let_in_last.add(person)

    def count_reject(self, person: int, rule: Lockout, max_samples: int, journal: Journal) -> bool:
        """Says whether that was one too many. Each hold within a day of the last is twice as long.

        Episodes that are left unfinished count too, as one reject for each `max_samples` samples.
        """
        self._let_in_last.discard(person)
        now = self._clocks[person] if person in self._clocks else self._tries.last_time(person, 0)
        if not rule.rejects or now is None or self.holds(person, now, journal):
            return False
        earlier, tries = self._latest.get(person), self._tries
        since, after = now - _DAY, earlier.counts_after if earlier else 0
        run = tries.failed_in_a_row(person, rule.rejects, since, after)
        if len(run) < rule.rejects:
            most = rule.rejects * max_samples
            run = tries.failed_in_a_row(person, most, since, after, unfinished=True)
            if len(run) < most:
                return False
        again = earlier and earlier.ends is not None and now < earlier.ends + _DAY
        repeats = earlier.repeats + 1 if earlier and again else 0
        detail: dict[str, object] = {"until": None, "first": run[-1], "repeats": repeats}
        if rule.seconds:
            seconds = min(rule.seconds * 2 ** min(repeats, 30), MOST_DEADLINE)
            until = min(max(now, time.time()) + seconds, _LAST_TIME)
            detail |= {"ends": now + seconds, "until": log_time(datetime.fromtimestamp(until, UTC))}
        self._log(journal, EventKind.HOLD, person, detail)
        return True

    def note_yes(self, person: int, sample_id: int, journal: Journal) -> None:
        """It ends their hold, unless it is for a claim from before the rejects that caused that."""
        self._let_in_last.discard(person)
        if (hold := self._latest.get(person)) and not hold.cleared and sample_id >= hold.first:
            self._log(journal, EventKind.RELEASE, person, {})
            self._clocks.pop(person, None)

    def _log(self, journal: Journal, kind: EventKind, person: int, detail: dict[str, Any]) -> None:
        event = journal.event(kind, person=person, **detail)
        self._latest[person] = LockoutRecord.of(event, journal.session_id, kind, detail)
