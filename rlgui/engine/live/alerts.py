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
        self._down: dict[str, float] = {}  # since when

    def follow(self, states: list[CameraState]) -> None:
        moment, causes = time.monotonic(), dict[str | None, tuple[int, str]]()
        # One that is starting again is not back yet.
        away = {each.camera.name for each in states if each.health != CameraHealth.LIVE}
        self._down = {name: since for name, since in self._down.items() if name in away}
        for each in states:
            name, case = each.camera.name, each.camera.session
            if each.health == CameraHealth.DOWN:
                self._down.setdefault(name, moment)
            if name in self._down and moment - self._down[name] >= DOWN_SECONDS:
                causes[name] = (
                    case,
                    f"The camera '{name}' is down: {each.pulse.problem or 'it is starting'}.",
                )
        for each in (each for each in states if not each.pulse.is_recording):
            causes[None] = each.camera.session, _DISK
        self.open = {key: self.open.get(key) or self.tell(*cause) for key, cause in causes.items()}

    def tell(self, session: int, text: str) -> CameraAlert:
        """The event takes it to the targets."""
        logging.getLogger(__name__).info("%s", text)
        event = Journal(self._workspace, session).event(EventKind.CAMERA, text=text)
        return CameraAlert(event, now(), text)
