"""One roster's models. Every session that has these people scores with them, and teaches them."""

import time
from collections.abc import Collection
from itertools import islice
from typing import Self

import numpy as np
import torch

from rlgui.arrays import Floats
from rlgui.engine.verify.holds import Holds
from rlgui.engine.verify.members import Members
from rlgui.engine.verify.pipeline import Pipelines
from rlgui.engine.verify.recovery import Recovery
from rlgui.errors import Conflict, RlguiError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.samples import advice
from rlgui.inputs.samples.enrolment import MAX_PEOPLE
from rlgui.jobs import Job, Progress, labelled
from rlgui.names import counted, listed
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.store.sessions import get_session
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace
from rlgui.verify.evidence import drift
from rlgui.verify.screening import sound_rows

_COMPARED_PEOPLE = 30
_NONSENSE = "unlike a person's samples, perhaps through wrong units or a faulty sensor"


class Gallery:
    """Make one with `new` or `open`."""

    pipelines: Pipelines

    def __init__(
        self, workspace: Workspace, first: SessionRecord, journal: VerificationJournal
    ) -> None:
        """`first` is the session that began the roster. Enrolments go in its `journal`."""
        self._workspace, self.first = workspace, first
        self.turn = "roster", first.id  # long jobs on these models take turns by it
        self.roster = Members(workspace, journal)
        self.holds = Holds(workspace)
        self._journals = {first.id: journal}
        self.recovery = Recovery(workspace, self._journals, first)
        self.enrolling = False  # the models cannot be used meanwhile
        self.rebuilding: Progress | None = None  # the old models serve meanwhile
        self.tainted = False  # they know what has been deleted, and must not be saved
        self.used_at = time.monotonic()
        self._newcomers: dict[str, int] = {}

    @classmethod
    def new(
        cls,
        workspace: Workspace,
        first: SessionRecord,
        journal: VerificationJournal,
        device: torch.device,
    ) -> Self:
        models = cls(workspace, first, journal)
        models.pipelines = models.recovery.new(device)
        return models

    @classmethod
    def open(cls, workspace: Workspace, roster_id: int, device: torch.device) -> Job[Self]:
        first = get_session(workspace, roster_id, deleted_too=True)
        models = cls(workspace, first, VerificationJournal(workspace, roster_id))
        models.pipelines = yield from models.recovery.rebuild(device, f"Opening {first.title}")
        return models

    @property
    def enrolled(self) -> Collection[int]:
        return self.pipelines.verifier.records

    def journal(self, session_id: int) -> VerificationJournal:
        if session_id not in self._journals:
            first = self._journals[self.first.id]
            self._journals[session_id] = VerificationJournal(self._workspace, session_id, first)
        return self._journals[session_id]

    def is_enrolled(self, name: str) -> bool:
        return self.roster.find(name) in self.enrolled

    def enrolled_names(self) -> list[str]:
        return [self.roster.names[each] for each in self.enrolled if each in self.roster.names]

    def remembered(self, person: int) -> Floats:
        """Their references, oldest first."""
        return self.pipelines.verifier.records[person].references

    def drift(self, person: int) -> float | None:
        usable = person in self.enrolled and not self.enrolling
        return drift(self.pipelines.verifier.records[person]) if usable else None

    def enrol(self, samples_by_name: dict[str, Floats], again: bool = False) -> Job[None]:
        for name, rows in samples_by_name.items():
            if self.is_enrolled(as_name(name)) and not again:
                raise Conflict(f"'{name}' is enrolled already.")
            if len(rows) < MIN_ENROLMENT:
                raise RlguiError(f"'{name}' needs {MIN_ENROLMENT} samples, and has {len(rows)}.")
        self.make_room_for(sum(not self.is_enrolled(name) for name in samples_by_name))
        samples_by_name = self._screened(samples_by_name)
        newcomers = {self.roster.id_of(name): rows for name, rows in samples_by_name.items()}
        self.enrolling = True
        with self.recovery.working():
            yield from labelled("Enrolling", self.pipelines.verifier.enrol(newcomers))
        self.journal(self.first.id).enrol(newcomers)
        self.commit()
        self.enrolling = False
        self._newcomers |= {name: advice.distinct(own) for name, own in samples_by_name.items()}

    def _screened(self, people: dict[str, Floats]) -> dict[str, Floats]:
        """Without the rows that are nonsense. A refusal comes before any warning."""
        if not people:
            return people
        enrolled = list(map(self.remembered, islice(self.enrolled, _COMPARED_PEOPLE)))
        sound = dict(zip(people, sound_rows(list(people.values()), enrolled), strict=True))
        for name, rows in sound.items():
            if rows.sum() < MIN_ENROLMENT:
                raise RlguiError(
                    f"'{name}' needs {MIN_ENROLMENT} sound samples, and {(~rows).sum()} of their "
                    f"{len(rows)} are {_NONSENSE}.{' Nobody was enrolled.' * (len(sound) > 1)}"
                )
        for name, rows in sound.items():
            if left_out := [str(at + 1) for at in np.flatnonzero(~rows)]:
                self.recovery.warnings.append(
                    f"Left out of the enrolment of '{name}', as {_NONSENSE}: "
                    f"{counted(len(left_out), 'sample')} of {len(rows)}, at {listed(left_out)}."
                )
        return {name: people[name][rows] for name, rows in sound.items()}

    def make_room_for(self, newcomers: int) -> None:
        if len(self.enrolled) + newcomers > MAX_PEOPLE:
            raise RlguiError(f"A session holds at most {MAX_PEOPLE:,} people.")

    def take_warnings(self) -> list[str]:
        """Enrolments are judged only now, so that those of one file make one warning."""
        thin = advice.thin_enrolment(self._newcomers, len(self.enrolled))
        warnings, self._newcomers = self.recovery.warnings + thin, {}
        self.recovery.warnings.clear()
        return warnings

    def read_again(self) -> None:
        """After the log was changed from outside."""
        self.first = get_session(self._workspace, self.first.id, deleted_too=True)
        self.roster.read()
        self.holds.read()

    def relearn(self) -> Job[None]:
        """After the log was rewritten. From the call on, nothing is saved of what it knew."""
        self.tainted, self._newcomers = True, {}
        return self.rebuild("Relearning from the log")

    def rebuild(
        self, task: str, device: torch.device | None = None, without: int | None = None
    ) -> Job[None]:
        """New models are made aside, and swapped in once they have caught up with the log."""
        job = self.recovery.rebuild(device or self.pipelines.verifier.learner.device, task, without)
        try:
            while True:
                self.rebuilding = next(job)
                yield self.rebuilding
        except StopIteration as end:
            self.pipelines, self.tainted = end.value, False
        finally:
            self.rebuilding = None

    def commit(self) -> None:
        self.recovery.flush()
        self._workspace.commit()

    def checkpoint_due(self, closing: bool = False) -> bool:
        if self.enrolling or self.rebuilding or self.tainted or not self._workspace.on_disk:
            return False
        return self.recovery.unsaved_seconds > 0 if closing else self.recovery.due

    def save(self, closing: bool = False) -> None:
        """A checkpoint, if one is due."""
        if self.checkpoint_due(closing):
            self.recovery.save(self.pipelines)
