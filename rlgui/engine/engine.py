"""One workspace's engine: its sessions, its consoles, and the work that nobody asks for."""

import logging
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from rlgui.engine.audit import Audit
from rlgui.engine.consoles import Console
from rlgui.engine.live.keeper import CameraKeeper
from rlgui.engine.metrics import Metrics
from rlgui.engine.notifier import Notifier
from rlgui.engine.pacing import Every
from rlgui.engine.session import Session
from rlgui.engine.sessions import Sessions
from rlgui.engine.tasks import Task, Tasks
from rlgui.errors import Cancelled, NotFound, RlguiError, Unavailable, WorkspaceError
from rlgui.jobs import Job, Result
from rlgui.protocol.access import Caller, Health
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.dqn import Device
from rlgui.protocol.events import DeskChanged, Notice
from rlgui.protocol.message import Request
from rlgui.protocol.records import operator_of
from rlgui.store.audit.trail import log_act, take_in_pending
from rlgui.store.desk.actions import last_handover, log_action
from rlgui.store.desk.alerts import count_open
from rlgui.store.desk.prompts import count_waiting
from rlgui.store.privacy import retention
from rlgui.store.reid.live_log import ready_tracklets
from rlgui.store.workspace import StillOnDisk, Workspace

SILENT_SECONDS = 15.0  # after which a console is taken to have left
RETENTION_SECONDS = 60.0  # between looks at whether anything has expired
INTAKE_SECONDS = 6.0  # between additions of live sightings, each of which has its case linked
LEAST_FREE_BYTES, _STALLED_SECONDS = 20_000_000, 30.0
_REFRESH_SECONDS, _DESK_SECONDS, _RETRY_SECONDS = 0.05, 0.5, 10.0


class Engine:
    """Only the worker thread may use it, once that has started. It closes the workspace."""

    def __init__(self, workspace: Workspace, device: Device, one_core: bool) -> None:
        self.workspace, self.tasks = workspace, Tasks()
        self.sessions = Sessions(workspace, device, one_core)
        self.consoles: dict[str, Console] = {}
        self.audit, self.notifier, self.metrics = Audit(workspace), Notifier(workspace), Metrics()
        self.cameras, self.port = CameraKeeper(workspace, device), 0
        self._intake: Task | None = None
        self._cannot_write = False
        self._stored_prompts: tuple[tuple[int, ...], dict[int, int]] = (), {}
        self._probe_due = Every(_RETRY_SECONDS)
        self.serve: Callable[[int], int] = int  # the host puts its own here
        self.began_unscrubbed = workspace.owes_scrub  # after an erasure of an earlier run
        self.desk: DeskChanged | None = None  # None when it has to be read again
        self._kept_up_at = time.monotonic()
        self._refresh_due, self._desk_due = Every(_REFRESH_SECONDS), Every(_DESK_SECONDS)
        self._retry_due, self._retention_due = Every(_RETRY_SECONDS), Every(RETENTION_SECONDS)
        self._intake_due = Every(INTAKE_SECONDS)
        if workspace.on_disk:
            take_in_pending(workspace)
        if retention.expire(workspace) or workspace.owes_scrub:
            retention.scrub_or_warn(workspace)

    def publish(self, done: list[Task]) -> bool:
        """Puts the log on disk, and only then tells the consoles what is new in it.

        Returns whether the long polls may have news.
        """
        due = self._refresh_due()
        if done or due:
            self.workspace.commit()
        if due:
            self.sessions.tidy()
        if due and self.consoles and (self._desk_due() or self.desk is None):
            self.desk = DeskChanged(
                self.open_alerts(),
                last_handover(self.workspace),
                sum(self.waiting_by_session().values()),
            )
        self._pass_on_notices()
        news, served = due, {task.console for task in done}
        for console in self.consoles.values():
            # A command would ask again at once for each new status, and starve its own run.
            if due or (console.id in served and not console.is_command):
                console.show_state(self.desk)
            console.show_work(self.tasks.shown_to(console.id))
            news |= console.take_news()
        for session in self.sessions.open.values():
            news, session.has_news = news or session.has_news, False
        return news

    def keep_up(self) -> None:
        """Drops silent consoles, and starts whatever has fallen due."""
        now = time.monotonic()
        for console in list(self.consoles.values()):
            # The time that the worker itself was held up is not the console's silence.
            console.read_at += max(now - self._kept_up_at - 1, 0)
            # One that cannot keep up joins anew, and never holds up a door.
            if now - console.read_at > SILENT_SECONDS or console.is_far_behind:
                self.dismiss(console)
        self._kept_up_at = now
        for session_id in self.sessions.cut_off if self._retry_due() else ():
            self._start(self.sessions.follow_again(session_id))
        if self._retention_due():
            self._start(self.apply_retention())
        self.cameras.keep_up()
        if (
            self.cameras.is_watching
            and self._intake not in self.tasks.working
            and self._intake_due()
        ):
            self._intake = self._start(self.take_in_sightings())
        self.sessions.save()
        self.audit.keep_up()
        self.notifier.keep_up()
        if self._cannot_write and self._probe_due():
            self.workspace.set("written_at", str(now))
            self._cannot_write = False

    def health(self) -> Health:
        """Any thread may call it."""
        if shutil.disk_usage(self.workspace.path).free < LEAST_FREE_BYTES:
            return Health.DISK_FULL
        if self._cannot_write:
            return Health.CANNOT_WRITE
        if time.monotonic() - self._kept_up_at > _STALLED_SECONDS:
            return Health.STALLED
        relearns = any(each.rebuilding for each in list(self.sessions.galleries.values()))
        return Health.RELEARNING if relearns else Health.READY

    def open_alerts(self) -> int:
        return count_open(self.workspace) + len(self.cameras.alerts.open)

    def waiting_by_session(self) -> dict[int, int]:
        """Counts the open prompts. Those of cameras are known only while their session is open."""
        opened = self.sessions.open
        # Those of a closed session change only once it is opened, or by a deletion.
        if (state := (*opened, self.sessions.rewrites)) != self._stored_prompts[0]:
            self._stored_prompts = state, count_waiting(self.workspace)
        return self._stored_prompts[1] | {at: len(each.waiting) for at, each in opened.items()}

    def dismiss(self, console: Console) -> None:
        gone = Cancelled("The console has left.")
        self.tasks.cancel(lambda task: task.console == console.id and task.cancellable, gone)
        self.consoles.pop(console.id).watch(None)

    def recover(self, since: float) -> None:
        """Takes back what a job had done by its fault. It began at `since`."""
        self.metrics.faults.inc()
        if self.workspace.roll_back_to_mark():
            self.sessions.read_again()
            for session in self.sessions.open.values():
                session.after_fault()
        for gallery in self.sessions.galleries.values():
            if gallery.recovery.worked_at >= since:
                gallery.usable = False  # claims wait for the new models
                self._start(self.sessions.repair(gallery))

    def drop(self, session: Session, error: RlguiError) -> None:
        """The next request for the session opens it from the log."""
        saved = "Every answer shown as taken is saved; reopen the session from Sessions."
        for console in session.watchers:
            console.emit(Notice(f"{error} {saved}"))
        self.sessions.drop(session.record.id)

    def fail(self, error: RlguiError) -> None:
        """After a failed write, only the log can be trusted."""
        if isinstance(error, WorkspaceError) and not self._cannot_write:
            logging.getLogger(__name__).info("%s", error)
            self._cannot_write = True
        self.tasks.cancel(lambda _: True, error)
        with suppress(WorkspaceError):
            self.workspace.roll_back()
        for session in list(self.sessions.open.values()):
            self.drop(session, error)
        self.sessions.galleries.clear()
        self.cameras.read_again()

    def close(self) -> None:
        with self.workspace:
            try:
                self.cameras.close()
                self.audit.keep_up(wholly=True)
                self.sessions.close()
            except WorkspaceError as error:
                self.workspace.notices.add(str(error))

    def take_in_sightings(self, linked: bool = False) -> Job[None]:
        """Adds to their cases those that live cameras have left in the spool."""
        if ready := ready_tracklets(self.workspace):
            from rlgui.engine.live.intake import take_in

            yield from take_in(self.sessions, self.cameras, ready, linked)

    def _start(self, job: Job[None]) -> Task:
        def report(future: Future[None]) -> None:
            if (error := future.exception()) and not isinstance(error, Unavailable):
                self.workspace.notices.add(str(error))

        self.tasks.add(task := Task(job))
        task.future.add_done_callback(report)
        return task

    def apply_retention(self) -> Job[None]:
        """It also finishes an erasure that a reader held up."""
        workspace = self.workspace
        due = workspace.expired_on != retention.today() and retention.has_a_period(workspace)
        if due and (yield from self.sessions.rewrite(lambda: retention.expire(workspace))):
            retention.scrub_or_warn(workspace)
        # The user has been told of a scrub that was held up before.
        with suppress(StillOnDisk):
            workspace.scrub(wait=False)

    def _pass_on_notices(self) -> None:
        notices = self.workspace.notices
        for notice in list(notices.for_consoles) if self.consoles else ():
            if told := [each for each in self.consoles.values() if each.cares_about(notice)]:
                for console in told:
                    console.emit(Notice("\n".join(notice.lines), notice.level))
                sessions = self.sessions.open.values()
                programs = (each.record for each in sessions if each.is_programs)
                notices.mark_shown(
                    notice, any(notice.concerns(r.id, r.gallery_id) for r in programs)
                )


