"""The process that watches the cameras. It takes orders on its input, and ends when that closes.

It has a low priority, so that doors go first. And a stream that crashes FFmpeg ends only this.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from queue import Empty, Queue, SimpleQueue

import cv2
from filelock import FileLock

from rlgui.dqn.device import choose_device
from rlgui.engine.cameras.features import Features
from rlgui.engine.live.messages import ORDERS, REPORT, Order, Report
from rlgui.engine.live.spool import Damaged, Spooled
from rlgui.engine.live.watch import CameraWatch, problem_of
from rlgui.protocol.dqn import Device

_REPORT_SECONDS, _LAST_LOOK_SECONDS = 1.0, 5.0
# When encoding falls behind, the cameras wait for it, and so drop looks and not sightings.
_UNENCODED = 8


class Watcher:
    def __init__(self, device: Device) -> None:
        self._device, self._watches = device, dict[str, CameraWatch]()
        self._ended: Queue[tuple[Order, Spooled]] = Queue(_UNENCODED)
        self._cases: set[Path] = set()  # whose leftovers have been taken up
        self._problems: dict[Path, str] = {}  # of each case's encoder
        self._features = cache(lambda encoder: Features([], encoder, choose_device(device), None))
        threading.Thread(target=self._encode, daemon=True).start()

    def obey(self, orders: list[Order]) -> None:
        """A camera whose masks alone have changed goes on without a break."""
        wanted = {order.camera.name: order for order in orders}
        outdated = [
            self._watches.pop(name)
            for name, watch in list(self._watches.items())
            if name not in wanted or _setup(watch.order) != _setup(wanted[name])
        ]
        for watch in outdated:
            watch.stop()
        for watch in outdated:
            watch.join(_LAST_LOOK_SECONDS)
        for name, order in wanted.items():
            for spooled in () if order.folder in self._cases else Spooled.left_open(order.folder):
                self._hand_in(order, spooled)
            self._cases.add(order.folder)
            if name not in self._watches:
                self._watches[name] = CameraWatch(
                    order, self._device, partial(self._hand_in, order)
                )
                self._watches[name].start()
            self._watches[name].cutter.masks = order.camera.masks

    def report(self) -> Report:
        report = Report({}, [])
        for name, watch in self._watches.items():
            pulse, gaps = watch.pulse(), watch.cutter.gaps
            problem = pulse.problem or self._problems.get(watch.order.folder)
            report.pulses[name] = replace(pulse, problem=problem)
            report.gaps.extend(gaps.popleft() for _ in range(len(gaps)))
        return report

    def close(self) -> None:
        self.obey([])
        self._ended.join()

    def _hand_in(self, order: Order, spooled: Spooled) -> None:
        self._ended.put((order, spooled))

    def _encode(self) -> None:
        """While the encoder or the disk fails, they stay in the spool for the next watcher."""
        while True:
            order, spooled = self._ended.get()
            try:
                spooled.make_ready(self._features(order.encoder))
                self._problems.pop(order.folder, None)
            except Damaged:
                spooled.delete()
            except Exception as error:
                self._problems[order.folder] = problem_of(error)
            self._ended.task_done()


def _setup(order: Order) -> Order:
    return replace(order, camera=replace(order.camera, masks=(), seen_at=None))


def run(lock: Path, device: Device) -> None:
    lines: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        lines.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    # Whatever a library prints must not get among the reports.
    reports, sys.stdout = sys.stdout.buffer, sys.stderr
    # The watcher of an engine that was killed may still be saving its last tracks.
    with FileLock(lock, mode=0o600):
        watcher = Watcher(device)
        while True:
            with suppress(Empty):
                if not (line := lines.get(timeout=_REPORT_SECONDS)):
                    break
                watcher.obey(ORDERS.validate_json(line))
            with suppress(OSError):
                reports.write(REPORT.dump_json(watcher.report()) + b"\n")
                reports.flush()
        watcher.close()


if __name__ == "__main__":
    # These reach the engine too, which then ends this in good order.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    os.umask(0o077)
    cv2.setNumThreads(1)
    run(Path(sys.argv[1]), Device(sys.argv[2]))
    os._exit(0)  # a reader may still be inside FFmpeg
