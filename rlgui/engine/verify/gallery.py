"""A gallery in the engine. Every session that uses it scores with its models, and teaches them."""

import time
from collections.abc import Collection
from functools import cached_property, partial
from itertools import islice
from typing import Self

import numpy as np
import torch

from rlgui.arrays import Floats
from rlgui.engine.verify.lockouts import Lockouts
from rlgui.engine.verify.recovery import Recovery
from rlgui.errors import Conflict, RlguiError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.modality import modalities
from rlgui.inputs.samples.enrolment import MAX_PEOPLE, distinct, thin_enrolment
from rlgui.jobs import Job, Progress, labelled
from rlgui.names import counted, listed, tidy_name
from rlgui.protocol.sessions import GalleryRecord
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.store.directory import Directory, Entry
from rlgui.store.sessions import get_gallery, get_session
from rlgui.store.verify import logins, people
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace
from rlgui.verify.evidence import drift
from rlgui.verify.screening import sound_passwords, sound_rows

_COMPARED_PEOPLE = 30
_NONSENSE = "unlike a person's samples, perhaps through wrong units or a faulty sensor"


class Members:
    """It also holds the names that were only claimed."""

    def __init__(self, workspace: Workspace, journal: VerificationJournal) -> None:
        self._workspace, self._journal, self.id = workspace, journal, journal.session_id
        self._directory = Directory(workspace)
        self.read()

    def read(self) -> None:
        self._ids = people.ids_by_name(self._workspace, self.id)
        self.names = people.names_by_id(self._workspace, self.id)
        self.suspended = people.suspended(self._workspace, self.id)
        self._only_claimed = people.only_claimed(self._workspace, self.id)
        self._everywhere = self._directory.everywhere()
        self._suspended_names = self._directory.suspended_names()
        self._of_entry = people.ids_by_entry(self._workspace, self.id)
        self.credentials = logins.credentials(self._workspace, self.id)
        self.passes = logins.passes(self._workspace, self.id)

    def is_suspended(self, name: str) -> bool:
        return self.find(name) in self.suspended or tidy_name(name) in self._suspended_names

    def find(self, name: str) -> int | None:
        return self._ids.get(tidy_name(name))

    def is_taken(self, name: str) -> bool:
        """Says whether a person has this name. A name that was only claimed is free."""
        return (number := self.find(name)) is not None and number not in self._only_claimed

    def as_in_files(self, person: int) -> str:
        names = [name for name, whose in self._ids.items() if whose == person]
        return next((name for name in names if name != self.names[person]), names[0])

    def id_of_claimed(self, name: str) -> int:
        """Anyone can claim any name, so a new one gets a number but makes nobody a person."""
        if (name := tidy_name(name)) not in self._ids:
            self._add(name, self._everywhere.get(name))
        return self._ids[name]

    def id_at_door(self, name: str) -> int:
        """As `id_of`, but a name means one person at all doors and logins."""
        known = self.is_taken(name := tidy_name(name)) or name in self._everywhere
        return self.id_of(name, None if known else self._directory.at_doors(name))

    def id_of(self, name: str, entry: Entry | None = None) -> int:
        """Returns the number for someone who is to be enrolled.

        They get an entry in the directory unless they have one.
        """
        if self.is_taken(name := tidy_name(name)):
            return self._ids[name]
        entry = entry or self._everywhere.get(name)
        entry = entry or self._journal.entry(name, name in self._suspended_names)
        if (number := self.find(name)) is None or entry.id in self._of_entry:
            self._add(name, entry)
        else:
            self._directory.take_over(entry.id, [number])
            self._only_claimed.remove(number)
            self._note(name, number, entry)
        return self._ids[name]

    def _add(self, name: str, entry: Entry | None) -> None:
        number = self._journal.person(name, entry)
        if entry:
            self._note(name, number, entry)
        else:
            self._ids[name], self.names[number] = number, name
            self._only_claimed.add(number)

    def _note(self, name: str, number: int, entry: Entry) -> None:
        number = self._of_entry.setdefault(entry.id, number)
        self._ids[name], self.names[number] = number, entry.name
        if entry.suspended:
            self.suspended.add(number)


