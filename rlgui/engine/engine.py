"""One workspace's engine: it gives each request to its part, and tells the consoles what is new."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rlgui.engine.consoles import CommandConsole, Console, WindowConsole
from rlgui.engine.handlers import identities as site_desk
from rlgui.engine.handlers.alerts import Desk
from rlgui.engine.handlers.privacy import Deleting
from rlgui.engine.outbox import MOST_EVENTS
from rlgui.engine.pacing import Every
from rlgui.engine.session import IDLE_SECONDS, Session
from rlgui.engine.sessions import Sessions
from rlgui.engine.tasks import Task, Tasks
from rlgui.errors import Conflict, Forbidden, NoSuchConsole, RlguiError, WorkspaceError
from rlgui.jobs import Job, Waiting, aside
from rlgui.names import tidy_name
from rlgui.protocol import events
from rlgui.protocol.access import Caller
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import ConsoleCall, ConsoleRequest, Request
from rlgui.protocol.records import operator_of
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.requests.claims import (
    DescribePerson,
    Erase,
    FetchExport,
    Join,
    Joined,
    Leave,
    ReadEvents,
    SetRetention,
)
from rlgui.protocol.requests.consoles import (
    Cancel,
    CheckSource,
    Export,
    FileJob,
    Finish,
    Query,
    Serve,
    SessionRequest,
    SetDevice,
    SetOperator,
    SetPace,
    StartCameras,
    StartSession,
    TrainModel,
    WatchSession,
)
from rlgui.protocol.requests.identities import SiteCall
from rlgui.store.privacy import retention
from rlgui.store.sessions import get_session, list_sessions
from rlgui.store.workspace import Workspace

SILENT_SECONDS = 15.0  # after which a console is taken to have left
MOST_CONSOLES = 100
_REFRESH_SECONDS, _RETRY_SECONDS = 0.05, 10.0


class Engine:
    """Only the worker thread may use it, once that has started. It closes the workspace."""

    def __init__(self, workspace: Workspace, device: Device, one_core: bool) -> None:
        self.workspace, self.tasks = workspace, Tasks()
        self.sessions = Sessions(workspace, device, one_core)
        self.consoles: dict[str, Console] = {}
        self.port = 0
        self.serve: Callable[[int], int] = int  # the host puts its own here
        self._deleting = Deleting(self.sessions)
        self._desk = Desk(self.sessions, self._deleting)
        self._advanced_at = time.monotonic()
        self._refresh_due = Every(_REFRESH_SECONDS)
        if retention.expire(workspace) or workspace.owes_scrub:
            retention.scrub_or_warn(workspace)
        self._retry_due = Every(_RETRY_SECONDS)

    def handle(self, request: Request[Any], caller: Caller, console: str | None) -> Job[Any]:
        match request:
            case ConsoleRequest():
                return (yield from self._for_console(request, self._console(console, caller)))
            case ConsoleCall():
                operator = self._console(console, caller).operator
                if isinstance(request, SiteCall):
                    return (yield from site_desk.answer_call(self.sessions, request, operator))
                return (yield from self._desk.handle(request, operator))
            case DescribePerson():
                return (yield from self._desk.handle(request, operator_of(caller)))
            case Join(rows):
                if rows and not caller.owner:
                    raise Forbidden("Only a command on the service's own machine takes rows.")
                return self._join((CommandConsole if rows else WindowConsole)(caller))
            case ReadEvents(console, after, wait):
                return (yield from self._read_events(console, caller, after, wait))
            case Leave(console):
                return self._leave(self._console(console, caller))
            case Erase():
                reply: Any = yield from self._deleting.erase(request)
            case SetRetention(days):
                reply = yield from self._deleting.set_retention(days)
            case FetchExport():
                from rlgui.engine.handlers.cameras import fetch_export

                fetching = fetch_export(self.workspace, request)
                return (yield from self.sessions.turns.alone(object(), fetching))
            case _:
                from rlgui.engine.handlers.claims import answer_call

                self._pass_on_warnings()
                return (yield from answer_call(self.sessions, request, caller))
        return reply if self.consoles else replace(reply, warnings=self.take_warnings())

    def take_warnings(self) -> tuple[str, ...]:
        return tuple(self.workspace.take_warnings())

    def publish(self, promptly: bool) -> None:
        """Put the log on disk, and only then show what is new in it."""
        due = self._refresh_due()
        if promptly or due:
            self.sessions.commit()
        if due:
            self._pass_on_warnings()
        for console in list(self.consoles.values()):
            if due:
                console.show_desk(self._desk.shown())
            if due or any(task.console == console.id for task, _ in self.tasks.done):
                console.refresh()
            task = self.tasks.shown_to(console.id)
            console.show_work(task.progress if task else None, bool(task and task.background))
        if due:
            self.sessions.tidy()

    def advance(self, interrupted: Callable[[], bool]) -> float:
        """A slice of each session's own work. Returns the seconds until there is more."""
        seconds = IDLE_SECONDS
        now = time.monotonic()
        for console in list(self.consoles.values()):
            # The time that the worker itself was held up is not the console's silence.
            console.read_at += max(now - self._advanced_at - 1, 0)
            # One that cannot keep up joins anew, and never holds up a door.
            if now - console.read_at > SILENT_SECONDS or len(console.outbox) > MOST_EVENTS:
                self._leave(console)
        self._advanced_at = now
        for session_id in self.sessions.cut_off if self._retry_due() else ():
            self._start(self.sessions.follow_again(session_id))
        if self._deleting.due():
            self._start(self._deleting.keep_up())
        self.sessions.save()
        for session in list(self.sessions.open.values()):
            try:
                seconds = min(seconds, session.step(interrupted))
            except WorkspaceError:
                raise
            except RlguiError as error:
                session.halt(error)
        return seconds

    def fail(self, error: RlguiError) -> None:
        """After a fault or a failed write, only the log can be trusted. Claims reopen from it."""
        told = {task.console for task in self.tasks.open if not task.reads}
        self.tasks.fail(error)
        with suppress(WorkspaceError):
            self.workspace.roll_back()
        self.sessions.drop_all()
        saved = "Every answer shown as taken is saved; reopen the session from Sessions."
        for console in self.consoles.values():
            if console.session:
                console.emit(events.Notice(saved if console.id in told else f"{error} {saved}"))
                console.open(None)

    def close(self) -> None:
        with self.workspace:
            try:
                self.sessions.close()
            except WorkspaceError as error:
                self.workspace.warnings.append(str(error))
            for session in self.sessions.open.values():
                self.workspace.warnings += session.take_warnings()

    def _for_console(self, request: ConsoleRequest, console: Console) -> Job[None]:
        match request:
            case SessionRequest():
                yield from console.handle(request)
            case StartSession():
                self._cancel(console, "preparing")
                self._take_up(console, *(yield from self.sessions.start(request)))
            case StartCameras():
                # Footage can take hours, and must outlast the opening of another session.
                group = None if isinstance(request.source, Footage) else "preparing"
                self._start(self._start_review(request, console), console, group)
            case WatchSession(session_id):
                self._cancel(console, "preparing")
                latest = [each.id for each in list_sessions(self.workspace)[-1:]]
                for wanted in latest if session_id is None else [session_id]:
                    session = yield from self.sessions.get(wanted)
                    yield from session.ready()
                    self._console(console.id, console.caller).open(session)
                    self._set_pace(console, only_if_alone=True)
            case SetPace():
                console.pace = request
                self._set_pace(console)
            case SetOperator(name):
                console.operator = tidy_name(name) or console.operator
            case SetDevice(device):
                yield from self.sessions.move_to(device)
            case Serve(port):
                self.port = self.serve(port)
            case Cancel() if task := self.tasks.shown_to(console.id):
                if task.background:
                    self.tasks.cancel(lambda each: each is task)
                    console.emit(events.Notice("Cancelled. Nothing was saved.", "done"))
            case Finish() if isinstance(console, CommandConsole):
                console.finishing = True
            case Query() | Export():
                from rlgui.engine.handlers import cameras as queries

                self.publish(promptly=True)
                if isinstance(request, Export):
                    exporting = queries.export(self.workspace, request, console.emit)
                    self._start(self.sessions.turns.alone(object(), exporting), console)
                else:
                    console.emit(queries.answer_query(self.workspace, request, self._running()))
            case FileJob():
                checking = "checking" if isinstance(request, CheckSource) else None
                self._start(self._file_job(request, console), console, checking)

    def _start(
        self, job: Job[None], console: Console | None = None, group: str | None = None
    ) -> None:
        """In the background. It replaces the console's earlier job of the same group."""

        def report(future: Future[None]) -> None:
            if (error := future.exception()) and console:
                console.emit(events.Notice(str(error)))
            elif error:
                self.workspace.warnings.append(str(error))

        if console and group:
            self._cancel(console, group)
        task = Task(job, console.id if console else None, background=True, group=group)
        task.future.add_done_callback(report)
        self.tasks.open.append(task)

    def _cancel(self, console: Console, group: str) -> None:
        self.tasks.cancel(lambda task: (task.console, task.group) == (console.id, group))

    def _file_job(self, request: FileJob, console: Console) -> Job[None]:
        """On a thread of its own, since it needs no workspace and its steps are long."""
        from rlgui.engine.handlers.files import run_file_job

        device = self.sessions.device if isinstance(request, TrainModel) else None
        enrolled: tuple[str, ...] = ()
        if isinstance(request, CheckSource) and (of := request.origin.people_of):
            enrolled = tuple(get_session(self.workspace, of, True).source["features"])
        for event in (yield from aside(run_file_job(request, device, enrolled))):
            console.emit(event)

    def _start_review(self, request: StartCameras, console: Console) -> Job[None]:
        """The console's session stays open until the new one is ready."""
        self._take_up(console, *(yield from self.sessions.start_review(request)))

    def _take_up(self, console: Console, session: Session, goes_on: bool) -> None:
        self._console(console.id, console.caller)  # it may have left meanwhile
        session.play(True)
        console.open(session)
        self._set_pace(console)
        if goes_on:
            status = session.status()
            told = (
                f"Going on with session {session.record.id} after its {status.tally.seen:,} "
                f"results, with its method, at strictness {status.strictness:g} and budget "
                f"{status.budget:g}; --fresh starts a new one."
            )
            console.emit(events.Notice(told, "done"))

    def _set_pace(self, console: Console, only_if_alone: bool = False) -> None:
        session = console.session
        if session and not (only_if_alone and len(session.viewers) > 1):
            session.set_pace(console.pace, watched=isinstance(console, WindowConsole))

    def _running(self) -> list[int]:
        return [at for at, each in self.sessions.open.items() if each.running]

    def _join(self, console: Console) -> Joined:
        if len(self.consoles) >= MOST_CONSOLES:
            raise Conflict(f"The engine takes at most {MOST_CONSOLES} consoles.")
        self.consoles[console.id] = console
        self._pass_on_warnings()
        days = retention.retention_days(self.workspace)
        return Joined(console.id, console.operator, console.caller.role, days, self.port)

    def _console(self, console_id: str | None, caller: Caller) -> Console:
        console = self.consoles.get(console_id or "")
        if console is None or console.caller != caller:
            raise NoSuchConsole("There is no such console. It may have been silent for too long.")
        return console

    def _read_events(
        self, console_id: str, caller: Caller, after: int, seconds: float
    ) -> Job[events.EventBatch]:
        end = time.monotonic() + seconds
        while True:
            console = self._console(console_id, caller)
            console.read_at = time.monotonic()
            if (batch := console.outbox.after(after)).events or console.read_at >= end:
                return batch
            yield Waiting("")

    def _leave(self, console: Console) -> None:
        self.tasks.cancel(lambda task: task.console == console.id and task.background)
        self.consoles.pop(console.id).open(None)

    def _pass_on_warnings(self) -> None:
        """The workspace's own, once there is anyone to tell."""
        sessions, consoles = self.sessions.open.values(), self.consoles.values()
        for text in self.take_warnings() if sessions or consoles else ():
            for session in sessions:
                session.notify(text)
            for console in consoles:
                if console.session is None:
                    console.emit(events.Notice(text, "warning"))
