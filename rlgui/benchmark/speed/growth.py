"""What ten times the people, or ten times the log, cost. No public set is so large."""

from functools import partial
from time import perf_counter

import numpy as np
import psutil

from rlgui.benchmark.speed.timing import seconds
from rlgui.benchmark.trial import Trial
from rlgui.charts import Chart
from rlgui.engine.verify.models import RosterModels
from rlgui.engine.verify.session import VerificationSession
from rlgui.engine.verify.starting import start_session
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job, Progress, finish
from rlgui.protocol.exports import LogTable, Selection
from rlgui.protocol.records import SIMULATED_OPERATOR, Answer, Narrowing, SampleFilter
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store import reports
from rlgui.store.export.tables import export_log
from rlgui.store.verify import people
from rlgui.store.verify.narrowing import narrowed
from rlgui.store.workspace import Workspace

_WIDTH, _PEOPLE, _ENROLLED = 31, 30, 50
_CLAIMS, _TIMED = 100_000, 6000
_BUDGET = 0.03
_MEMORY = Chart("Memory", "Samples in the log", "MB")


class _Crowd:
    """Clouds of simulated samples in a session. A third of the claims are by strangers."""

    def __init__(self, session: VerificationSession, count: int) -> None:
        self.session, self._count = session, count
        self._rng = np.random.default_rng(session.settings.seed)
        self._centres = self._rng.normal(0, 0.8, (count * 3 // 2, _WIDTH))

    def enrol(self) -> Job[None]:
        samples = self._rng.normal(
            self._centres[:, None], size=(len(self._centres), _ENROLLED, _WIDTH)
        )
        return self.session.shared.enrol({f"p{at}": samples[at] for at in range(self._count)})

    def milliseconds_a_claim(self, claims: int) -> Job[float]:
        session, began = self.session, perf_counter()
        for done in range(claims):
            truth = self._rng.integers(len(self._centres))
            claimed = truth if truth < self._count else self._rng.integers(self._count)
            values = self._centres[truth] + self._rng.standard_normal(_WIDTH)
            checked = session.check(Sample(done, f"p{claimed}", values, {}, truth=f"p{truth}"))
            if checked.asked:
                answer = Answer.YES if truth == claimed else Answer.NO
                session.answer_at_once(checked, answer, SIMULATED_OPERATOR)
            if done % 1000 == 0:
                yield Progress(f"{session.tally.seen:,} samples", 0)
        session.commit()
        return 1e3 * (perf_counter() - began) / claims


def measure(trial: Trial) -> Job[None]:
    results, total, folder = trial.results, trial.claims or _CLAIMS, trial.scratch.path
    results.simulated, timed = True, min(total // 10, _TIMED)
    with Workspace(path := folder / f"log-{trial.seed}") as workspace:
        crowd = yield from _crowd(trial, workspace, _PEOPLE)
        for tenth in range(1, 11):
            taken = yield from crowd.milliseconds_a_claim(total // 10)
            seen, memory = crowd.session.tally.seen, psutil.Process().memory_info().rss / 1e6
            results.point(_MEMORY, "resident", seen, memory)
            if tenth in (1, 10):
                results.add(
                    "A longer log", f"{seen:,}", {"ms a sample": taken, "Memory, MB": memory}
                )
        crowd.session.shared.save(closing=True)
    yield Progress("Reading the log")
    began = perf_counter()
    with Workspace(path) as workspace:
        models = finish(RosterModels.open(workspace, 1, trial.device))
        session = VerificationSession(workspace, models.first, models)
        results.add("With the whole log", "Open", {"s": perf_counter() - began})
        _read_back(trial, session)
    for count in (_PEOPLE, 10 * _PEOPLE):
        with Workspace(path := folder / f"people-{count}-{trial.seed}") as workspace:
            crowd = yield from _crowd(trial, workspace, count)
            taken = yield from crowd.milliseconds_a_claim(timed)
            crowd.session.shared.save(closing=True)
        disk = sum(each.stat().st_size for each in path.rglob("*") if each.is_file()) / 1e6
        results.add("More people", str(count), {"ms a sample": taken, "Disk, MB": disk})


def _crowd(trial: Trial, workspace: Workspace, count: int) -> Job[_Crowd]:
    origin = SourceSpec("program", "Simulated", features=tuple(map(str, range(_WIDTH))))
    settings = Settings(budget=_BUDGET, seed=trial.seed)
    session = yield from start_session(workspace, origin, settings, trial.device)
    yield from (crowd := _Crowd(session, count)).enrol()
    return crowd


def _read_back(trial: Trial, session: VerificationSession) -> None:
    workspace = session.workspace
    export = partial(export_log, workspace, workspace.path / "out.csv", LogTable.SAMPLES, 1)
    filters = (narrowed(session.record, Narrowing(state)) for state in SampleFilter)
    slowest = max(seconds(partial(session.log.newest, 200, only)) for only in filters)
    for name, taken in (
        ("The slowest filter", slowest),
        ("List the people", seconds(lambda: people.list_people(workspace, 1))),
        ("Sum up the session", seconds(lambda: reports.summarise(workspace, session.record))),
        ("Export one person", seconds(lambda: list(export(Selection(person="p1"))))),
        ("Export all samples", seconds(lambda: list(export()))),
    ):
        trial.results.add("With the whole log", name, {"s": taken})
