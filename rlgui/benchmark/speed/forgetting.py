"""What an undo, an erasure and an expiry cost in the engine, with all the work that follows."""

from datetime import UTC, datetime, timedelta
from statistics import fmean
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch

from rlgui.benchmark.speed.crowd import Crowd
from rlgui.engine.handlers import handle
from rlgui.jobs import Job
from rlgui.protocol.access import OWNER
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.requests.privacy import Erase, SetRetention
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
    undos = []
    for _ in range(_UNDOS):
        yield from crowd.milliseconds_a_claim(claims_a_day // _UNDOS + 1)
        if crowd.session.log.last_answered(1, SIMULATED_OPERATOR):
            undos.append((yield from timed(crowd.session.undo(SIMULATED_OPERATOR))))
    taken = {
        "Erase one person": (
            yield from timed(handle(crowd.engine, Erase("p1", confirmed=True), OWNER, None))
        )
    }
    taken["One day's expiry"] = yield from timed(
        handle(crowd.engine, SetRetention(_RETENTION_DAYS), OWNER, None)
    )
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
