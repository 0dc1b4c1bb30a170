"""Reaches a workspace's engine: the one that has it open, or else one that is started for it."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rlgui.client import Client
from rlgui.errors import RlguiError, Starting, Unavailable, WorkspaceInUse
from rlgui.files import ADDRESS_NAME, LOCK_NAME
from rlgui.protocol.access import LOOPBACK, OWNER
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import Reply, Request
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sources import STANDARD_INPUT

# For an engine that has the lock to say where it listens, and then to be ready.
NAMING_SECONDS, _STARTING_SECONDS = 5.0, 120.0


class LocalClient:
    """The engine runs in this process."""

    in_process = True

    def __init__(self, path: Path | None, device: Device, one_core: bool) -> None:
        from rlgui.server.host import Host

        self.host = Host(path)
        self.host.start(device, one_core)
        self._process = os.getpid()

    def call(self, request: Request[Reply], console: str | None = None) -> Reply:
        if self._process != os.getpid():
            self._process = os.getpid()
            self.host.restart_after_fork()
        return self.host.submit(request, OWNER, console).result()

    def close(self) -> tuple[str, ...]:
        return self.host.close()


class ChildEngine:
    """It cannot outlive this process, whose end closes the socket that it waits on."""

    def __init__(self, path: Path, device: Device) -> None:
        with socket.create_server((LOOPBACK, 0)) as meeting:
            place = [str(path), device.value, str(meeting.getsockname()[1])]
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rlgui.server.child", *place]
            )
            meeting.settimeout(0.1)
            while self.process.poll() is None:
                with suppress(TimeoutError):
                    self._line = meeting.accept()[0]
                    break
            else:
                raise RlguiError("The engine could not start. Is rlgui installed whole?")
        self._line.settimeout(None)
        with self._line.makefile() as said:
            problem = json.loads(said.readline() or '"The engine stopped as it started."')
        if problem:
            self.close()
            raise RlguiError(problem)

    def close(self) -> None:
        self._line.close()
        self.process.wait()


class WorkspaceClient:
    """If the engine goes away, the next call finds or starts another."""

    def __init__(
        self, path: Path, device: Device, one_core: bool = True, in_child: bool = False
    ) -> None:
        self._path, self._device = path.absolute(), device
        self._one_core, self._in_child = one_core, in_child
        self.child: ChildEngine | None = None
        self._lock, self._closed = threading.Lock(), False
        self._process, self._inherited = os.getpid(), list[object]()
        self.engine: Client | None = None
        self.engine = self._connect()

    @property
    def in_process(self) -> bool:
        return bool(self.engine and self.engine.in_process)

    def call(self, request: Request[Reply], console: str | None = None) -> Reply:
        self._notice_fork()
        with self._lock:
            if self._closed:
                raise Unavailable("The workspace is closed.")
            engine = self.engine = self.engine or self._connect()
        piped = isinstance(request, StartSession) and request.origin.location == STANDARD_INPUT
        if piped and not (self.child or engine.in_process):
            raise RlguiError(
                f"{self._path} is open in another rlgui, which cannot read this standard input. "
                "Follow a file, send claims to the service, or choose another workspace."
            )
        give_up = time.monotonic() + _STARTING_SECONDS
        while True:
            try:
                return engine.call(request, console)
            except Starting:
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.05)
            except Unavailable:
                with self._lock:
                    only_slow = self.child and self.child.process.poll() is None
                    if self.engine is engine and not only_slow:
                        self._disconnect()
                raise

    def close(self) -> tuple[str, ...]:
        self._notice_fork()
        with self._lock:
            self._closed = True
            return self._disconnect()

    def _notice_fork(self) -> None:
        """The engine stays the parent's, so it is neither closed nor collected here."""
        if self._process != os.getpid():
            self._inherited += self.engine, self.child
            self._process, self._lock = os.getpid(), threading.Lock()
            self.engine = self.child = None

    def _disconnect(self) -> tuple[str, ...]:
        engine, child, self.engine, self.child = self.engine, self.child, None, None
        if child:
            child.close()
        return engine.close() if engine else ()

    def _connect(self) -> Client:
        give_up = time.monotonic() + NAMING_SECONDS
        while True:
            if not self._in_child:
                with suppress(WorkspaceInUse):
                    return LocalClient(self._path, self._device, self._one_core)
            elif not self._locked():
                self._disconnect()
                self.child = ChildEngine(self._path, self._device)
            with suppress(OSError, ValueError):
                address = json.loads((self._path / ADDRESS_NAME).read_bytes())
                from rlgui.client.http import HttpClient

                return HttpClient(address["url"], address["token"])
            if time.monotonic() > give_up:
                raise WorkspaceInUse(
                    f"The workspace {self._path} is open in another rlgui, which takes no "
                    "requests. Close that one, or choose another workspace."
                )
            time.sleep(0.05)

    def _locked(self) -> bool:
        try:
            if (self._path / LOCK_NAME).exists():
                with FileLock(self._path / LOCK_NAME, mode=0o600).acquire(blocking=False):
                    pass
        except OSError as error:
            return isinstance(error, Timeout)
        return False
