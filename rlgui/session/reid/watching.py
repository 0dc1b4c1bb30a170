"""Adds the tracklets that a session's watched folders gain."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from rlgui.errors import InputError
from rlgui.jobs import Job
from rlgui.reid.calibration import calibrate
from rlgui.session.pacing import Every
from rlgui.session.reid.review import ReviewSession
from rlgui.sources.watched_camera import WatchedCamera
from rlgui.store.reid.model_files import load_model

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
            yield from self._recalibrate()

    def _sizes(self) -> list[int]:
        counts = np.bincount(self._session.cameras).clip(max=_SETTLED_TRACKLETS).tolist()
        return [count.bit_length() for count in counts]

    def _recalibrate(self) -> Job[None]:
        session, path = self._session, self._session.record.source["model"]
        try:
            model, made = load_model(Path(path)) if path else (None, None)
            if made and made.encoder_identity != session.features.identity:
                raise InputError(path, "has changed since the session began")
            fetch = session.features.fetch
            job = calibrate(session.orders(), session.cameras, fetch, session.settings, model)
            session.recalibrate((yield from job))
        except InputError as error:
            self._warn(f"The earlier calibration stands. {error}")
