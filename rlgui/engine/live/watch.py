"""Watches one camera. One thread reads it, and another searches the looks that it has time for."""

import base64
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from queue import Empty, Full, Queue

from rlgui.engine.live.cutter import LiveCutter, masked
from rlgui.engine.live.messages import Order
from rlgui.engine.live.spool import Spooled
from rlgui.errors import first_line, in_words
from rlgui.inputs.cameras.frames import as_jpeg, shrunk
from rlgui.inputs.live.recorder_folder import RecorderFolder
from rlgui.inputs.live.source import LiveSource, Look
from rlgui.inputs.live.stream import CameraStream
from rlgui.inputs.video.cluster import finding_on_cluster
from rlgui.inputs.video.detecting import Find, detector_version, open_detector, settle
from rlgui.inputs.video.tiles import find_people
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.reid.live import AddressKind, Pulse, kind_of

_QUEUED, _SHOWN_SIDE, _POLL_SECONDS, _RETRY_SECONDS = 2, 640, 0.25, 10.0
_LOADING = threading.Lock()


class CameraWatch:
    def __init__(self, order: Order, device: Device, hand_in: Callable[[Spooled], object]) -> None:
        self.order, self._device, self.source = order, device, _source_for(order)
        self.cutter = LiveCutter(order.camera, order.folder, self.source.clock, hand_in)
        self._queue: Queue[Look] = Queue(_QUEUED)
        self._looks = self._dropped = 0
        self._behind, self._came_at = 0.0, time.monotonic()
        self._problem: str | None = None  # of the search
        self._searching = threading.Thread(target=self._keep_searching, daemon=True)

    def start(self) -> None:
        self._searching.start()

    def stop(self) -> None:
        """The reader is left to end by itself. Closing a stream under it could crash FFmpeg."""
        self.source.stopping.set()

    def join(self, seconds: float) -> None:
        self._searching.join(seconds)

    def pulse(self) -> Pulse:
        source, picture = self.source, self.cutter.picture
        is_silent = time.monotonic() - self._came_at > source.stall_seconds
        stalled = source.silence if is_silent and picture is not None else None
        # A mask may be newer than the picture.
        masks = self.cutter.masks
        jpeg = None if picture is None else as_jpeg(masked(shrunk(picture, _SHOWN_SIDE), masks))
        return Pulse(
            problem=self._problem or source.problem or stalled,
            seen_at=self.cutter.seen_at,
            behind=self._behind,
            looks=self._looks,
            dropped=self._dropped + source.skipped,
            is_recording=self.cutter.is_recording,
            picture=(jpeg and base64.b64encode(jpeg).decode()) or None,
            size=(0, 0) if picture is None else (picture.shape[1], len(picture)),
        )

    def _read(self) -> None:
        for look in self.source.looks():
            self._came_at = time.monotonic()
            while not self.source.stopping.is_set():
                with suppress(Full):
                    self._queue.put(look, self.source.can_wait, _POLL_SECONDS)
                    break
                with suppress(Empty):
                    if not self.source.can_wait:
                        self._queue.get_nowait()
                        self._dropped += 1

    def _keep_searching(self) -> None:
        """The camera is opened only once there is a detector to show it to."""
        reading = threading.Thread(target=self._read, daemon=True)
        while not self.source.stopping.is_set():
            try:
                detection = settle(self.order.camera.detection, self._device)
                with _finding(detection, self._device) as find:
                    if not reading.ident:
                        reading.start()
                    self._search(find, detector_version(detection))
            except Exception as error:
                self._problem = problem_of(error)
                with suppress(Exception):
                    self.cutter.interrupt("its pictures could not be searched")
                self.source.stopping.wait(_RETRY_SECONDS)

    def _search(self, find: Find, detector: str) -> None:
        searched_at, lost = time.monotonic(), 0
        while not self.source.stopping.is_set():
            try:
                look = self._queue.get(timeout=_POLL_SECONDS)
            except Empty:
                if time.monotonic() - searched_at > self.source.patience:
                    self.cutter.end_tracks()
                    self._behind = 0.0
                continue
            before, lost = lost, self._dropped + self.source.skipped
            silence = "the machine was too slow" if lost > before else self.source.silence
            # First, so that after a crash no look is recorded twice.
            self.source.note_searched(look.at)
            self.cutter.see(look, find, detector, silence)
            searched_at, self._behind = time.monotonic(), max(time.time() - look.at, 0)
            self._looks, self._problem = self._looks + 1, None
        self.cutter.end_tracks()


def problem_of(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"the workspace cannot be written ({error.strerror})"
    if (words := in_words(error)) is None:
        logging.getLogger(__name__).error("Watching a camera failed", exc_info=error)
    return (words or f"something went wrong: {first_line(error)}").rstrip(".")


def _source_for(order: Order) -> LiveSource:
    looks = order.camera.detection.looks
    if kind_of(order.address) != AddressKind.FOLDER:
        return CameraStream(order.address, looks)
    key = sha256(f"{order.camera.name}\n{order.address}".encode()).hexdigest()[:16]
    return RecorderFolder(Path(order.address), looks, order.folder.with_name(f"{key}.cursor"))


@contextmanager
def _finding(detection: DetectorSettings, device: Device) -> Iterator[Find]:
    if detection.cluster:
        with finding_on_cluster(detection) as find:
            yield find
    else:
        with _LOADING:
            find = _shared(detection, device)
        yield find


@cache
def _shared(detection: DetectorSettings, device: Device) -> Find:
    return partial(find_people, finish(open_detector(detection, device)))
