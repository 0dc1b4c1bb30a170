"""The Sessions page's list of a session's logged episodes, and the window that replays one."""

from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from rlgui.names import local_time
from rlgui.protocol.reid.cards import EpisodeView
from rlgui.protocol.reid.records import EpisodeRecord
from rlgui.protocol.requests.cameras import ListEpisodes, ListRankings, ShowEpisode
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.marks import decision_mark
from rlgui.ui.reid.viewer import Viewer
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import STRETCH, Line, button, column, label, row
from rlgui.ui.widgets.table import Cell, LongList


class ReplayWindow(QDialog):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Replay")
        self.resize(860, 620)
        self._title = Line("title")
        self._when = Line("muted")
        self._badge = label("Simulated", "badge")
        self.viewer = Viewer(bridge)
        heading = row((self._title, 1), self._badge)
        self.setLayout(column(heading, self._when, (self.viewer, 1), margin=LARGE))

    def replay(self, view: EpisodeView) -> None:
        episode = view.episode
        self._title.setText(f"{episode.query_name} and {episode.gallery_name}")
        self._when.setText(
            f"Episode {episode.id}, rank {episode.rank}: {episode.decision.label}, "
            f"as logged on {local_time(episode.at, '%Y-%m-%d at %H:%M:%S')}"
        )
        self._badge.setVisible(view.simulated)
        self.viewer.show_episode(view)
        self.viewer.go_to(0)
        self.show()
        self.activateWindow()


class Replays(QWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._session_id = 0
        self.rankings: LongList[EpisodeRecord] = LongList(
            "Rankings", {"Ranked at": 160, "Query": 0, "Best": 0}, _ranking_cells, self._list
        )
        headers = {"Rank": 56, "Candidate": 0, "Decision": 100, "Score": 64, "Images": 160}
        self.episodes: LongList[EpisodeRecord] = LongList("Episodes", headers, _episode_cells)
        self.episodes.activated.connect(self._replay)
        self.replay = button("Replay episode", self._replay, tip="With its Q-values at the time")
        self.replay_window = ReplayWindow(bridge, self)
        lists = row((self.rankings, 2), (self.episodes, 3), spacing=2 * LARGE)
        self.setLayout(column((lists, 1), row(STRETCH, self.replay)))

    def show_session(self, session_id: int) -> None:
        self._session_id = session_id
        self.rankings.show_records(())
        self.episodes.show_records(())
        self.replay.setEnabled(False)
        if session_id:
            self._bridge.send(ListRankings(session_id), partial(self._show_rankings, session_id))

    def _show_rankings(self, session_id: int, bests: list[EpisodeRecord]) -> None:
        if session_id == self._session_id:
            self.rankings.show_records(bests)
            self.rankings.selectRow(0)

    def _list(self, best: EpisodeRecord) -> None:
        self._bridge.send(
            ListEpisodes(self._session_id, best.ranking_id),
            partial(self._show_episodes, best.ranking_id),
        )

    def _show_episodes(self, ranking_id: int, episodes: list[EpisodeRecord]) -> None:
        if self.rankings.selected and self.rankings.selected.ranking_id == ranking_id:
            self.episodes.show_records(episodes)
            self.episodes.selectRow(0)
            self.replay.setEnabled(True)

    def _replay(self) -> None:
        if episode := self.episodes.selected:
            self._bridge.send(ShowEpisode(self._session_id, episode.id), self.replay_window.replay)


def _ranking_cells(best: EpisodeRecord) -> list[Cell]:
    return [local_time(best.at, "%Y-%m-%d %H:%M:%S"), best.query_name, best.gallery_name]


def _episode_cells(episode: EpisodeRecord) -> list[Cell]:
    images = f"{episode.images}{', with More frames' if episode.prolonged else ''}"
    decision = decision_mark(episode.decision)
    return [str(episode.rank), episode.gallery_name, decision, f"{episode.score:.2f}", images]
