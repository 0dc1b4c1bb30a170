"""One live camera's latest picture, over its name and its health."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from rlgui.names import counted
from rlgui.protocol.reid.live import CameraHealth, CameraState, Pulse
from rlgui.protocol.requests.cases import Still
from rlgui.protocol.requests.live import AddCamera, MaskCamera, RemoveCamera
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.screen import Screen
from rlgui.ui.theme import MEDIUM, SMALL
from rlgui.ui.widgets.basics import (
    Line,
    column,
    label,
    menu_button,
    offer,
    plain_tip,
    row,
    set_role,
)

_PICTURE_HEIGHT = 170


class CameraTile(QFrame):
    masks_wanted, change_wanted, removal_wanted = (
        Signal(object) for _ in range(3)
    )  # a `CameraState`

    def __init__(self, bridge: Bridge, state: CameraState) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge, self.state = bridge, state
        self.picture, self.name = Screen(f"The latest from {state.camera.name}"), Line("heading")
        self.picture.setFixedHeight(_PICTURE_HEIGHT)
        self.name.setText(state.camera.name)
        self.health = label(wrap=True)
        self.health.setMinimumWidth(1)
        menu = menu_button("Edit")
        self.masks = offer(menu, "Mask zones…", lambda: self.masks_wanted.emit(self.state))
        self.change = offer(
            menu, "Change the address…", lambda: self.change_wanted.emit(self.state)
        )
        self.remove = offer(menu, "Remove…", lambda: self.removal_wanted.emit(self.state))
        heading = row((self.name, 1), menu)
        self.setLayout(
            column(self.picture, heading, (self.health, 1), margin=MEDIUM, spacing=SMALL)
        )

    def show_state(self, state: CameraState) -> None:
        """A camera that is down shows no picture, which would be taken for the present."""
        self.state, pulse, is_live = state, state.pulse, state.health == CameraHealth.LIVE
        self.picture.show_still(still_of(pulse) if is_live else None, "No picture")
        self.picture.setToolTip(plain_tip(state.camera.address))
        is_troubled = state.health == CameraHealth.DOWN or not pulse.is_recording
        masks = f". {counted(len(state.camera.masks), 'mask')}" if state.camera.masks else ""
        self.health.setText(f"{'⚠ ' if is_troubled else ''}{state.words}{masks}")
        set_role(self.health, "problem" if is_troubled else "muted")
        self.masks.setEnabled(bool(pulse.picture) and self._bridge.allows(MaskCamera))
        self.change.setEnabled(self._bridge.allows(AddCamera))
        self.remove.setEnabled(self._bridge.allows(RemoveCamera))


def still_of(pulse: Pulse) -> Still | None:
    return Still(0, 0, pulse.picture, pulse.size) if pulse.picture else None
