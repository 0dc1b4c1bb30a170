"""The start page: the user's own data, demos, public data sets, and recent workspaces."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget, QPushButton, QWidget

from rlgui.features.free_text import FREE_TEXT
from rlgui.protocol import events
from rlgui.protocol.datasets import CATALOGUE
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.requests.sessions import Restore
from rlgui.protocol.sources import GAIT_DEMO, KEYSTROKE_DEMO, LOGIN_DEMO, SourceSpec
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.session_actions import BACKUPS
from rlgui.ui.intake.dialogs import ImportDialogs
from rlgui.ui.launch import Remote
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import STRETCH, Line, button, column, label, panel, row
from rlgui.ui.widgets.form import Form, path_in
from rlgui.ui.widgets.passphrase import secret_field


class StartPage(QWidget):
    origin_chosen, workspace_chosen = Signal(object), Signal(object)

    def __init__(self, bridge: Bridge, preferences: Preferences, intake: ImportDialogs) -> None:
        super().__init__()
        self._bridge, self._preferences = bridge, preferences
        intake.source_chosen.connect(self._begin)
        self.keystroke_demo = button("Keystrokes", lambda: self._demo(KEYSTROKE_DEMO), "primary")
        self.login_demo = button("Web login", lambda: self._demo(LOGIN_DEMO), "primary")
        self.gait_demo = button("Gait", lambda: self._demo(GAIT_DEMO), "primary")
        self.camera_demo = button("Cameras", lambda: self._begin(Cameras()), "primary")
        self.identify_demo = button(
            "Who is it?",
            lambda: self._begin(SourceSpec("demo", GAIT_DEMO, identify=True)),
            "primary",
        )
        self.typing = button("Type a phrase…", intake.phrase.open)
        self.anything = button(
            "Type anything", lambda: self._begin(SourceSpec("typing", FREE_TEXT))
        )
        self.walks = button("Import recordings…", intake.walks.open)
        self.tables = button("Import tables…", intake.tables.open)
        self.cameras = button("Match two cameras…", intake.match.open)
        self.video = button("Add videos…", intake.footage.open)
        self.train = button("Train a model…", intake.train.open)
        self.public = [
            button(f"{CATALOGUE[name].title}…", form.open) for name, form in intake.public.items()
        ]
        demos = (
            self.keystroke_demo,
            self.login_demo,
            self.gait_demo,
            self.camera_demo,
            self.identify_demo,
        )
        self._starters = [*demos, self.typing, self.walks, self.tables, self.cameras, *self.public]
        self._starters.append(self.anything)
        self._current = Line("muted")
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent workspaces")
        self.recent.itemActivated.connect(lambda item: self._open_workspace(item.text()))
        self.recent.addItems(preferences.workspaces)

        offers = (
            _offer(
                "Try a demo",
                "Typists, walkers or two cameras. Nothing is downloaded.",
                *demos,
                simulated=True,
            ),
            _offer("Public data", "Real people, fetched from their publishers.", *self.public),
            _offer(
                "Your keyboard",
                "Enrol by typing, then type again as a claim.",
                self.typing,
                self.anything,
            ),
            _offer(
                "Your phone",
                "Walks recorded with phyphox, Sensor Logger or a like app.",
                self.walks,
            ),
            _offer(
                "Your tables", "Features or key logs, saved or still being written.", self.tables
            ),
            _offer(
                "Your cameras",
                "Plain videos, or folders of tracklets.",
                self.video,
                self.cameras,
                self.train,
            ),
        )
        self._offers = [offer for offer, _ in offers]
        heading = row(label("Workspaces", "heading"), (self._current, 1), spacing=LARGE)
        other = button("Open or create a workspace…", self._choose_workspace)
        self.restore = button("Restore a backup…", self._restore)
        content = column(
            label("Supervise person identification", "title"),
            label(
                "Samples are checked against the person they claim to be, and tracklets are "
                "matched across cameras. You settle the doubtful ones, and the model learns.\n"
                "Choose below, or drop your files and folders on this window.",
                "muted",
                wrap=True,
            ),
            *(row(*offers[at : at + 2], spacing=LARGE) for at in range(0, len(offers), 2)),
            heading,
            (panel((self.recent, 1), row(other, self.restore, STRETCH)), 1),
            margin=LARGE,
            spacing=LARGE,
        )
        self.setLayout(content)
        bridge.on(events.SessionChanged, lambda _: self._allow(True))
        bridge.on(events.Notice, lambda _: self._allow(True))

    def show_place(self) -> None:
        if isinstance(place := self._bridge.place, Remote):
            self._current.setText(
                f"Connected to {place.url}. Choose one of its sessions in Sessions"
            )
        else:
            self._current.setText(f"New sessions are saved in {place}")
        for offer in (*self._offers, self.restore):
            offer.setEnabled(not self._bridge.remote)
        self.recent.clear()
        self.recent.addItems(self._preferences.workspaces)

    def _allow(self, allowed: bool) -> None:
        for starter in self._starters:
            starter.setEnabled(allowed)

    def _begin(self, origin: SourceSpec | Cameras | Benchmark | Footage) -> None:
        # One click, one session. Footage can take hours, and other work goes on meanwhile.
        self._allow(isinstance(origin, Footage))
        self.origin_chosen.emit(origin)

    def _demo(self, name: str) -> None:
        self._begin(SourceSpec("demo", name))

    def _choose_workspace(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A workspace, or a new folder for one"):
            self._open_workspace(folder)

    def _restore(self) -> None:
        form = Form(self, "Restore a backup", "Restore and open")
        backup = form.field("&Backup", "A file that Back up made.", files=BACKUPS)
        folder = form.field("&Folder", "A new or empty one, for the workspace.", folder=True)
        secret = secret_field(form, "&Passphrase", "That the backup was encrypted with.", "None")

        def restore() -> None:
            wanted = Restore(
                path_in(backup).absolute(), path_in(folder).absolute(), secret.text() or None
            )
            self._bridge.send(wanted, lambda _: self.workspace_chosen.emit(wanted.folder))

        form.accepted.connect(restore)
        form.finished.connect(form.deleteLater)
        form.open()

    def _open_workspace(self, folder: str) -> None:
        self.workspace_chosen.emit(Path(folder).absolute())


def _offer(
    title: str, text: str, *actions: QPushButton, simulated: bool = False
) -> tuple[QFrame, int]:
    badge = [label("Simulated", "badge")] if simulated else []
    heading = row(label(title, "heading"), STRETCH, *badge)
    return panel(heading, label(text, "muted", wrap=True), row(*actions, STRETCH)), 1
