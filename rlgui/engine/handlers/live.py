"""Handles live cameras. Torch is loaded only to add one."""

from dataclasses import replace

from rlgui.engine.engine import Call
from rlgui.engine.tasks import SITES
from rlgui.errors import Conflict, RlguiError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.live.address import shown_part
from rlgui.jobs import Job
from rlgui.protocol.message import Done
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.reid.live import MOST_LIVE_CAMERAS, CameraAlert, LiveCamera
from rlgui.protocol.requests.live import (
    AddCamera,
    CameraList,
    ListCameraAlerts,
    ListCameras,
    MaskCamera,
    RemoveCamera,
)
from rlgui.store.reid import live_log
from rlgui.store.reid.addresses import read_addresses, set_address


def add_camera(call: Call, request: AddCamera) -> Job[Done]:
    from rlgui.engine.live.setup import case_for, check_detector

    workspace, name = call.workspace, as_name(request.name)
    if not (whole := request.address or read_addresses(workspace).get(name)):
        raise RlguiError("Give the camera's address.")
    address = shown_part(whole)
    if "://" in name:
        raise RlguiError("A camera's name is shown everywhere, so it cannot be an address.")

    def add() -> Job[Done]:
        others = {each.name: each for each in live_log.list_live_cameras(workspace)}
        before = others.pop(name, None)
        if len(others) >= MOST_LIVE_CAMERAS:
            raise Conflict(f"A workspace has at most {MOST_LIVE_CAMERAS} live cameras.")
        usual = before or LiveCamera(name, address, 0, DetectorSettings())
        detection = request.detection.over(usual.detection)
        warnings = yield from check_detector(detection, call.sessions)
        case = yield from case_for(call.sessions, request.session or usual.session, request.encoder)
        masks = usual.masks if request.masks is None else request.masks
        set_address(workspace, name, whole)
        live_log.put_camera(
            workspace, LiveCamera(name, address, case, detection, masks, usual.seen_at)
        )
        call.engine.cameras.watch_anew(name)
        verb = "Changed" if before else "Added"
        text = f"{verb} the camera '{name}'. Its sightings go into case {case}."
        if not call.engine.cameras.is_watching:
            text += f" It is watched while 'rlgui serve' or a console has {workspace.path} open."
        return Done(text, warnings)

    return (yield from call.alone(add(), SITES))


def remove_camera(call: Call, request: RemoveCamera) -> Done:
    camera = live_log.get_live_camera(call.workspace, as_name(request.name))
    set_address(call.workspace, camera.name, None)
    live_log.remove_camera(call.workspace, camera.name)
    call.engine.cameras.read_again()
    return Done(f"Removed the camera '{camera.name}'. Its sightings stay in case {camera.session}.")


def mask_camera(call: Call, request: MaskCamera) -> None:
    camera = live_log.get_live_camera(call.workspace, as_name(request.name))
    live_log.put_camera(call.workspace, replace(camera, masks=request.masks))
    call.engine.cameras.read_again()


def list_cameras(call: Call, request: ListCameras) -> CameraList:
    states = []
    for state in call.engine.cameras.states():
        camera, pulse = state.camera, state.pulse
        if not call.caller.owner:
            camera = replace(camera, address="", detection=DetectorSettings())
        pulse = pulse if request.pictures else replace(pulse, picture=None)
        states.append(replace(state, camera=camera, pulse=pulse))
    return CameraList(tuple(states), live_log.latest_episode(call.workspace))


def list_camera_alerts(call: Call, request: ListCameraAlerts) -> list[CameraAlert]:
    return list(call.engine.cameras.alerts.open.values())
