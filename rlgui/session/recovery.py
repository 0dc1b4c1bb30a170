"""Rebuilds a session's models from a checkpoint and the log after it.

Resuming, undoing, erasing and recovering from a crash are all this one mechanism.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rlgui.jobs import Job, Progress
from rlgui.session.models import Models
from rlgui.store.checkpoints import Checkpoints
from rlgui.store.history import Answered, BudgetSet, Enrolled, History, Scored, Step, StrictnessSet
from rlgui.store.samples import SampleLog
from rlgui.store.workspace import Workspace
from rlgui.verify.settings import Settings

# Undo reaches any answer; this many are a short replay away.
QUICK_UNDOS = 20

# A checkpoint is due once redoing the work since the last would take this long …
_REDO_SECONDS = 0.3
# … and this many times as long as saving one takes.
_REDO_TO_SAVE_RATIO = 15


class Recovery:
    def __init__(
        self, workspace: Workspace, session_id: int, width: int, settings: Settings
    ) -> None:
        self._checkpoints = Checkpoints(workspace.models_folder(session_id))
        self.warnings = self._checkpoints.warnings
        self._history = History(workspace, session_id, width)
        self._log = SampleLog(workspace, session_id)
        self._width = width
        self._settings = settings
        self._save_seconds = 0.0
        self.unsaved_seconds = 0.0
        self.redo_seconds = _REDO_SECONDS

    @contextmanager
    def working(self) -> Iterator[None]:
        """Wraps work on the models, to count what a rebuild would have to redo."""
        start = time.perf_counter()
        yield
        self.unsaved_seconds += time.perf_counter() - start

    @property
    def due(self) -> bool:
        return self.unsaved_seconds > max(
            self.redo_seconds, _REDO_TO_SAVE_RATIO * self._save_seconds
        )

    def save(self, models: Models, position: int | None = None) -> None:
        """The log must be committed. Without `position`, the models have taken in all of it."""
        start = time.perf_counter()
        last = self._history.span()[1]
        state = {"verifier": models.verifier.state(), "gate": models.gate.state()}
        self._checkpoints.save(position or last, last, state)
        self._prune()
        self._save_seconds, self.unsaved_seconds = time.perf_counter() - start, 0.0

    def rebuild(self, device: torch.device, task: str) -> Job[Models]:
        yield Progress(task)
        first, last = self._history.span()
        models = Models.new(self._width, self._settings, device)
        start, self.unsaved_seconds = first - 1, 0.0
        for checkpoint in self._checkpoints.newest_first():
            # One from beyond the log's end belongs to another copy of the log.
            stale = checkpoint.written > last or self._history.undone_since(
                checkpoint.written, checkpoint.position
            )
            if not stale and (state := self._checkpoints.load(checkpoint)):
                models.verifier.restore(state["verifier"])
                models.gate.restore(state["gate"])
                start = checkpoint.position
                break
            self._checkpoints.delete(checkpoint)

        for event, step in self._history.steps(after=start):
            with self.working():
                for _ in _redo(models, step):
                    yield Progress(task, (event - start) / (last - start))
            if self.due:
                self.save(models, event)
        return models

    def _prune(self) -> None:
        """Keep the newest, and those from which the last answer and the last few can be undone."""
        saved = self._checkpoints.newest_first()
        answers = [answer for answer, _ in self._log.last_answered(QUICK_UNDOS)]
        keep = {saved[0]}
        for answer in answers[:1] + answers[-1:]:
            keep.add(next((held for held in saved if held.position < answer), saved[0]))
        for checkpoint in set(saved) - keep:
            self._checkpoints.delete(checkpoint)


def _redo(models: Models, step: Step) -> Iterator[object]:
    """Yields at least once, and often during an enrolment."""
    verifier = models.verifier
    match step:
        case Enrolled(people):
            yield from verifier.enrol(people)
        case Scored(person, values, uncertainty, asked):
            # Someone whom an answer enrolled is gone once that answer is undone.
            if values is not None and person in verifier.forests:
                verifier.observe(verifier.assess(person, values))
            models.gate.record(uncertainty, asked)
        case Answered() if step.person in verifier.forests:
            models.learn(step)
        case StrictnessSet(strictness):
            verifier.strictness = strictness
        case BudgetSet(budget):
            models.gate.budget = budget
    yield None
