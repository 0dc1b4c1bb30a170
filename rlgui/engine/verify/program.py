"""A verification session as a program holds it: shared by threads, and mended after a failure."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from warnings import warn

import torch

from rlgui.engine import upkeep
from rlgui.engine.verify.earlier import earlier_session
from rlgui.engine.verify.session import VerificationSession
from rlgui.errors import ArgumentError, RlguiError, WorkspaceError
from rlgui.jobs import finish
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.workspace import Workspace


class ProgramSession:
    """It takes the workspace over, and closes it."""

    def __init__(
        self, workspace: Workspace, origin: SourceSpec, settings: Settings, device: torch.device
    ) -> None:
        self._workspace, self._device = workspace, device
        self._upkeep = upkeep.Upkeep(workspace)
        self._lock, self.closed = threading.RLock(), threading.Event()
        if earlier := earlier_session(workspace, origin):
            self._session = finish(VerificationSession.resume(workspace, earlier, device))
        else:
            self._session = finish(VerificationSession.start(workspace, origin, settings, device))
        self._failed = False  # the models may then be ahead of the log
        if workspace.on_disk:
            # By a weak reference, so that one which is dropped unclosed still frees its workspace.
            idle = weakref.ref(self), self.closed
            threading.Thread(target=_keep_up, args=idle, name="rlgui-upkeep", daemon=True).start()

    @contextmanager
    def call(self) -> Iterator[VerificationSession]:
        """One call of the API. What it did is on disk at the end; its caller gets the warnings."""
        with self._lock:
            if self.closed.is_set():
                raise ArgumentError("This Verifier is closed.")
            with self._mended() as session:
                yield session
                session.commit(checkpoint=False)
                with self._saving_models():
                    session.commit()
            warnings = session.take_warnings()
        for warning in warnings:
            warn(warning, stacklevel=4)

    def people(self) -> list[str]:
        """As last known, so it serves after closing too."""
        with self._lock:
            return self._session.enrolled_names()

    def keep_up(self) -> None:
        """Between calls. The next one hears of what went, or went wrong."""
        with self._lock:
            try:
                if not self.closed.is_set():
                    with self._mended():
                        pass
            except RlguiError as error:
                if str(error) not in self._workspace.warnings:
                    self._workspace.warnings.append(str(error))

    def close(self) -> None:
        with self._lock:
            if self.closed.is_set():
                return
            self.closed.set()
            with self._workspace:
                if not self._failed:
                    with self._saving_models():
                        self._session.close()
        for warning in self._session.take_warnings():
            warn(warning, stacklevel=3)

    @contextmanager
    def _mended(self) -> Iterator[VerificationSession]:
        try:
            if self._failed:
                self._workspace.warnings += self._session.take_warnings()
                self._workspace.roll_back()
                resume = VerificationSession.resume(
                    self._workspace, self._session.record.id, self._device
                )
                self._session, self._failed = finish(resume), False
            if self._upkeep.due():
                finish(self._upkeep.run_beside(self._session))
            yield self._session
        except BaseException as error:
            # A refusal leaves the models as they were.
            if isinstance(error, WorkspaceError) or not isinstance(error, RlguiError):
                self._failed = True
                with suppress(WorkspaceError):
                    self._workspace.roll_back()
            raise

    @contextmanager
    def _saving_models(self) -> Iterator[None]:
        """The log has everything by now, so a failure costs only time at the next opening."""
        try:
            yield
        except WorkspaceError as error:
            self._workspace.warnings.append(f"The log is whole, but {error}")


def _keep_up(held: "weakref.ref[ProgramSession]", closed: threading.Event) -> None:
    while not closed.wait(upkeep.LOOK_SECONDS) and (program := held()):
        program.keep_up()
        del program
