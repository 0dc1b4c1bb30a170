"""Reads a person's latest tries from the log, in all the sessions that have them."""

from itertools import takewhile

from sqlalchemy import Select, bindparam, select

from rlgui.protocol.records import Decision
from rlgui.store.conditions import LET_IN, SEEN_BY_MODEL, WITH_ANSWER
from rlgui.store.schema import answers, samples
from rlgui.store.workspace import Workspace

# Only a claim that was held to the rule has a time.
_THEIRS = (
    samples.c.claimed_id == bindparam("person"),
    samples.c.id > bindparam("after"),
    samples.c.time.is_not(None),
)
_LAST_TIME = select(samples.c.time).where(*_THEIRS).order_by(samples.c.id.desc()).limit(1)


def _latest(unfinished: bool) -> Select[int, float, bool]:
    waits = samples.c.asked & answers.c.id.is_(None) & LET_IN
    unsure = samples.c.decision == Decision.UNSURE.value
    query = select(samples.c.id, samples.c.time, LET_IN).select_from(WITH_ANSWER)
    query = query.where(*_THEIRS, SEEN_BY_MODEL | unsure if unfinished else SEEN_BY_MODEL & ~waits)
    return query.order_by(samples.c.id.desc()).limit(bindparam("most"))


_LATEST = {unfinished: _latest(unfinished) for unfinished in (False, True)}


class Tries:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def last_time(self, person: int, after: int) -> float | None:
        found = self._workspace.read(_LAST_TIME, person=person, after=after)
        return found[0].time if found else None

    def failed_in_a_row(
        self, person: int, most: int, since: float, after: int = 0, unfinished: bool = False
    ) -> list[int]:
        """The ids of the claims since they were last let in, newest first.

        An accept that still waits for its answer neither counts nor ends the run. With
        `unfinished`, every sample of an episode counts.
        """
        rows = self._workspace.read(_LATEST[unfinished], person=person, after=after, most=most)
        return [row[0] for row in takewhile(lambda row: row[1] > since and not row[2], rows)]
