"""Keeps track of one session's episodes. They are in the log, so a restart goes on with them."""

import json
from dataclasses import asdict

from rlgui.inputs.samples.stream import Sample
from rlgui.protocol.controls import EpisodeRule, Stopping
from rlgui.protocol.records import EventKind
from rlgui.protocol.verify.episodes import Course, Verdict
from rlgui.store.journal import Journal
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_HELD = 10_000  # episodes; the log has the rest


class Episodes:
    def __init__(self, workspace: Workspace, journal: Journal) -> None:
        self._journal, self._log = journal, SampleLog(workspace, journal.session_id)
        self._digest = workspace.digest
        self._latest: dict[tuple[int, str], Course] = {}
        self.rule = EpisodeRule(**self._log.last_set(EventKind.EPISODE_RULE))

    def read(self) -> None:
        self._journal.flush()
        self._latest.clear()

    def set_rule(self, rule: EpisodeRule) -> None:
        if rule != self.rule:
            self.rule = rule
            self._journal.event(EventKind.EPISODE_RULE, **asdict(rule))

    def key_of(self, arrival: Sample) -> str | None:
        """None for a sample that is decided alone. No sender can add to another's episode."""
        if arrival.episode is None and not self.rule.continuous:
            return None
        whose = json.dumps([arrival.sender and arrival.sender.source, arrival.episode])
        return self._digest(whose)[:24]

    def so_far(self, person: int, key: str) -> Course | None:
        """None if it has ended."""
        course = self._latest.get((person, key)) or self._log.last_course(person, key) or Course()
        if course.verdict != Verdict.UNSURE:
            if not self.rule.continuous:
                return None
            course = course.following()
        rule = self.rule
        return course._replace(limit=rule.max_samples, by_dqn=rule.stopping == Stopping.DQN)

    def note(self, person: int, key: str, course: Course) -> None:
        if len(self._latest) >= _HELD:
            self.read()
        self._latest[person, key] = course
