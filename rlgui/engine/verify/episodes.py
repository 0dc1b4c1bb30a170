"""Keeps track of one session's episodes. They are in the log, so a restart goes on with them."""

import json

from rlgui.inputs.samples.stream import Sample
from rlgui.protocol.controls import EpisodeRule, Stopping
from rlgui.protocol.verify.episodes import Course, Verdict
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_HELD = 10_000  # episodes; the log has the rest


class Episodes:
    def __init__(self, workspace: Workspace, session_id: int) -> None:
        self._workspace, self._log = workspace, SampleLog(workspace, session_id)
        self._latest: dict[tuple[int, str], Course] = {}

    def read(self) -> None:
        self._workspace.flush()
        self._latest.clear()

    def key_of(self, arrival: Sample, rule: EpisodeRule) -> str | None:
        """None for a sample that is decided alone. No sender can add to another's episode."""
        if arrival.episode is None and not rule.continuous:
            return None
        whose = json.dumps([arrival.sender and arrival.sender.source, arrival.episode])
        return self._workspace.digest(whose)[:24]

    def so_far(self, person: int, key: str, rule: EpisodeRule) -> Course | None:
        """None if it has ended."""
        course = self._latest.get((person, key)) or self._log.last_course(person, key) or Course()
        if course.verdict != Verdict.UNSURE:
            if not rule.continuous:
                return None
            course = course.following()
        return course._replace(limit=rule.max_samples, by_dqn=rule.stopping == Stopping.DQN)

    def note(self, person: int, key: str, course: Course) -> None:
        if len(self._latest) >= _HELD:
            self.read()
        self._latest[person, key] = course
