"""The Live page: each camera's picture and health, beside the episodes that are played."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QScrollArea, QStackedWidget, QWidget

from rlgui.errors import RlguiError
from rlgui.names import counted
from rlgui.protocol.message import Done
from rlgui.protocol.reid.cards import EpisodeView
from rlgui.protocol.reid.live import CameraHealth, CameraState
from rlgui.protocol.requests.alerts import ListPrompts, Prompt
from rlgui.protocol.requests.cameras import ShowEpisode
from rlgui.protocol.requests.live import AddCamera, CameraList, ListCameras, RemoveCamera
from rlgui.ui.bridge import Bridge
from rlgui.ui.live.forms import CameraForm, MaskForm
from rlgui.ui.live.tile import CameraTile
from rlgui.ui.reid.viewer import Viewer
from rlgui.ui.theme import MEDIUM, SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    Line,
    button,
    column,
    holder,
    label,
    panel,
    row,
    split,
)
from rlgui.ui.widgets.refreshers import Polling

_ADVICE = (
    "Add a stream, a webcam or a recorder's folder. rlgui follows people from one to the next."
)
_COLUMNS = 2


class CamerasPage(QWidget):
    prompts_wanted, case_wanted = Signal(), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._polling = bridge, Polling(self, bridge, self._ask, seconds=1)
        self.tiles: dict[str, CameraTile] = {}
        self._case = self._asking_in = 0  # the latest of the cameras'; and one that has prompts
        self._episode: tuple[int, int] | None = None
        self._is_asking = False
        self.form = CameraForm(bridge, self)
        self.form.accepted.connect(self._add)
        self.form.rejected.connect(self.form.clear)
        self.summary, self._pair = Line("muted"), Line("heading")
        self.prompts = button(
            "", lambda: bridge.watch(self._asking_in, self.prompts_wanted.emit), "primary"
        )
        self.to_case = button(
            "People and timeline", lambda: bridge.watch(self._case, self.case_wanted.emit)
        )
        self.add = button("Add a camera…", self.form.open)
        self.viewer, self.follows = Viewer(bridge), QCheckBox("Follow the newest")
        self.follows.setChecked(True)
        self._episodes = QStackedWidget()
        self._episodes.addWidget(
            EmptyState("No episode yet", "One is played for each person who passes.")
        )
        playing = column(row((self._pair, 1), self.follows), (self.viewer, 1), spacing=SMALL)
        self._episodes.addWidget(holder(playing))
        self._grid = QGridLayout()
        self._grid.setSpacing(MEDIUM)
        wall = QScrollArea(widgetResizable=True)
        wall.setFrameShape(QFrame.Shape.NoFrame)
        wall.setWidget(holder(column(self._grid, STRETCH)))
        parts = split("live", Qt.Orientation.Horizontal, (wall, 500), (panel(self._episodes), 630))
        self._body = QStackedWidget()
        for view in (EmptyState("No live cameras", _ADVICE), parts):
            self._body.addWidget(view)
        names = column(label("Live cameras", "title"), self.summary, spacing=0)
        self.setLayout(
            column(row((names, 1), self.prompts, self.to_case, self.add), (self._body, 1))
        )
        self._show(CameraList((), None))

    def _ask(self) -> None:
        def take(reply: CameraList | RlguiError) -> None:
            """Pictures that can no longer be fetched must not seem to be live."""
            self._is_asking = False
            self._show(reply if isinstance(reply, CameraList) else CameraList((), None))

        if not self._is_asking:
            self._is_asking = self._bridge.send(ListCameras(pictures=True), take, take)

    def _show(self, listed: CameraList) -> None:
        states = listed.cameras
        if list(self.tiles) != [each.camera.name for each in states]:
            self._lay_out(states)
        for state in states:
            self.tiles[state.camera.name].show_state(state)
        live = sum(each.health == CameraHealth.LIVE for each in states)
        self.summary.setText(f"{live} of {len(states)} live" if states else "")
        self._case = max((each.camera.session for each in states), default=0)
        self._body.setCurrentIndex(bool(states))
        self.to_case.setVisible(bool(states))
        self.add.setEnabled(self._bridge.allows(AddCamera))
        if states:
            self._bridge.send(ListPrompts(), self._show_prompts)
        else:
            self._show_prompts([])
        self._follow(listed.latest)

    def _lay_out(self, states: tuple[CameraState, ...]) -> None:
        for tile in self.tiles.values():
            tile.deleteLater()
        self.tiles = {state.camera.name: CameraTile(self._bridge, state) for state in states}
        for at, tile in enumerate(self.tiles.values()):
            self._grid.addWidget(tile, *divmod(at, _COLUMNS))
            self._grid.setColumnStretch(at % _COLUMNS, 1)
            tile.masks_wanted.connect(self._mask)
            tile.change_wanted.connect(self._change)
            # Not at once, since the tile may be deleted while the question is open.
            tile.removal_wanted.connect(self._remove, Qt.ConnectionType.QueuedConnection)

    def _show_prompts(self, prompts: list[Prompt]) -> None:
        cases = {tile.state.camera.session for tile in self.tiles.values()}
        waiting = next((each for each in prompts if each.session in cases), None)
        self.prompts.setVisible(waiting is not None)
        if waiting:
            self._asking_in = waiting.session
            self.prompts.setText(f"Answer {counted(waiting.count, 'prompt')}")

    def _follow(self, latest: tuple[int, int] | None) -> None:
        is_free = self.follows.isChecked() and not self.viewer.is_playing
        if latest is None:
            self._episode = None
            self._episodes.setCurrentIndex(0)
        elif latest != self._episode and is_free:
            self._episode = latest
            self._bridge.send(ShowEpisode(*latest), self._play, lambda _: None)

    def _play(self, view: EpisodeView) -> None:
        names = view.episode.query_name, view.episode.gallery_name
        new, earlier = (name.rpartition("/")[0] for name in names)
        self._pair.setText(f"Someone at {new}, and their likeliest match at {earlier}")
        self._episodes.setCurrentIndex(1)
        self.viewer.show_episode(view)
        self.viewer.replay()

    def _add(self) -> None:
        """After a refusal the form keeps what was typed."""

        def added(done: Done) -> None:
            self.form.clear()
            self._tell(done)

        self._bridge.send(self.form.call, added)

    def _change(self, state: CameraState) -> None:
        self.form.clear(state.camera.name)
        self.form.open()

    def _mask(self, state: CameraState) -> None:
        form = MaskForm(self, state)
        form.accepted.connect(lambda: self._bridge.send(form.call, self._polling.now))
        form.open()

    def _remove(self, state: CameraState) -> None:
        name, detail = (
            state.camera.name,
            "Its address is forgotten. Its sightings stay in the case.",
        )
        if dialogs.confirm(self, f"Stop watching '{name}'?", detail, "Remove"):
            self._bridge.send(RemoveCamera(name), self._tell)

    def _tell(self, done: Done) -> None:
        self._bridge.tell(done)
        self._polling.now()
