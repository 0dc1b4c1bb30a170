"""The start page: demos, the user's own files, and recent workspaces."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget, QPushButton, QWidget

from rlgui.reid.settings import ReidSettings
from rlgui.session import commands, events
from rlgui.sources.origin import GAIT_DEMO, KEYSTROKE_DEMO, Origin
from rlgui.sources.tracklet import Cameras
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.reid.forms import MatchForm, TrainForm, path_in
from rlgui.ui.theme import HUGE, LARGE
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Line, button, column, label, panel, row


class StartPage(QWidget):
    origin_chosen = Signal(object)

    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self._bridge, self._preferences = bridge, preferences
        self.keystroke_demo = button(
            "Start keystroke demo", lambda: self._demo(KEYSTROKE_DEMO), "primary"
        )
        self.gait_demo = button("Start gait demo", lambda: self._demo(GAIT_DEMO), "primary")
        self.two_files = button("Choose two files…", self._choose_two_files)
        self.one_table = button("Choose a table…", self._choose_table)
        self.match_form, self.train_form = MatchForm(self), TrainForm(self)
        self.match_form.accepted.connect(lambda: self._begin(self.match_form.cameras))
        self.train_form.accepted.connect(self._train)
        self.camera_demo = button("Start camera demo", lambda: self._begin(Cameras()), "primary")
        self.cameras = button("Match cameras…", self.match_form.open)
        self.train = button("Train a model…", self.train_form.open)
        self._starters = [self.keystroke_demo, self.gait_demo, self.camera_demo]
        self._starters += [self.two_files, self.one_table, self.cameras]
        self._current = Line("muted")
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent workspaces")
        self.recent.itemActivated.connect(lambda item: self._open_workspace(item.text()))
        self.recent.addItems(preferences.workspaces)

        demos = row(
            _offer(
                "Keystrokes",
                "Ten typists whose rhythm drifts from day to day.",
                self.keystroke_demo,
                simulated=True,
            ),
            _offer("Gait", "Eight walkers, each carrying a phone.", self.gait_demo, simulated=True),
            _offer(
                "Cameras", "Forty walkers, seen by two cameras.", self.camera_demo, simulated=True
            ),
            spacing=LARGE,
        )
        own = row(
            _offer(
                "An enrolment and a stream",
                "Two tables of features: one with a 'subject' column, one with 'claimed'.",
                self.two_files,
            ),
            _offer(
                "One labelled table",
                "Enrols on each person's first part, and replays the rest, 30% with a false claim.",
                self.one_table,
            ),
            _offer(
                "Camera tracklets",
                "Two folders of tracklets. No labels are needed; with some, train a model first.",
                self.cameras,
                self.train,
            ),
            spacing=LARGE,
        )
        heading = row(label("Workspaces", "heading"), (self._current, 1), spacing=LARGE)
        other = button("Open or create a workspace…", self._choose_workspace)
        content = column(
            label("Supervise person identification", "title"),
            label(
                "Samples are checked against the person they claim to be, and tracklets are "
                "matched across cameras. You settle the doubtful ones, and the model learns.",
                "muted",
                wrap=True,
            ),
            label("Try a demo", "heading"),
            demos,
            label("Use your own data", "heading"),
            own,
            heading,
            (panel((self.recent, 1), row(other, STRETCH)), 1),
            margin=HUGE // 2,
            spacing=LARGE,
        )
        self.setLayout(content)
        bridge.on(events.SessionChanged, lambda _: self._allow(True))
        bridge.on(events.ModelTrained, lambda event: self.match_form.model.setText(str(event.path)))
        bridge.on(events.Notice, lambda _: self._allow(True))

    def show_workspaces(self, current: Path) -> None:
        self._current.setText(f"New sessions are saved in {current}")
        self.recent.clear()
        self.recent.addItems(self._preferences.workspaces)

    def _allow(self, allowed: bool) -> None:
        for starter in self._starters:
            starter.setEnabled(allowed)

    def _begin(self, origin: Origin | Cameras) -> None:
        # One click, one session, however long it takes to open.
        self._allow(False)
        self.origin_chosen.emit(origin)

    def _train(self) -> None:
        form, settings = self.train_form, ReidSettings(self._preferences.profile)
        encoder = form.encoder.text().strip() or None
        self._bridge.send(
            commands.TrainModel(path_in(form.tracklets), path_in(form.out), encoder, settings)
        )

    def _demo(self, name: str) -> None:
        self._begin(Origin("demo", name))

    def _choose_two_files(self) -> None:
        enrolment = dialogs.choose_table(self, "1 of 2: the enrolment (subject, features)")
        stream = enrolment and dialogs.choose_table(
            self, "2 of 2: the stream (claimed, features)", enrolment
        )
        if enrolment and stream:
            self._begin(Origin.of(enrolment, stream))

    def _choose_table(self) -> None:
        if table := dialogs.choose_table(self, "A labelled table (subject, features)"):
            self._begin(Origin.of(table))

    def _choose_workspace(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A workspace, or a new folder for one"):
            self._open_workspace(folder)

    def _open_workspace(self, folder: str) -> None:
        self._bridge.send(commands.OpenWorkspace(Path(folder), resume=True))


def _offer(
    title: str, text: str, *actions: QPushButton, simulated: bool = False
) -> tuple[QFrame, int]:
    badge = [label("Simulated", "badge")] if simulated else []
    heading = row(label(title, "heading"), STRETCH, *badge)
    return panel(heading, label(text, "muted", wrap=True), row(*actions, STRETCH)), 1
