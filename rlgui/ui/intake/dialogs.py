"""Owns the dialogs that bring data in, and passes on what the operator confirms in them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from rlgui.features.keystrokes import PHRASE_LENGTHS
from rlgui.protocol.datasets import CATALOGUE, PublicSet
from rlgui.protocol.message import Done
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.files import FetchSet, Recognise, Recognised, TrainModel
from rlgui.protocol.sources import SourceSpec
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.footage_form import FootageForm
from rlgui.ui.intake.tables import TablesDialog
from rlgui.ui.intake.walks import WalksDialog
from rlgui.ui.preferences import Preferences
from rlgui.ui.reid.forms import MatchForm, TrainForm
from rlgui.ui.widgets.basics import label
from rlgui.ui.widgets.form import Form, path_in


class PublicSetForm(Form):
    def __init__(self, parent: QWidget, public: PublicSet) -> None:
        super().__init__(parent, public.title, "Download")
        self._public = public
        facts = {"Content": public.content, "Terms": public.terms, "Credit": public.credit}
        for name, text in (facts | {"From": public.url}).items():
            fact = label(text, wrap=True)
            fact.setMinimumWidth(1)
            fact.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.fields.addRow(name, fact)
        hint = "If you have it already: its file, zip or folder. The contents are checked."
        self.copy = self.field("&Copy", hint, "None: download it", "All files (*)", folder=True)

    def open(self) -> None:
        self.changed()
        super().open()

    def changed(self) -> None:
        super().changed()
        here = self.copy.text().strip() or self._public.folder.is_dir()
        self.go.setText("Open" if here else "Download and open")

    @property
    def command(self) -> FetchSet:
        text = self.copy.text().strip()
        return FetchSet(
            self._public.name, text if "://" in text else text and str(path_in(self.copy))
        )


class PhraseForm(Form):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Live typing", "Start")
        hint = (
            "Ten characters or more work best. It is shown and saved as it is, so use no real "
            "password.\nA phrase that this workspace has had before goes on with its people."
        )
        self.phrase = self.field("&Phrase", hint)
        self.phrase.setMaxLength(PHRASE_LENGTHS[1])
        self.phrase.setText("quiet harbour")

    def changed(self) -> None:
        self.go.setEnabled(len(self.phrase.text().strip()) >= PHRASE_LENGTHS[0])


class ImportDialogs(QObject):
    source_chosen = Signal(object)

    def __init__(self, bridge: Bridge, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self._bridge, self._preferences = bridge, preferences
        self.phrase = PhraseForm(parent)
        self.tables, self.walks = TablesDialog(bridge, parent), WalksDialog(bridge, parent)
        self.match, self.train = MatchForm(parent), TrainForm(parent)
        self.footage = FootageForm(bridge, parent)
        self.public = {name: PublicSetForm(parent, each) for name, each in CATALOGUE.items()}
        choose = self.source_chosen.emit
        self.phrase.accepted.connect(
            lambda: choose(SourceSpec("typing", self.phrase.phrase.text().strip()))
        )
        self.tables.accepted.connect(lambda: choose(self.tables.origin()))
        self.walks.accepted.connect(lambda: choose(self.walks.origin()))
        self.match.accepted.connect(lambda: choose(self.match.cameras))
        self.train.accepted.connect(self._train)
        self.footage.accepted.connect(lambda: choose(self.footage.footage))
        for form in self.public.values():
            form.accepted.connect(partial(self._send, form))
        for target in (parent, self.tables, self.walks, self.footage):
            target.setAcceptDrops(True)
            target.installEventFilter(self)
        for dialog in (self.walks, self.footage):
            dialog.files_chosen.connect(self._recognise)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.DragEnter, QEvent.Type.Drop):
            return False
        assert isinstance(event, QDropEvent)
        urls = event.mimeData().urls()
        if paths := tuple(Path(url.toLocalFile()) for url in urls if url.isLocalFile()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self._recognise(Recognise(paths))
        return True

    def _send(self, form: PublicSetForm) -> None:
        self._bridge.send(form.command, self.source_chosen.emit)

    def _recognise(self, request: Recognise) -> None:
        self._bridge.send(request, self._confirm)

    def _confirm(self, source: Recognised) -> None:
        if isinstance(source, SourceSpec):
            (self.walks if source.walks else self.tables).show_origin(source)
        elif isinstance(source, Footage):
            self.footage.add(source.sources)
        elif isinstance(source, Cameras):
            if source.gallery:
                self.match.query.clear()
            for folder in filter(None, (source.query, source.gallery)):
                self.match.add_camera(folder)
            self.match.open()
        else:
            self.source_chosen.emit(source)

    def _train(self) -> None:
        form, settings = self.train, ReidSettings(self._preferences.profile)
        encoder = form.encoder.text().strip() or None
        training = TrainModel(path_in(form.tracklets), path_in(form.out), encoder, settings)

        def trained(done: Done) -> None:
            self._bridge.tell(done)
            self.match.model.setText(str(training.out))

        self._bridge.send(training, trained)
