"""The engine's side of live cameras: it keeps them watched, and logs what the watcher reports."""

from collections import Counter
from dataclasses import replace

from rlgui.engine.live.alerts import CameraAlerts
from rlgui.engine.live.messages import Order
from rlgui.engine.live.supervisor import Supervisor
from rlgui.engine.pacing import Every
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.live import CameraHealth, CameraState, LiveCamera, Pulse
from rlgui.store.reid import live_log
from rlgui.store.reid.addresses import read_addresses
from rlgui.store.sessions import get_cameras
from rlgui.store.workspace import Workspace

_LOOK_SECONDS, _NOTE_SECONDS = 0.5, 10.0
_NO_ENGINE = Pulse("cameras run only under 'rlgui serve', or while a console is open")
_NO_ADDRESS = Pulse("its address is not known here, since a backup has none. Add it again")
_NO_WATCHER = Pulse("the process that watches the cameras has stopped, and is started again")


class CameraKeeper:
    """The engine of a mere command does not watch."""

    def __init__(self, workspace: Workspace, device: Device) -> None:
        self._workspace, self.supervisor = workspace, Supervisor(workspace.path, device)
        self.is_watching, self.alerts = False, CameraAlerts(workspace)
        self._due, self._note_due = Every(_LOOK_SECONDS), Every(_NOTE_SECONDS)
        self._pulses: dict[str, Pulse] = {}
        self._additions = Counter[str]()
        self._known: tuple[list[LiveCamera], list[Order]] | None = None

    def read_again(self) -> None:
        """Follows a change to the cameras."""
        self._known = None

    def watch_anew(self, name: str) -> None:
        """For a camera that is added again, whose detector's name may mean another file by now."""
        self._additions[name] += 1
        self.read_again()

    def keep_up(self) -> None:
        if not (self.is_watching and self._workspace.on_disk and self._due()):
            return
        for report in self.supervisor.reports():
            self._pulses = report.pulses
            live_log.add_gaps(self._workspace, report.gaps)
        before = self.supervisor.watcher
        self.supervisor.keep_running(self._cameras_and_orders()[1])
        has_stopped = before and not self.supervisor.watcher
        if has_stopped or self._note_due():
            self._note_seen()
        if has_stopped:
            self._pulses = {state.camera.name: _NO_WATCHER for state in self.states()}
            self.read_again()  # so that the next knows from when its gaps run
        self.alerts.follow(self.states())

    def states(self) -> list[CameraState]:
        cameras, orders = self._cameras_and_orders()
        addressed = {order.camera.name for order in orders}
        return [self._state_of(camera, camera.name in addressed) for camera in cameras]

    def close(self) -> None:
        self.supervisor.close()
        self._note_seen()

    def _state_of(self, camera: LiveCamera, has_address: bool) -> CameraState:
        if not has_address:
            return CameraState(camera, CameraHealth.DOWN, _NO_ADDRESS)
        if not self.is_watching:
            return CameraState(camera, CameraHealth.UNWATCHED, _NO_ENGINE)
        pulse = self._pulses.get(camera.name, Pulse())
        health = CameraHealth.LIVE if pulse.picture else CameraHealth.STARTING
        camera = replace(camera, seen_at=pulse.seen_at or camera.seen_at)
        return CameraState(camera, CameraHealth.DOWN if pulse.problem else health, pulse)

    def _cameras_and_orders(self) -> tuple[list[LiveCamera], list[Order]]:
        if self._known is None:
            workspace, orders = self._workspace, []
            cameras = live_log.list_live_cameras(workspace)
            addresses = read_addresses(workspace) if cameras else {}
            for camera in (each for each in cameras if each.name in addresses):
                encoder = get_cameras(workspace, camera.session).source.encoder
                folder = workspace.live_folder(camera.session)
                added = self._additions[camera.name]
                orders.append(Order(camera, addresses[camera.name], folder, encoder, added))
            self._known = cameras, orders
        return self._known

    def _note_seen(self) -> None:
        seen = {name: pulse.seen_at for name, pulse in self._pulses.items() if pulse.seen_at}
        live_log.note_seen(self._workspace, seen)
