"""Rebuilds a gallery's models from a checkpoint or a snapshot, and the log after it.

Resuming, undoing, erasing, upgrading and recovering from a crash are all this one mechanism.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rlgui.engine.verify.pipeline import Pipelines
from rlgui.errors import WorkspaceError
from rlgui.jobs import Job, Progress
from rlgui.names import counted
from rlgui.notices import Warn
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import EventKind
from rlgui.protocol.sessions import GalleryRecord
from rlgui.protocol.verify.settings import MODEL_VERSION, Settings
from rlgui.store.checkpoints import Checkpoints
from rlgui.store.journal import Journal
from rlgui.store.sessions import get_verification
from rlgui.store.verify import snapshots
from rlgui.store.verify.history import Enrolled, History, Scored, Step
from rlgui.store.verify.saved_models import latest_checkpoint
from rlgui.store.workspace import Workspace
from rlgui.verify.outcomes import Answered
from rlgui.verify.profiles import new_verifier

# Undo reaches any answer; this many are a short replay away.
QUICK_UNDOS = 20

# A checkpoint is due once redoing the work since the last would take this long …
_REDO_SECONDS = 0.3
# … and this many times as long as saving one takes.
_REDO_TO_SAVE_RATIO = 15


class Recovery:
    def __init__(self, workspace: Workspace, gallery: GalleryRecord, warn: Warn) -> None:
        self._workspace, self._gallery, self._warn = workspace, gallery, warn
        self._checkpoints = Checkpoints(workspace.models_folder(gallery.id), warn)
        self._history = History(workspace, gallery)
        self.worked_at = -math.inf
        self._save_seconds = 0.0
        self.unsaved_seconds = 0.0
        self.redo_seconds: float | None = None  # in place of the usual
        self._on_disk = workspace.on_disk

    @contextmanager
    def working(self) -> Iterator[None]:
        """Wraps work on the models, to count what a rebuild would have to redo."""
        self.worked_at, start = time.monotonic(), time.perf_counter()
        yield
        self.unsaved_seconds += time.perf_counter() - start

    @property
    def due(self) -> bool:
        least = max(self.redo_seconds or _REDO_SECONDS, _REDO_TO_SAVE_RATIO * self._save_seconds)
        return self._on_disk and self.unsaved_seconds > least

    def new(self, device: torch.device) -> Pipelines:
        def settings_of(session_id: int) -> Settings:
            return get_verification(self._workspace, session_id, deleted_too=True).settings

        verifier = new_verifier(len(self._gallery.features), self._gallery.settings, device)
        return Pipelines(verifier, settings_of)

    def save(self, models: Pipelines, position: int | None = None) -> None:
        """Commits the log first. Without `position`, the models have taken in all of it."""
        self._workspace.commit()
        start = time.perf_counter()
        last = self._history.span()[1]
        models.rules(self._gallery.id)
        state = models.state()
        self.unsaved_seconds = 0.0  # first, so that a full disk is not tried again at once
        self._checkpoints.save(position or last, last, state)
        self._prune()
        self._save_seconds = time.perf_counter() - start

    def rebuild(
        self, device: torch.device, task: str, without: int | None = None
    ) -> Job[Pipelines]:
        """It takes in what is logged while it runs. `without` is an answer about to be undone."""
        yield Progress(task, 0)
        first, last = self._history.span()
        upgraded_at = self._upgraded_at()
        models = self.new(device)
        loaded = latest_checkpoint(self._checkpoints, self._history, self._gallery, without)
        loaded = loaded or snapshots.load(self._workspace, self._gallery.id, self._history, without)
        self.unsaved_seconds, began = 0.0, time.perf_counter()
        for _ in models.restore(loaded.state) if loaded else ():
            self.unsaved_seconds += time.perf_counter() - began
            yield Progress(task, 0)
            began = time.perf_counter()
        start, relearned = loaded.position if loaded else first - 1, 0
        began = time.perf_counter()
        for event, session_id, step in self._history.steps(after=start):
            for _ in _redo(models, session_id, step) if event != without else ():
                self.unsaved_seconds += time.perf_counter() - began
                yield Progress(task, min((event - start) / max(last - start, 1), 1))
                began = time.perf_counter()
            if event < upgraded_at and _teaches(step):
                relearned += 1
            # Not before the upgrade or the undo is in the log, or a crash would make it a lie.
            if self.due and upgraded_at <= last and without is None:
                self.save(models, event)
                began = time.perf_counter()
        if relearned or upgraded_at > last:
            self._tell_of_upgrade(loaded is not None, relearned)
        if upgraded_at > last:
            self.save(models)
        return models

    def retire_from(self, answer_id: int) -> None:
        """The checkpoints that learned from an answer which has been undone."""
        for checkpoint in self._checkpoints.newest_first():
            if checkpoint.position >= answer_id:
                self._checkpoints.retire(checkpoint)

    def _upgraded_at(self) -> float:
        """Events before this one were learned by an older method. Infinite until the upgrade."""
        versions = [(0, self._gallery.settings.model_version), *self._history.upgrades()]
        if any(version > MODEL_VERSION for _, version in versions):
            cause = "was saved by a newer rlgui. Upgrade to open it."
            raise WorkspaceError(f"Session {self._gallery.id} {cause}")
        return next((event for event, version in versions if version == MODEL_VERSION), math.inf)

    def _tell_of_upgrade(self, migrated: bool, relearned: int) -> None:
        detail = {"version": MODEL_VERSION, "migrated": migrated, "relearned": relearned}
        Journal(self._workspace, self._gallery.id).event(EventKind.UPGRADE, **detail)
        told = [f"Session {self._gallery.id} began in an earlier rlgui."]
        if migrated:
            told.append("Its saved models were carried over, with what they had learned.")
        if relearned:
            told.append(
                f"{counted(relearned, 'record')} of that time had to be relearned from the log by "
                "today's method."
            )
        told.append("Scores may differ from now on. Logged decisions stay as they were.")
        self._warn(" ".join(told))

    def _prune(self) -> None:
        """Keep the newest, and those from which the last answer and the last few can be undone."""
        saved = self._checkpoints.newest_first()
        answers = self._history.last_answers(QUICK_UNDOS)
        keep = {saved[0]}
        for answer in answers[:1] + answers[-1:]:
            keep.add(next((held for held in saved if held.position < answer), saved[0]))
        for checkpoint in set(saved) - keep:
            # An older one may yet spare an undo or a damaged file from relearning everything.
            if checkpoint.version == MODEL_VERSION:
                self._checkpoints.retire(checkpoint)


def _teaches(step: Step) -> bool:
    return isinstance(step, Enrolled | Answered) or (
        isinstance(step, Scored) and step.claim is not None
    )


def _redo(shared: Pipelines, session_id: int, step: Step) -> Iterator[object]:
    """Yields at least once, and often during an enrolment."""
    verifier, models = shared.verifier, shared.of(session_id)
    match step:
        case Enrolled(people):
            yield from verifier.enrol(people)
        case Scored(claim, uncertainty, asked, gated, episode):
            # Someone whom an answer enrolled is gone once that answer is undone.
            if claim and claim.person in verifier.records:
                if episode:
                    models.default_verifier.observe_in(episode, verifier.screened(claim))
                else:
                    verifier.check(claim)
            if gated:
                models.gate.record(uncertainty, asked)
        case Answered(claim) if claim.person in verifier.records:
            verifier.learn(step)
        case Controls():
            shared.rules(session_id).adjust(step)
    yield None
