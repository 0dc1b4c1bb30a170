"""Raises an alert when cameras need someone, and closes it when they no longer do."""

import logging
import time

from rlgui.protocol.records import EventKind
from rlgui.protocol.reid.live import CameraAlert, CameraHealth, CameraState
from rlgui.store.journal import Journal, now
from rlgui.store.workspace import Workspace

DOWN_SECONDS = 60.0  # a camera that is back sooner leaves only a gap
_DISK = "The disk is nearly full, so the cameras record nothing. Make room, or keep less."


class CameraAlerts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.open: dict[str | None, CameraAlert] = {}  # by camera; None for the disk
        self._down_since: dict[str, float] = {}

    def follow(self, states: list[CameraState]) -> None:
        moment, causes = time.monotonic(), dict[str | None, tuple[int, str]]()
        down = [each for each in states if each.health == CameraHealth.DOWN]
        names = (each.camera.name for each in down)
        self._down_since = {name: self._down_since.get(name, moment) for name in names}
        for camera, problem in ((each.camera, each.pulse.problem) for each in down):
            if moment - self._down_since[camera.name] >= DOWN_SECONDS:
                causes[camera.name] = (
                    camera.session,
                    f"The camera '{camera.name}' is down: {problem}.",
                )
        for each in (each for each in states if not each.pulse.is_recording):
            causes[None] = each.camera.session, _DISK
        self.open = {key: self.open.get(key) or self.tell(*cause) for key, cause in causes.items()}

    def tell(self, session: int, text: str) -> CameraAlert:
        """The event takes it to the targets."""
        logging.getLogger(__name__).info("%s", text)
        event = Journal(self._workspace, session).event(EventKind.CAMERA, text=text)
        return CameraAlert(event, now(), text)
