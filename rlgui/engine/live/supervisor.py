"""Runs the watcher for as long as there are cameras, and starts another if it ends or hangs."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import psutil

from rlgui.engine.live.messages import ORDERS, REPORT, Order, Report
from rlgui.protocol.dqn import Device

_LOCK_NAME, _NICENESS = "watcher.lock", 10
_RESTART_SECONDS, _SILENT_SECONDS, _CLOSING_SECONDS = 5.0, 180.0, 20.0
# Each camera has a thread of its own. And a camera's password must not pass through a proxy.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "no_proxy": "*"}


class WatcherProcess:
    """Threads carry its lines, so that a full pipe never holds up the engine."""

    def __init__(self, workspace: Path, device: Device) -> None:
        arguments = str(workspace / _LOCK_NAME), device.value
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rlgui.engine.live.watcher", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
        )
        with suppress(psutil.Error):
            lower = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS)
            psutil.Process(self.process.pid).nice(lower)
        self.heard_at = time.monotonic()
        self.reports: SimpleQueue[Report] = SimpleQueue()
        self.orders: SimpleQueue[list[Order]] = SimpleQueue()  # an empty list ends it
        for work in (self._tell, self._listen):
            threading.Thread(target=work, daemon=True).start()

    def _tell(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while orders := self.orders.get():
                pipe.write(ORDERS.dump_json(orders) + b"\n")
                pipe.flush()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            for line in pipe:
                with suppress(ValueError):
                    self.reports.put(REPORT.validate_json(line))
                    self.heard_at = time.monotonic()
        self.orders.put([])
        self.process.wait()


class Supervisor:
    def __init__(self, workspace: Path, device: Device) -> None:
        self._workspace, self._device = workspace, device
        self.watcher: WatcherProcess | None = None
        self._sent: list[Order] = []
        self._next_start = 0.0

    def keep_running(self, orders: list[Order]) -> None:
        now, watcher = time.monotonic(), self.watcher
        if watcher and now - watcher.heard_at > _SILENT_SECONDS:
            watcher.process.kill()
        if watcher and watcher.process.poll() is not None:
            self.watcher, self._sent, self._next_start = None, [], now + _RESTART_SECONDS
        if orders and not self.watcher and now >= self._next_start:
            self.watcher = WatcherProcess(self._workspace, self._device)
        if self.watcher and orders != self._sent:
            self.watcher.orders.put(orders)
            self._sent = orders

    def reports(self) -> Iterator[Report]:
        while self.watcher and not self.watcher.reports.empty():
            yield self.watcher.reports.get()

    def close(self) -> None:
        if watcher := self.watcher:
            watcher.orders.put([])
            with suppress(subprocess.TimeoutExpired):
                watcher.process.wait(_CLOSING_SECONDS)
            watcher.process.kill()
