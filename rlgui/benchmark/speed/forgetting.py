"""What an undo, an erasure and an expiry cost in the engine, with all the work that follows."""

from datetime import UTC, datetime, timedelta
from statistics import fmean
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch

from rlgui.benchmark.speed.crowd import Crowd
from rlgui.engine.handlers.privacy import Deleting
from rlgui.jobs import Job
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.requests.claims import Erase
from rlgui.store import journal
from rlgui.store.workspace import Workspace

_RETENTION_DAYS, _UNDOS = 30, 5


class Taken(NamedTuple):
    seconds: float
    rewriting: float  # those of them that went on the rewrite of the log's file


class TimedWorkspace(Workspace):
    rewriting = 0.0  # seconds so far

    def scrub(self, wait: bool = True) -> None:
        began = perf_counter()
        super().scrub(wait)
        self.rewriting += perf_counter() - began


def forget(crowd: Crowd, workspace: TimedWorkspace, claims_a_day: int) -> Job[dict[str, Taken]]:
    """The crowd must have begun with `first_day`, which is what expires.

    The undos come first, since the others leave fresh models that would spare them work.
    """

    def timed(job: Job[object]) -> Job[Taken]:
        began, before = perf_counter(), workspace.rewriting
        yield from job
        return Taken(perf_counter() - began, workspace.rewriting - before)

    # An undo's cost goes by how long ago the last checkpoint was, so it is a mean over a day.
    undos, deleting = [], Deleting(crowd.sessions)
    for _ in range(_UNDOS):
        yield from crowd.milliseconds_a_claim(claims_a_day // _UNDOS + 1)
        if crowd.running.session.log.last_answered(1, SIMULATED_OPERATOR):
            undos.append((yield from timed(crowd.running.undo(SIMULATED_OPERATOR))))
    taken = {"Erase one person": (yield from timed(deleting.erase(Erase("p1", confirmed=True))))}
    taken["One day's expiry"] = yield from timed(deleting.set_retention(_RETENTION_DAYS))
    if undos:
        taken["Undo the latest answer"] = Taken(
            seconds=fmean(each.seconds for each in undos),
            rewriting=fmean(each.rewriting for each in undos),
        )
    return taken


def first_day(crowd: Crowd, claims: int) -> Job[None]:
    """The enrolment and a day's claims, logged by a clock that is set back past the period."""
    then = log_time(datetime.now(UTC) - timedelta(_RETENTION_DAYS + 1))
    with patch.object(journal, "now", lambda: then):
        yield from crowd.enrol()
        yield from crowd.milliseconds_a_claim(claims)
