"""The rows of a form in which a detector is chosen, or the fast one is fetched."""

from pathlib import Path

from rlgui.errors import RlguiError
from rlgui.protocol.message import Done
from rlgui.protocol.models import FAST_DETECTOR
from rlgui.protocol.reid.footage import HUB_DETECTOR, DetectorSettings
from rlgui.protocol.requests.files import FetchModel
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import holder, label, row, set_role
from rlgui.ui.widgets.form import Form, side_button

ONNX_FILES = "ONNX files (*.onnx)"


class DetectorField:
    def __init__(self, bridge: Bridge, form: Form) -> None:
        self._bridge, self._form = bridge, form
        hint = "A Hugging Face model or its folder, or a YOLOX file."
        self.field = form.field("&Detector", hint, HUB_DETECTOR, ONNX_FILES, folder=True)
        self.get = side_button("Get the fast detector", self._get)
        about = f"On a CPU the usual one is slow. This fetches 4 MB ({FAST_DETECTOR.terms})."
        self.about = label(about, "muted", wrap=True)
        self._offer = holder(row(self.get, (self.about, 1)))
        form.fields.addRow("", self._offer)
        self.show_usual()

    @property
    def chosen(self) -> str:
        """It is empty for the usual one."""
        return self.field.text().strip()

    def show_usual(self) -> None:
        usual = DetectorSettings().settled(on_a_cpu=True).detector
        self.field.setPlaceholderText(usual if usual == HUB_DETECTOR else Path(usual).stem)
        self._form.fields.setRowVisible(self._offer, usual == HUB_DETECTOR)

    def _get(self) -> None:
        def ended(reply: Done | RlguiError) -> None:
            self.get.setEnabled(True)
            self.show_usual()
            if isinstance(reply, Done):
                self._bridge.tell(reply)
            else:
                self.about.setText(f"✕ {reply}")
                set_role(self.about, "problem")

        if self._bridge.send(FetchModel(FAST_DETECTOR.name), ended, ended):
            self.get.setEnabled(False)
