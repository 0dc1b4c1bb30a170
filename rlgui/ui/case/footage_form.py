"""The dialog that adds footage to a case."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.reid.footage import DetectorSettings, Footage, Source, TracksForm
from rlgui.protocol.reid.settings import DEFAULT_ENCODER
from rlgui.protocol.requests.files import Recognise
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Choice, label, panel, row
from rlgui.ui.widgets.detector_field import ONNX_FILES, DetectorField
from rlgui.ui.widgets.form import Form, side_button, typed_moment, typed_roles
from rlgui.ui.widgets.table import RecordTable

_FIRST_FRAMES = {"1, unless there is a frame 0": None, "0": 0}
_HEADERS = {
    "Footage": "",
    f"{'Camera':<36}": "Videos with the same name here are one camera's",
    f"{'Began':<44}": "In this machine's time zone. It is taken from the video where that says",
}


class FootageForm(Form):
    files_chosen = Signal(object)

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent, "Add footage", "Find people")
        self.resize(860, 600)
        self.rows: list[tuple[Source, QLineEdit, QLineEdit]] = []
        self.table, self._problem = (
            RecordTable("Footage", _HEADERS, wide=0),
            label(role="problem", wrap=True),
        )
        self.detector = DetectorField(bridge, self)
        hint = "A timm name or its folder, or a file such as OSNet. A name is downloaded once."
        self.encoder = self.field(
            "&Encoder", hint, f"As before, or {DEFAULT_ENCODER}", ONNX_FILES, folder=True
        )
        self.fresh = QCheckBox("Start a &new case, apart from the footage that is here already")
        self.fields.addRow("", self.fresh)
        self._tracks_from = self.fields.rowCount()
        hint = "Of the tracks files, by name or number, such as: id=who, right=5, bottom=6"
        self.roles = self.field("&Columns", hint, "Found by their names, or in the MOT order")
        self.first_frame = Choice("The tracks' first frame", list(_FIRST_FRAMES))
        self.fields.addRow("&Frames count from", self.first_frame)
        actions = row(
            side_button("Add videos…", self._choose_videos),
            side_button("Add a folder of tracklets…", self._choose_folder),
            side_button("Remove", self._remove),
            STRETCH,
        )
        self.body.insertWidget(0, panel(self.table), 1)
        self.body.insertLayout(1, actions)
        self.body.addWidget(self._problem)
        self.changed()

    @property
    def footage(self) -> Footage:
        sources = (
            Source(source.path, camera.text().strip(), typed_moment(began.text()), source.tracks)
            for source, camera, began in self.rows
        )
        detection = DetectorSettings(self.detector.chosen or DetectorSettings.detector)
        form = TracksForm(typed_roles(self.roles), _FIRST_FRAMES[self.first_frame.currentText()])
        encoder = self.encoder.text().strip() or None
        return Footage(tuple(sources), detection, encoder, tracks_form=form)

    def add(self, sources: tuple[Source, ...]) -> None:
        """Those of an earlier time go, unless the dialog is still open."""
        kept = self._typed() if self.isVisible() else []
        new = (s for s in sources if s.path not in [each[0].path for each in kept])
        began = ((s, f"{s.began.astimezone():%Y-%m-%d %H:%M:%S}" if s.began else "") for s in new)
        self._fill([*kept, *((s, s.camera or s.path.name, time) for s, time in began)])
        self.open()

    def forget(self, added: Footage) -> None:
        """What was refused stays in the dialog, so that it can be put right."""
        paths = {source.path for source in added.sources}
        self._fill([each for each in self._typed() if each[0].path not in paths])
        if not self.isVisible():
            self.fresh.setChecked(False)

    def changed(self) -> None:
        problem = ""
        for source, camera, began in self.rows:
            try:
                typed_moment(began.text())
            except (ValueError, OverflowError):
                problem = f"✕ Write when {source.path.name} began like 2026-03-01 09:30."
            problem = (
                problem if camera.text().strip() else f"✕ Name the camera of {source.path.name}."
            )
        self._problem.setText(problem)
        self.detector.show_usual()
        for at in range(self._tracks_from, self.fields.rowCount()):
            self.fields.setRowVisible(at, any(source.tracks for source, *_ in self.rows))
        self.go.setEnabled(bool(self.rows) and not problem)

    def _typed(self) -> list[tuple[Source, str, str]]:
        return [(source, camera.text(), began.text()) for source, camera, began in self.rows]

    def _fill(self, typed: list[tuple[Source, str, str]]) -> None:
        names = (s.path.name + (f", with {s.tracks.name}" if s.tracks else "") for s, *_ in typed)
        self.table.fill({at: [name, "", ""] for at, name in enumerate(names)}, sortable=False)
        self.rows = []
        for at, (source, *texts) in enumerate(typed):
            camera, began = (QLineEdit(text, maxLength=MOST_NAME) for text in texts)
            began.setPlaceholderText("Not known")
            for column, (field, name) in enumerate(((camera, "Camera"), (began, "Start")), 1):
                field.setAccessibleName(f"{name} of {source.path.name}")
                field.textChanged.connect(self.changed)
                self.table.set_widget(at, column, field)
            self.rows.append((source, camera, began))
        self.changed()

    def _choose_videos(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Videos, with their tracks if you have any")
        if names:
            self.files_chosen.emit(Recognise(tuple(map(Path, names))))

    def _choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "One camera's tracklets, or a video's frames"):
            self.add((Source(folder),))

    def _remove(self) -> None:
        self._fill([each for at, each in enumerate(self._typed()) if at != self.table.selected_key])
