"""Checks what a new live camera is to work with, so that a mistake shows when it is added."""

from dataclasses import replace

from rlgui.engine.cameras.factory import start_site
from rlgui.engine.cameras.features import ARRAYS, Features
from rlgui.engine.sessions import Sessions
from rlgui.errors import Conflict
from rlgui.inputs.video.detecting import open_detector, settle
from rlgui.jobs import Job, aside
from rlgui.protocol.dqn import Device
from rlgui.protocol.models import FAST_DETECTOR
from rlgui.protocol.reid.footage import HUB_DETECTOR, DetectorSettings
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.store.journal import Journal
from rlgui.store.reid.site_log import the_case
from rlgui.store.sessions import list_cameras


def check_detector(detection: DetectorSettings, sessions: Sessions) -> Job[tuple[str, ...]]:
    """Returns warnings. A cluster's workers load their own."""
    device = Device(sessions.device.type)
    if detection.cluster:
        return ()
    yield from aside(open_detector(detection, device))
    if settle(detection, device).detector != HUB_DETECTOR or device != Device.CPU:
        return ()
    return (
        "On a CPU this detector is too slow for a live camera. Run 'rlgui models get "
        f"{FAST_DETECTOR.name}', and add the camera again.",
    )


def case_for(sessions: Sessions, wanted: int, encoder: str | None) -> Job[int]:
    """Returns that case; or with 0 the latest for live cameras, which it may have to begin."""
    workspace = sessions.workspace
    live = [each for each in list_cameras(workspace) if each.source.live]
    case = the_case(workspace, wanted) if wanted else next(reversed(live), None)
    if case and (case.simulated or case.source.encoder[0] == ARRAYS):
        raise Conflict(
            f"Case {case.id} has simulated footage or your own features, and no camera can join it."
        )
    if encoder or not case:
        features = yield from aside(Features.open([], encoder, sessions.device, workspace))
        if not case:
            return start_live_case(sessions, features, ReidSettings())
        if features.identity != (theirs := case.source.encoder[1]):
            raise Conflict(f"Case {case.id} uses the encoder {theirs}, so its cameras must too.")
    if not (case := the_case(workspace, case.id)).source.live:
        Journal(workspace, case.id).revise(replace(case, source=replace(case.source, live=True)))
        sessions.read_again()
    return case.id


def start_live_case(sessions: Sessions, features: Features, settings: ReidSettings) -> int:
    session = start_site(sessions.workspace, False, settings, features, sessions.device, live=True)
    sessions.open[session.record.id] = session
    return session.record.id
