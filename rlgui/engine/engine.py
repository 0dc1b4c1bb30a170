"""Everything that the worker owns: the workspace, the open session, and jobs in the background."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rlgui.dqn.device import choose_device
from rlgui.engine.compute import use_one_core
from rlgui.engine.file_jobs import run_file_job
from rlgui.engine.job_queue import JobQueue
from rlgui.engine.queries import answer_query
from rlgui.engine.reid.live import LiveReview
from rlgui.engine.reid.preparation import first_split, prepare
from rlgui.engine.reid.session import ReviewSession
from rlgui.engine.reid.training import train_model
from rlgui.engine.upkeep import Upkeep
from rlgui.engine.verify.earlier import earlier_session
from rlgui.engine.verify.live import LiveSession
from rlgui.engine.verify.session import VerificationSession
from rlgui.errors import RlguiError, WorkspaceError
from rlgui.jobs import Job, Progress, finish, labelled
from rlgui.names import tidy_name
from rlgui.protocol import events, requests
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import OPERATOR
from rlgui.protocol.reid.cameras import Benchmark
from rlgui.store import reports
from rlgui.store.export.tables import export_log
from rlgui.store.privacy.erasure import erase
from rlgui.store.privacy.plan import ErasurePlan, plan_person, plan_tracklet
from rlgui.store.privacy.retention import open_workspace, retention_days, set_retention
from rlgui.store.workspace import Workspace

_IDLE_SECONDS = 0.1
_WARNINGS_SHOWN = 5


class Engine:
    def __init__(self, emit: events.Emit, interrupted: Callable[[], bool]) -> None:
        use_one_core()
        self._emit, self._interrupted = emit, interrupted
        self._device = choose_device(Device.CPU)
        self._pace = requests.SetPace(4.0, pause_on_prompt=False)
        self._operator = OPERATOR
        self._workspace: Workspace | None = None
        self._upkeep: Upkeep | None = None
        self._live: LiveSession | LiveReview | None = None
        self._exports, self._preparing, self._training = JobQueue(), JobQueue(), JobQueue()
        self._file_jobs, self._checking = JobQueue(), JobQueue()

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            raise RlguiError("No workspace is open. Choose one on the start page.")
        return self._workspace

    def handle(self, command: requests.Command) -> Job[None]:
        """No other command may be handled until the job has ended."""
        match command:
            case requests.Erase() if self._live:
                # An export that began before would otherwise end with half of the person.
                yield from self._exports.finish()
                yield from self._live.handle(command)
            case requests.SessionCommand() if self._live:
                yield from self._live.handle(command)
            case requests.Query() if self._workspace:
                self._emit(answer_query(self._workspace, command))
            case requests.OpenWorkspace(path, resume):
                yield from self._open_workspace(path, resume)
            case requests.CheckSource():
                self._checking.clear()
                self._checking.start(run_file_job(command, self._emit))
            case requests.FileJob():
                self._file_jobs.start(run_file_job(command, self._emit))
            case requests.StartSession():
                yield from self._start_session(command)
            case requests.StartReview():
                self._preparing.clear()
                self._preparing.start(self._start_review(command))
            case requests.ResumeSession(session_id):
                yield from self._resume(session_id)
            case requests.SetDevice(device):
                yield from self._move_to(device)
            case requests.SetPace():
                self._pace = command
                self._apply_choices()
            case requests.SetOperator(name):
                self._operator = tidy_name(name)
                self._apply_choices()
            case requests.SetRetention(days):
                yield from self._deleting(lambda: set_retention(self.workspace, days))
                self._announce_workspace()
                self.workspace.scrub()
            case requests.KeepUp() if self._upkeep:
                yield from self._deleting(self._upkeep.run, watch_on=True)
            case requests.PlanErasure(erasure):
                self._emit(events.ErasurePlanned(tuple(self._plan(erasure).lines), erasure))
            case requests.EraseTracklet():
                planned = self._plan(command).erasure
                yield from self._deleting(lambda: erase(self.workspace, planned))
                self.workspace.scrub()
                self._emit(events.Notice(f"Erased. Tracklets: {len(planned.tracklets):,}.", "done"))
            case requests.Export():
                self._exports.start(self._export(command))
            case requests.TrainModel():
                self._training.start(self._train(command))
            case requests.Cancel() if self._foremost:
                self._foremost.cancel()
                self._emit(events.Notice("Cancelled. Nothing was saved.", "done"))

    def upkeep_due(self) -> bool:
        return self._upkeep is not None and not self._exports and self._upkeep.due()

    def idle_seconds(self) -> float:
        if self._foremost:
            return 0
        return self._live.idle_seconds() if self._live else _IDLE_SECONDS

    def advance(self) -> events.Working:
        """A slice of the open session's work, and a slice of one background job."""
        own = self._live.advance() if self._live else None
        if progress := self._foremost.advance():
            return events.Working(progress, cancellable=True)
        return events.Working(own)

    def carry_on(self) -> None:
        """After a refusal, which left the models as they were."""
        if self._live:
            self._live.show_everything()

    def drop_session(self) -> bool:
        """After a failure or an unfinished job, when only the log can be trusted."""
        self._exports.clear()
        self._preparing.clear()
        if self._workspace:
            with suppress(WorkspaceError):
                self._workspace.roll_back()
        was_open, self._live = self._live is not None, None
        if was_open:
            self._emit(events.SessionChanged(None))
        return was_open

    def close(self) -> None:
        try:
            if self._live:
                self._live.close()
        finally:
            self.drop_session()
            if self._workspace:
                self._workspace.close()
                self._workspace = self._upkeep = None

    @property
    def _foremost(self) -> JobQueue:
        return (
            self._checking or self._exports or self._file_jobs or self._preparing or self._training
        )

    def _open_workspace(self, path: Path, resume: bool) -> Job[None]:
        if self._workspace is None or self._workspace.path.resolve() != path.resolve():
            yield from self._exports.finish()
            yield from self._put_aside()
            try:
                opened = open_workspace(path)
            except WorkspaceError as error:
                # The workspace that is open, if any, is none the worse.
                raise RlguiError(str(error)) from error
            self.close()
            self._workspace, self._upkeep = opened, Upkeep(opened)
            self._warn(opened.take_warnings())
        self._announce_workspace()
        if resume and (sessions := reports.list_sessions(self.workspace)):
            yield from self._resume(sessions[-1].id)

    def _announce_workspace(self) -> None:
        self._emit(events.WorkspaceOpened(self.workspace.path, retention_days(self.workspace)))

    def _deleting(self, delete: Callable[[], set[int]], watch_on: bool = False) -> Job[None]:
        """`delete` returns the sessions that lost something. The open one goes on with the rest."""
        yield from self._exports.finish()
        yield from self._put_aside()
        yield Progress("Deleting")
        changed, live = delete(), self._live
        self._warn(self.workspace.take_warnings())
        if isinstance(live, LiveSession):
            yield from live.relearn(changed)
        elif live and (record := live.session.record).id in changed:
            self.drop_session()
            yield from self._resume(record.id, watch_on and bool(record.source["watched"]))

    def _plan(self, erasure: requests.Erase | requests.EraseTracklet) -> ErasurePlan:
        if isinstance(erasure, requests.Erase):
            return plan_person(self.workspace, erasure.person)
        return plan_tracklet(self.workspace, erasure.name)

    def _resume(self, session_id: int, playing: bool = False) -> Job[None]:
        self._preparing.clear()
        yield from self._put_aside()
        if reports.get_session(self.workspace, session_id).kind == SessionKind.REID:
            review = ReviewSession.resume(self.workspace, session_id, self._device)
            self._take_up(LiveReview(review, self._emit, playing))
        else:
            resume = VerificationSession.resume(self.workspace, session_id, self._device)
            session = yield from resume
            self._take_up(LiveSession(session, self._emit, playing=session.origin.kind == "typing"))

    def _start_session(self, command: requests.StartSession) -> Job[None]:
        self._preparing.clear()
        yield from self._put_aside()
        workspace, origin = self.workspace, command.origin
        if not command.fresh and (earlier := earlier_session(workspace, origin)):
            session = yield from VerificationSession.resume(
                workspace, earlier, self._device, origin
            )
            if command.budget is not None:
                session.set_budget(command.budget)
            strictness, budget = session.models.verifier.strictness, session.models.gate.budget
            kept = f"at strictness {strictness:g} and a budget of {100 * budget:g}%"
            self._emit(events.Notice(f"Going on with session {earlier}, {kept}.", "done"))
        else:
            start = VerificationSession.start(workspace, origin, command.settings, self._device)
            session = yield from start
        self._take_up(LiveSession(session, self._emit, playing=True))

    def _start_review(self, command: requests.StartReview) -> Job[None]:
        """The open session goes on until the new one is ready."""
        source = command.source
        if isinstance(source, Benchmark):
            source = yield from first_split(self.workspace, source)
        if not command.fresh and (earlier := ReviewSession.earlier(self.workspace, source)):
            finish(self._put_aside())
            review = ReviewSession.resume(self.workspace, earlier, self._device)
            review.adjust(command.controls)
            self._take_up(LiveReview(review, self._emit, playing=True))
            return
        prepared = yield from prepare(self.workspace, source, command.settings, self._device)
        # Without a yield, so that no command reaches the old session once it is saved.
        finish(self._put_aside())
        review = ReviewSession.start(self.workspace, prepared, self._device)
        self._take_up(LiveReview(review, self._emit, playing=True))

    def _put_aside(self) -> Job[None]:
        """Save the open session. It stays open, in case the next one cannot be."""
        if self._live:
            yield from self._live.put_aside()

    def _take_up(self, live: LiveSession | LiveReview) -> None:
        self._live = live
        self._apply_choices()
        self._emit(events.SessionChanged(live.session.record))
        self._warn(live.warnings)
        live.show_everything()

    def _move_to(self, wanted: Device) -> Job[None]:
        device = choose_device(wanted)
        if device != self._device and self._live:
            yield from self._live.move_to(device)
        self._device = device

    def _apply_choices(self) -> None:
        if self._live:
            self._live.operator = self._operator
        if isinstance(self._live, LiveSession):
            self._live.interrupted = self._interrupted
            self._live.pacer.per_second = self._pace.per_second
            self._live.pause_on_prompt = self._pace.pause_on_prompt

    def _export(self, command: requests.Export) -> Job[None]:
        shares = export_log(self.workspace, **vars(command))
        yield from labelled("Exporting", shares)
        self._emit(
            events.Notice(f"Exported the {command.table or 'report'} to {command.path}", "done")
        )

    def _train(self, command: requests.TrainModel) -> Job[None]:
        made, warnings = yield from train_model(
            command.tracklets, command.out, command.encoder, command.settings, self._device
        )
        self._warn(warnings)
        self._emit(events.Notice(f"Trained on {made.people:,} people: {command.out}", "done"))
        self._emit(events.ModelTrained(command.out))

    def _warn(self, warnings: list[str]) -> None:
        lines = warnings[:_WARNINGS_SHOWN]
        if more := len(warnings) - len(lines):
            lines.append(f"… and {more:,} more.")
        if lines:
            self._emit(events.Notice("\n".join(lines), "warning"))