class Gallery:
    """Its models are empty at first. `open` gives one that has learned what the log holds."""

    def __init__(
        self,
        workspace: Workspace,
        record: GalleryRecord,
        journal: VerificationJournal,
        device: torch.device,
    ) -> None:
        """`journal` is that of the session that began it, in which its enrolments are logged."""
        self._workspace, self.record, self._journal = workspace, record, journal
        self._warn = partial(workspace.notices.add, gallery=record.id)
        self.turn = "gallery", record.id  # long jobs on these models take turns by it
        self.members, self.lockouts = Members(workspace, journal), Lockouts(workspace)
        self.recovery = Recovery(workspace, record, self._warn)
        self.pipelines = self.recovery.new(device)
        self.usable = True  # it is not during an enrolment, or after a fault in the models
        self.rebuilding: Progress | None = None  # the old models serve meanwhile
        self.tainted = False  # they know what has been deleted, and must not be saved
        self.used_at = time.monotonic()

    @classmethod
    def open(cls, workspace: Workspace, gallery_id: int, device: torch.device) -> Job[Self]:
        journal = VerificationJournal(workspace, gallery_id)
        gallery = cls(workspace, get_gallery(workspace, gallery_id), journal, device)
        yield from gallery.rebuild(f"Opening {get_session(workspace, gallery_id, True).title}")
        return gallery

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Returns its features in words."""
        modality = modalities().get(self.record.modality or "")
        return tuple(map(modality.label if modality else str, self.record.features))

    @property
    def enrolled(self) -> Collection[int]:
        return self.pipelines.verifier.records

    def is_enrolled(self, name: str) -> bool:
        return self.members.find(name) in self.enrolled

    def enrolled_names(self) -> list[str]:
        return [self.members.names[each] for each in self.enrolled if each in self.members.names]

    def remembered(self, person: int) -> Floats:
        """Returns the person's references, oldest first."""
        return self.pipelines.verifier.records[person].references

    def drift(self, person: int) -> float | None:
        usable = person in self.enrolled and self.usable
        return drift(self.pipelines.verifier.records[person]) if usable else None

    def enrol(
        self, samples_by_name: dict[str, Floats], again: bool = False, at_door: bool = False
    ) -> Job[None]:
        """Enrols people, or with `again` starts them over. Call `advise_on` afterwards."""
        for name, rows in samples_by_name.items():
            if self.is_enrolled(as_name(name)) and not again:
                raise Conflict(f"'{name}' is enrolled already.")
            if len(rows) < MIN_ENROLMENT:
                raise RlguiError(f"'{name}' needs {MIN_ENROLMENT} samples, and has {len(rows)}.")
        self.make_room_for(sum(not self.is_enrolled(name) for name in samples_by_name))
        samples_by_name = self._screened(samples_by_name)
        number = self.members.id_at_door if at_door else self.members.id_of
        newcomers = {number(name): rows for name, rows in samples_by_name.items()}
        self.usable = False
        with self.recovery.working():
            yield from labelled("Enrolling", self.pipelines.verifier.enrol(newcomers))
        self._journal.enrol(newcomers)
        for person in newcomers:
            self.members.credentials.pop(person, None)
        self._workspace.commit()
        self.usable = True

    def advise_on(self, newcomers: dict[str, Floats]) -> None:
        """Warns of thin enrolments, once for all that came together."""
        counts = {name: distinct(own) for name, own in newcomers.items()}
        self._warn(*thin_enrolment(counts, len(self.enrolled)))

    def give_photos(self, photos: dict[str, bytes]) -> None:
        """Gives an enrolment's photos to those who have none."""
        directory = Directory(self._workspace)
        for name, photo in photos.items():
            if not (entry := directory.of_person(self.members.id_of(name))).photo:
                directory.change(entry.id, photo=photo)

    def _screened(self, people: dict[str, Floats]) -> dict[str, Floats]:
        """Without the rows that are nonsense. A refusal comes before any warning."""
        if not people:
            return people
        enrolled = list(map(self.remembered, islice(self.enrolled, _COMPARED_PEOPLE)))
        if self.record.settings.passwords:
            sound = {name: sound_passwords(rows) for name, rows in people.items()}
        else:
            sound = dict(zip(people, sound_rows(list(people.values()), enrolled), strict=True))
        for name, rows in sound.items():
            if rows.sum() < MIN_ENROLMENT:
                nobody = " Nobody was enrolled." if len(sound) > 1 else ""
                raise RlguiError(
                    f"'{name}' needs {MIN_ENROLMENT} sound samples, and {(~rows).sum()} of their "
                    f"{len(rows)} are {_NONSENSE}.{nobody}"
                )
        for name, rows in sound.items():
            if left_out := [str(at + 1) for at in np.flatnonzero(~rows)]:
                self._warn(
                    f"Left out of the enrolment of '{name}', as {_NONSENSE}: "
                    f"{counted(len(left_out), 'sample')} of {len(rows)}, at {listed(left_out)}."
                )
        return {name: people[name][rows] for name, rows in sound.items()}

    def make_room_for(self, newcomers: int) -> None:
        if len(self.enrolled) + newcomers > MAX_PEOPLE:
            raise RlguiError(f"A session holds at most {MAX_PEOPLE:,} people.")

    def read_again(self) -> None:
        """Catches up after the log was changed from outside."""
        self.record = get_gallery(self._workspace, self.record.id)
        self.members.read()
        self.lockouts.read()

    def relearn(self) -> Job[None]:
        """Rebuilds the models after the log was rewritten.

        From the call on, nothing is saved of what it knew.
        """
        self.tainted = True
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

    def checkpoint_due(self, closing: bool = False) -> bool:
        if not self.usable or self.rebuilding or self.tainted or not self._workspace.on_disk:
            return False
        return self.recovery.unsaved_seconds > 0 if closing else self.recovery.due

    def save(self, closing: bool = False) -> None:
        """A checkpoint, if one is due."""
        if self.checkpoint_due(closing):
            self.recovery.save(self.pipelines)
