"""Everything that the worker owns: the workspace, the open session, and jobs in the background."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from rlgui.dqn.device import choose_device
from rlgui.dqn.settings import Device
from rlgui.errors import RlguiError, WorkspaceError
from rlgui.session import commands, events
from rlgui.session.compute import use_one_core
from rlgui.session.jobs import Job, Progress, labelled
from rlgui.session.live import LiveSession
from rlgui.session.verification import VerificationSession
from rlgui.store import reports
from rlgui.store.export import export_log
from rlgui.store.workspace import Workspace

_IDLE_SECONDS = 0.1


class Desk:
    def __init__(self, emit: events.Emit) -> None:
        use_one_core()
        self._emit = emit
        self._device = choose_device(Device.CPU)
        self._pace = commands.SetPace(4.0, pause_on_prompt=False)
        self._workspace: Workspace | None = None
        self._live: LiveSession | None = None
        self._background: deque[Job[None]] = deque()

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            raise RlguiError("No workspace is open. Choose one on the start page.")
        return self._workspace

    def handle(self, command: commands.Command) -> Job[None]:
        """No other command may be handled until the job has ended."""
        match command:
            case commands.EnrolFile() if self._live:
                self._background.append(self._live.enrol_file(command))
            case commands.SessionCommand() if self._live:
                yield from self._live.handle(command)
            case commands.OpenWorkspace(path, resume):
                yield from self._open_workspace(path, resume)
            case commands.StartSession(origin, settings):
                yield from self._put_aside()
                start = VerificationSession.start(self.workspace, origin, settings, self._device)
                self._take_up((yield from start), playing=True)
            case commands.ResumeSession(session_id):
                yield from self._resume(session_id)
            case commands.SetDevice(device):
                yield from self._move_to(device)
            case commands.SetPace():
                self._pace = command
                self._apply_pace()
            case commands.ListSessions() if self._workspace:
                self._list_sessions()
            case commands.ShowSession(session_id):
                session = reports.get_session(self.workspace, session_id)
                self._emit(events.SessionShown(session_id, reports.trends(self.workspace, session)))
            case commands.Export():
                self._background.append(self._export(command))

    def idle_seconds(self) -> float:
        if self._background:
            return 0
        return self._live.idle_seconds() if self._live else _IDLE_SECONDS

    def advance(self) -> Progress | None:
        """A slice of the stream and a slice of the oldest background job, with its progress."""
        if self._live:
            self._live.advance()
        if not self._background:
            return None
        job = self._background.popleft()
        if progress := next(job, None):
            self._background.appendleft(job)
        return progress

    def carry_on(self) -> None:
        """After a refusal, which left the models as they were."""
        if self._live:
            self._live.show_everything()

    def drop_session(self) -> bool:
        """After a failure or an unfinished job, when only the log can be trusted."""
        while self._background:
            self._background.pop().close()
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
                self._live.session.close()
        finally:
            self.drop_session()
            if self._workspace:
                self._workspace.close()
                self._workspace = None

    def _open_workspace(self, path: Path, resume: bool) -> Job[None]:
        if self._workspace is None or self._workspace.path.resolve() != path.resolve():
            yield from self._put_aside()
            try:
                opened = Workspace(path)
            except WorkspaceError as error:
                # The workspace that is open, if any, is none the worse.
                raise RlguiError(str(error)) from error
            self.close()
            self._workspace = opened
        self._emit(events.WorkspaceOpened(self.workspace.path))
        if resume and (sessions := reports.list_sessions(self.workspace)):
            yield from self._resume(sessions[-1].id)

    def _resume(self, session_id: int) -> Job[None]:
        yield from self._put_aside()
        resume = VerificationSession.resume(self.workspace, session_id, self._device)
        self._take_up((yield from resume), playing=False)

    def _put_aside(self) -> Job[None]:
        """Save the open session. It stays open, in case the next one cannot be."""
        while self._background:
            yield from self._background.popleft()
        if self._live:
            self._live.session.close()

    def _take_up(self, session: VerificationSession, playing: bool) -> None:
        self._live = LiveSession(session, self._emit, playing)
        self._apply_pace()
        self._emit(events.SessionChanged(session.record))
        for warning in session.warnings:
            self._emit(events.Notice(warning, "warning"))
        self._live.show_everything()

    def _move_to(self, wanted: Device) -> Job[None]:
        device = choose_device(wanted)
        if device != self._device and self._live:
            yield from self._live.session.rebuild(f"Moving to {device.type}", device)
        self._device = device

    def _apply_pace(self) -> None:
        if self._live:
            self._live.pacer.per_second = self._pace.per_second
            self._live.pause_on_prompt = self._pace.pause_on_prompt

    def _list_sessions(self) -> None:
        sessions = reports.list_sessions(self.workspace)
        summaries = tuple(reports.summarise(self.workspace, session) for session in sessions)
        self._emit(events.SessionsListed(summaries))

    def _export(self, command: commands.Export) -> Job[None]:
        shares = export_log(self.workspace, command.path, command.table, command.session_id)
        yield from labelled("Exporting", shares)
        self._emit(events.Notice(f"Exported the {command.table} to {command.path}", "done"))