class Call(NamedTuple):
    """It says what a handler is given beside its request: the engine, and who is asking."""

    engine: Engine
    caller: Caller
    console_id: str | None

    @property
    def workspace(self) -> Workspace:
        return self.engine.workspace

    @property
    def sessions(self) -> Sessions:
        return self.engine.sessions

    @property
    def console(self) -> Console:
        console = self.engine.consoles.get(self.console_id or "")
        if console is None or console.caller != self.caller:
            raise NotFound("There is no such console. It may have been silent for too long.")
        return console

    @property
    def operator(self) -> str:
        return self.console.operator if self.console_id else operator_of(self.caller)

    @property
    def borrower(self) -> str:
        """Whom a prompt is lent to."""
        return self.console.id if self.console_id else f"token {self.caller.name}"

    def note(
        self, kind: ActionKind, person: int | None = None, text: str = "", alert: int | None = None
    ) -> None:
        """Logs what the operator has changed, and has the sessions and consoles follow it."""
        log_action(self.workspace, self.operator, kind, person, text, alert)
        self.sessions.read_again()
        self.engine.desk = None

    def audit(self, act: str, **detail: int) -> None:
        """Notes an act that is not the request itself."""
        log_act(self.workspace, self.operator, act, detail)

    def alone(self, job: Job[Result], thing: object = None) -> Job[Result]:
        """Runs a job with no erasure in between, and no other job on the same `thing`."""
        return self.sessions.turns.alone(thing or object(), job)

    def cancel_earlier(self, which: Callable[[Request[Any] | None], bool]) -> None:
        """Cancels those of the console's other requests that this one replaces."""
        theirs = [each for each in self.engine.tasks.working if each.console == self.console_id]
        earlier = [each for each in theirs if not each.job.gi_running and which(each.request)]  # type: ignore[attr-defined]
        self.engine.tasks.cancel(earlier.__contains__, Cancelled("A later request replaced it."))
