"""Keeps track of one session's episodes. They are in the log, so a restart goes on with them."""

import json

from rlgui.inputs.samples.stream import Sample
from rlgui.protocol.controls import EpisodeRule, Stopping
from rlgui.protocol.verify.episodes import Episode, EpisodeAction
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_HELD = 10_000  # episodes; the log has the rest


class Episodes:
    def __init__(self, workspace: Workspace, session_id: int) -> None:
        self._workspace, self._log = workspace, SampleLog(workspace, session_id)
        self._latest: dict[tuple[int, str], Episode] = {}

    def read(self) -> None:
        self._workspace.flush()
        self._latest.clear()

    def key_of(self, sample: Sample, rule: EpisodeRule) -> str | None:
        """None for a sample that is decided alone. No sender can add to another's episode."""
        if sample.episode is None and not rule.continuous:
            return None
        whose = json.dumps([sample.sender and sample.sender.source, sample.episode])
        return self._workspace.digest(whose)[:24]

    def so_far(self, person: int, key: str, rule: EpisodeRule) -> Episode | None:
        """Returns None if it has ended."""
        episode = (
            self._latest.get((person, key)) or self._log.last_episode(person, key) or Episode()
        )
        if episode.verdict != EpisodeAction.UNSURE:
            if not rule.continuous:
                return None
            episode = episode.following()
        return episode._replace(limit=rule.max_samples, by_dqn=rule.stopping == Stopping.DQN)

    def note(self, person: int, key: str, episode: Episode) -> None:
        if len(self._latest) >= _HELD:
            self.read()
        self._latest[person, key] = episode
