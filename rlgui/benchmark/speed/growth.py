"""What ten times the log costs, and what a great many people do. All of it is simulated."""

import json
from functools import partial
from pathlib import Path
from time import perf_counter

import psutil

from rlgui.benchmark.speed import large_gallery
from rlgui.benchmark.speed.crowd import Crowd
from rlgui.benchmark.speed.forgetting import Taken, TimedWorkspace, first_day, forget
from rlgui.benchmark.speed.memory import watched_python
from rlgui.benchmark.timing import seconds
from rlgui.benchmark.trial import Trial
from rlgui.charts import Chart
from rlgui.engine.engine import Engine
from rlgui.engine.verify.gallery import Gallery
from rlgui.engine.verify.session import VerificationSession
from rlgui.jobs import Job
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import LogTable, Selection
from rlgui.protocol.records import Narrowing, SampleFilter
from rlgui.store.export.tables import export_log
from rlgui.store.sessions import get_verification
from rlgui.store.summaries import summarise
from rlgui.store.verify import people
from rlgui.store.verify.narrowing import narrowed
from rlgui.store.workspace import Workspace

_CLAIMS, _PEOPLE = 150_000, 30
# These shrink with the claims. A day has as many in the short log as in the long one.
_MANY_PEOPLE, _CLAIMS_A_DAY, _TIMED_CLAIMS = 10_000, 1500, 6000
_MEMORY = Chart("Memory", "Samples in the log", "MB")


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
            seen, memory = (
                crowd.session.tally.seen,
                psutil.Process().memory_info().rss / 1e6,
            )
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
