"""The dialogs that add a live camera, and that mask zones of one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.reid.cameras import absolute_model
from rlgui.protocol.reid.case import Corners
from rlgui.protocol.reid.live import (
    MOST_ADDRESS,
    MOST_MASKS,
    CameraState,
    DetectorChoices,
    Mask,
    absolute_address,
)
from rlgui.protocol.requests.live import AddCamera, MaskCamera
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.screen import Screen, Shape
from rlgui.ui.live.tile import still_of
from rlgui.ui.widgets.basics import STRETCH, label, row
from rlgui.ui.widgets.detector_field import DetectorField
from rlgui.ui.widgets.form import Form, side_button


class CameraForm(Form):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent, "Add a live camera", "Watch it")
        self.name = self.field(
            "&Name", "Such as Front door. A name that is taken gets the new address."
        )
        self.name.setMaxLength(MOST_NAME)
        hint = "rtsp://user:password@host/path, an HTTP stream, webcam:0, or a recorder's folder."
        self.address = self.field("&Address", hint, folder=True)
        self.address.setMaxLength(MOST_ADDRESS)
        self.shows_address = QCheckBox("&Show the address as I type it")
        self.shows_address.toggled.connect(self._follow_showing)
        self.fields.addRow("", self.shows_address)
        self.detector = DetectorField(bridge, self)
        self._follow_showing()

    @property
    def call(self) -> AddCamera:
        address = absolute_address(self.address.text().strip().strip('"'))
        chosen = self.detector.chosen
        detection = DetectorChoices(chosen and absolute_model(chosen))
        return AddCamera(self.name.text().strip(), address, detection)

    def clear(self, name: str = "") -> None:
        self.name.setText(name)
        self.address.setText("")  # unlike `clear`, it leaves nothing for Undo
        self.shows_address.setChecked(False)

    def _follow_showing(self) -> None:
        mode = QLineEdit.EchoMode
        self.address.setEchoMode(mode.Normal if self.shows_address.isChecked() else mode.Password)


class MaskForm(Form):
    def __init__(self, parent: QWidget, state: CameraState) -> None:
        super().__init__(parent, "Mask zones", "Save the masks")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(820, 640)
        self._name, self._sides = state.camera.name, 2 * state.pulse.size
        self.picture, self.masks = Screen("The camera's picture"), list(state.camera.masks)
        self.picture.show_still(still_of(state.pulse))
        self.picture.draw(Shape.RECTANGLE)
        self.picture.drawn.connect(self._add)
        advice = (
            "Drag over what must not be seen, such as a neighbour's window. From then on it is "
            "black, and is neither searched nor kept. Earlier recordings stay as they are."
        )
        self.take_back = side_button("Remove the last mask", lambda: self._show(self.masks[:-1]))
        self.body.addWidget(label(advice, "muted", wrap=True))
        self.body.addWidget(self.picture, 1)
        self.body.addLayout(row(self.take_back, STRETCH))
        self.go.setEnabled(True)
        self._show(self.masks)

    @property
    def call(self) -> MaskCamera:
        return MaskCamera(self._name, tuple(self.masks))

    def _add(self, corners: Corners) -> None:
        shares = (min(max(at / side, 0), 1) for at, side in zip(corners, self._sides, strict=True))
        x, y, other_x, other_y = shares
        mask = min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)
        self._show([*self.masks, mask][:MOST_MASKS])

    def _show(self, masks: list[Mask]) -> None:
        self.masks, (width, height, *_) = masks, self._sides
        self.picture.marks = [
            (Shape.RECTANGLE, (left * width, top * height, right * width, bottom * height))
            for left, top, right, bottom in masks
        ]
        self.picture.update()
        self.take_back.setEnabled(bool(masks))
