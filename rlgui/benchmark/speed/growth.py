"""What ten times the log costs, and what a great many people do. All of it is simulated."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch

import psutil

from rlgui.benchmark.speed import large_gallery
from rlgui.benchmark.speed.crowd import Crowd
from rlgui.benchmark.speed.memory import watched_python
from rlgui.benchmark.timing import seconds
from rlgui.benchmark.trial import Trial
from rlgui.charts import Chart
from rlgui.engine.engine import Engine
from rlgui.engine.handlers import handle
from rlgui.engine.verify.gallery import Gallery
from rlgui.engine.verify.session import VerificationSession
from rlgui.jobs import Job
from rlgui.protocol.access import OWNER
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import LogTable, Selection, log_time
from rlgui.protocol.records import SIMULATED_OPERATOR, Narrowing, SampleFilter
from rlgui.protocol.requests.privacy import Erase, SetRetention
from rlgui.store import journal
from rlgui.store.export.tables import export_log
from rlgui.store.sessions import get_verification
from rlgui.store.summaries import summarise
from rlgui.store.verify import people
from rlgui.store.verify.narrowing import narrowed
from rlgui.store.workspace import Workspace

_RETENTION_DAYS, _UNDOS = 30, 5
_CLAIMS, _PEOPLE = 150_000, 30
# These shrink with the claims. A day has as many in the short log as in the long one.
_MANY_PEOPLE, _CLAIMS_A_DAY, _TIMED_CLAIMS = 10_000, 1500, 6000
_MEMORY = Chart("Memory", "Samples in the log", "MB")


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


def measure(trial: Trial) -> Job[None]:
    trial.results.simulated, total = True, trial.claims or _CLAIMS
    scale = total / _CLAIMS
    a_day, timed = round(_CLAIMS_A_DAY * scale), round(_TIMED_CLAIMS * scale)
    short = yield from _log(trial, total // 10, a_day)
    long = yield from _log(trial, total, a_day, charted=True)
    for name in (each for each in short if each in long):
        figures = {}
        for claims, taken in ((total // 10, short[name]), (total, long[name])):
            figures[f"After {claims:,}, s"] = taken.seconds
            figures[f"Rewrite's share at {claims:,}"] = taken.rewriting / taken.seconds
        figures["Ratio"] = long[name].seconds / short[name].seconds
        trial.results.add("Forgetting", name, figures)
    yield from _read_back(trial, _folder(trial, f"log-{total}"))
    count = min(max(round(_MANY_PEOPLE * scale), _PEOPLE), _MANY_PEOPLE)
    arguments = _folder(trial, "people"), trial.device.type, count, timed, trial.seed
    ran = yield from watched_python(f"{count:,} people", "-m", large_gallery.__name__, *arguments)
    figures = {"Peak memory, MB": ran.peak / 1e6} | json.loads(ran.output)
    trial.results.add("More people", f"{count:,}", figures)


def _folder(trial: Trial, name: str) -> Path:
    return trial.scratch.path / f"{name}-{trial.seed}"


def _log(trial: Trial, claims: int, a_day: int, charted: bool = False) -> Job[dict[str, Taken]]:
    with TimedWorkspace(_folder(trial, f"log-{claims}")) as workspace:
        engine = Engine(workspace, Device(trial.device.type), one_core=True)
        crowd = yield from Crowd.start(engine, _PEOPLE, trial.seed)
        yield from first_day(crowd, a_day)
        for tenth in range(1, 11):
            taken = yield from crowd.milliseconds_a_claim(max((claims - a_day) // 10, 1))
            seen = crowd.session.tally.seen
            memory = psutil.Process().memory_info().rss / 1e6
            if charted:
                trial.results.point(_MEMORY, "resident", seen, memory)
            if charted and tenth in (1, 10):
                figures = {"ms a claim": taken, "Memory, MB": memory}
                trial.results.add("A longer log", f"{seen:,}", figures)
        forgetting = yield from forget(crowd, workspace, a_day)
        engine.sessions.close()
    return forgetting


def _read_back(trial: Trial, folder: Path) -> Job[None]:
    began = perf_counter()
    with Workspace(folder) as workspace:
        models = yield from Gallery.open(workspace, 1, trial.device)
        session = VerificationSession(workspace, get_verification(workspace, 1), models)
        trial.results.add("With the whole log", "Open", {"s": perf_counter() - began})
        _time_queries(trial, session)


def _time_queries(trial: Trial, session: VerificationSession) -> None:
    workspace = session.workspace
    export = partial(export_log, workspace, workspace.path / "out.csv", LogTable.SAMPLES, 1)
    filters = (narrowed(session.record, Narrowing(state)) for state in SampleFilter)
    slowest = max(seconds(partial(session.log.newest, 200, only)) for only in filters)
    for name, taken in (
        ("The slowest filter", slowest),
        ("List the people", seconds(lambda: people.list_people(workspace, 1))),
        ("Sum up the session", seconds(lambda: summarise(workspace, session.record))),
        ("Export one person", seconds(lambda: list(export(Selection(person="p2"))))),
        ("Export all samples", seconds(lambda: list(export()))),
    ):
        trial.results.add("With the whole log", name, {"s": taken})
