"""Adds the tracklets that a session's watched folders gain."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from rlgui.engine.cameras.ranker import ReviewSession
from rlgui.engine.pacing import Every
from rlgui.errors import InputError
from rlgui.inputs.cameras.watched import WatchedCamera
from rlgui.jobs import Job
from rlgui.protocol.reid.settings import GALLERY, QUERY

# A camera that had fewer tracklets is calibrated anew whenever their number passes a power of two.
_SETTLED_TRACKLETS = 256


class Watcher:
    def __init__(self, session: ReviewSession, warn: Callable[[str], object]) -> None:
        self.due = Every(0.5)
        self._session, self._warn = session, warn
        names = np.array([tracklet.name for tracklet in session.features.tracklets], object)
        self._cameras = [
            WatchedCamera(Path(folder), names[session.cameras == camera])
            for camera, folder in enumerate(session.record.source["watched"])
        ]

    def __bool__(self) -> bool:
        return bool(self._cameras)

    def take_in(self) -> Job[None]:
        session = self._session
        before = self._sizes()
        # The gallery first, so that a query meets a match that came at the same time.
        for camera, watched in reversed(list(enumerate(self._cameras))):
            found = yield from watched.look()
            refusals = list(map(session.features.refusal, found))
            for warning in [*watched.warnings, *(f"{why}; left out" for why in refusals if why)]:
                self._warn(warning)
            watched.warnings.clear()
            if usable := [each for each, why in zip(found, refusals, strict=True) if not why]:
                session.add(usable, camera)
        if self._sizes() != before:
            try:
                yield from session.calibrate_anew()
            except InputError as error:
                self._warn(f"The earlier calibration stands. {error}")

    def _sizes(self) -> list[int]:
        counts = (int(np.sum(self._session.cameras == camera)) for camera in (QUERY, GALLERY))
        return [min(count, _SETTLED_TRACKLETS).bit_length() for count in counts]
