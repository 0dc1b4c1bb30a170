"""Adds the tracklets that a session's watched folders gain."""

from pathlib import Path

import numpy as np

from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.pacing import Every
from rlgui.inputs.cameras.watched import WatchedCamera
from rlgui.jobs import Job
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.settings import GALLERY, QUERY

# A camera that had fewer tracklets is calibrated anew whenever their number passes a power of two.
_SETTLED_TRACKLETS = 256


class FolderWatcher:
    def __init__(self, session: CameraSession) -> None:
        self._session, self._due = session, Every(0.5)
        names = np.array([tracklet.name for tracklet in session.features.tracklets], object)
        self._cameras = [
            WatchedCamera(Path(folder), names[session.cameras == camera])
            for camera, folder in enumerate(session.record.source.watched)
        ]

    def due(self) -> bool:
        return bool(self._cameras) and self._due()

    def take_in(self) -> Job[bool]:
        """Says whether a camera has grown enough to be calibrated anew."""
        session = self._session
        before = self._sizes()
        # The gallery first, so that a query meets a match that came at the same time.
        for camera, watched in reversed(list(enumerate(self._cameras))):
            found = yield from watched.look()
            refusals = list(map(session.features.refusal, found))
            for warning in [*watched.warnings, *(f"{why}; left out" for why in refusals if why)]:
                session.warn(warning)
            watched.warnings.clear()
            if usable := [each for each, why in zip(found, refusals, strict=True) if not why]:
                self._add(usable, camera)
        return self._sizes() != before

    def _add(self, tracklets: list[Tracklet], camera: int) -> None:
        session, cameras = self._session, np.full(len(tracklets), camera)
        session.journal.tracklets(tracklets, cameras, len(session.cameras))
        side = "total" if camera == QUERY else "gallery"
        session.revise(**{side: getattr(session.record.source, side) + len(tracklets)})
        session.cameras = np.concatenate([session.cameras, cameras])
        session.features.tracklets += tracklets

    def _sizes(self) -> list[int]:
        counts = (int(np.sum(self._session.cameras == camera)) for camera in (QUERY, GALLERY))
        return [min(count, _SETTLED_TRACKLETS).bit_length() for count in counts]
