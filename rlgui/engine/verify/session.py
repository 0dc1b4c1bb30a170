"""One verification session: its models and its log, kept in step."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from operator import add
from typing import NamedTuple, Self

import numpy as np
import torch

from rlgui.arrays import Floats, State
from rlgui.engine.verify.advisories import Alerts
from rlgui.engine.verify.earlier import resumed_stream
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.engine.verify.recovery import Recovery
from rlgui.engine.verify.roster import Roster
from rlgui.errors import ArgumentError, Conflict, InputError, NotFound, RlguiError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.samples.enrolment import MAX_PEOPLE
from rlgui.inputs.samples.opening import open_origin
from rlgui.inputs.samples.stream import Sample, Stream
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.calls import MOST_CONTEXT
from rlgui.protocol.controls import Deadline
from rlgui.protocol.records import (
    Answer,
    Decision,
    EventKind,
    Given,
    SampleRecord,
    SessionRecord,
    Tally,
    final_decision,
)
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.flags import Flag
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Copies, Settings
from rlgui.store import reports
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace
from rlgui.verify.outcomes import Answered

_FLUSH_EVERY = 500
_UNSCORED = None, None, None
_UNATTENDED_REDO_SECONDS = 15.0
_ENROL_FROM_CLAIMS = 150


class ScoredSample(NamedTuple):
    sample_id: int
    arrival: Sample
    decision: Decision
    asked: bool
    person: int | None  # the claimed one, or with no claim the likeliest
    flag: Flag | None
    score: float | None
    threshold: float | None


class VerificationSession:
    """Make one with `start` or `resume`. After a WorkspaceError, drop it and resume again."""

    models: Pipeline
    tally: Tally
    waiting: dict[int, None]  # the ids of the samples with open prompts, oldest first
    roster: Roster

    def __init__(
        self, workspace: Workspace, record: SessionRecord, journal: VerificationJournal
    ) -> None:
        self.workspace = workspace
        self.record = record
        self.settings = Settings.from_dict(record.settings)
        self.features: tuple[str, ...] = tuple(record.source["features"])
        self.origin = SourceSpec.from_dict(record.source["origin"])
        self.log = SampleLog(workspace, record.id)
        self._journal = journal
        self._recovery = Recovery(workspace, journal, len(self.features), self.settings)
        self.deadline = self.log.deadline()
        self.enrolling = False  # the models cannot be used meanwhile
        self.rebuilding: Progress | None = None  # the old models serve meanwhile
        self.tainted = False  # they know what has been deleted, and must not be saved
        self._stream = Stream()
        self._alerts = Alerts(journal, self.features)
        self._read_totals()

    @classmethod
    def start(
        cls,
        workspace: Workspace,
        origin: SourceSpec,
        settings: Settings,
        device: torch.device,
        needs_truth: bool = False,
    ) -> Job[Self]:
        """Nothing is written unless the files can be used."""
        settings = replace(settings, identify=origin.identify)
        enrolment, stream = yield from open_origin(origin, settings.seed)
        if needs_truth and not stream.has_truth and stream.total:
            cause = "has no column 'subject', from which the simulated operator learns the truth"
            raise InputError(stream.file, cause)
        source: State = {"origin": asdict(origin), "digest": stream.digest, "total": stream.total}
        source |= {"features": enrolment.features, "context": stream.context_names}
        source |= {"has_truth": stream.has_truth}
        journal = VerificationJournal(workspace)
        simulated = enrolment.simulated or stream.simulated
        record = journal.start(origin.title, simulated, asdict(settings), source)
        session = cls(workspace, record, journal)
        session._stream = stream
        session.models = Pipeline.new(len(enrolment.features), settings, device)
        if enrolment.people:
            yield from session.enrol(enrolment.people)
        session.commit()
        return session

    @classmethod
    def resume(
        cls,
        workspace: Workspace,
        session_id: int,
        device: torch.device,
        origin: SourceSpec | None = None,
    ) -> Job[Self]:
        """If the stream cannot go on, the prompts can still be answered."""
        record = reports.get_session(workspace, session_id)
        session = cls(workspace, record, VerificationJournal(workspace, session_id))
        session.models = yield from session._recovery.rebuild(device, f"Opening {record.title}")
        session._stream = yield from resumed_stream(record, session.log, session.tally.seen, origin)
        return session

    def reopen_stream(self, origin: SourceSpec) -> Job[None]:
        """For a feed that could not go on without being named again."""
        if self.exhausted:
            self._stream = yield from resumed_stream(self.record, self.log, self.tally.seen, origin)

    @property
    def exhausted(self) -> bool:
        return self._stream.ended

    def expect_undo(self, expected: bool) -> None:
        """Otherwise checkpoints serve only a restart, and can be rare."""
        self._recovery.redo_seconds = None if expected else _UNATTENDED_REDO_SECONDS

    def take_warnings(self) -> list[str]:
        warnings = self._recovery.warnings + self._stream.warnings
        self._recovery.warnings.clear()
        self._stream.warnings = []
        return warnings + self._alerts.take(len(self.models.verifier.forests))

    def step(self) -> ScoredSample | None:
        """Check the stream's next row, if it has one ready."""
        if (arrival := self._stream.poll()) is None:
            return None
        if arrival.cursor:
            self._describe_feed()
        return self.check(arrival)

    def check(self, arrival: Sample) -> ScoredSample:
        """Score a sample, and only then learn from it."""
        claimed, truth = self._person(arrival.claimed), self._person(arrival.truth)
        forests, assessment, asked = self.models.verifier.forests, None, False
        if arrival.values is None:
            decision = Decision.INVALID
        elif not (forests if claimed is None else claimed in forests):
            decision = Decision.NOT_ENROLLED
        else:
            with self._recovery.working():
                assessment, asked = self.models.check(claimed, arrival.values)
            decision = Decision.ACCEPT if assessment.accepted else Decision.REJECT
            self._alerts.scored(arrival.values, self.models.verifier.screen.ranges)
            if claimed is not None and assessment.alarm:
                self._alerts.alarm(claimed, self.roster.names[claimed], assessment.alarm)
            claimed = assessment.person
        self._count(Tally(seen=1, asked=asked, waiting=asked, unscored=assessment is None))
        sample_id = self._journal.sample(
            self.tally.seen, arrival, (claimed, truth), decision, assessment, asked
        )
        if asked:
            self.waiting[sample_id] = None
        if self._journal.backlog >= _FLUSH_EVERY:
            self._journal.flush()
        found = (
            (assessment.flag, assessment.score, assessment.threshold) if assessment else _UNSCORED
        )
        return ScoredSample(sample_id, arrival, decision, asked, claimed, *found)

    def sample(self, sample_id: int) -> SampleRecord:
        self._journal.flush()
        return self.log.get(sample_id)

    def sent_as(self, source: str, key: str) -> int | None:
        return self._journal.unwritten_claim(source, key) or self.log.sent_as(source, key)

    def allow_context(self, names: Iterable[str]) -> None:
        """Each becomes a column of the export."""
        known = self.record.source["context"]
        if new := [name for name in names if name not in known]:
            if len(known) + len(new) > MOST_CONTEXT:
                raise ArgumentError(f"A session takes at most {MOST_CONTEXT} names of context.")
            self.record = replace(self.record, source=self.record.source | {"context": known + new})
            self._journal.revise(self.record)

    def answer(
        self,
        sample_id: int,
        answer: Answer,
        operator: str,
        named: str | None = None,
        insist: bool = True,
    ) -> Job[None]:
        """Learn from an answer, and put it on disk. An earlier one is taken back first.

        With a No, `named` is who it was instead. If they are new, the sample enrols them.
        With `insist`, repeating an answer that was marked for a second look confirms it.
        """
        sample = self.sample(sample_id)
        person = sample.claimed_id
        # A prompt can outlive its person, if the answer that enrolled them is undone.
        possible = answer == Answer.SKIP or person in self.models.verifier.forests
        if not sample.answerable or person is None or not possible:
            raise RlguiError(
                "This sample was not scored, or has been erased, so it takes no answer."
            )
        if sample.flag and named and not self.is_enrolled(named):
            raise RlguiError(f"Nobody can be enrolled on this sample. It is {sample.flag.note}.")
        given = self._given(person, answer, operator, named)
        same = (sample.answer, sample.named, sample.operator) == (answer, named, operator)
        if same and not (sample.suspicious and insist):
            return
        if sample.answer is not None:
            given = given._replace(second_look=sample.answer != Answer.SKIP)
            # It is committed with the new answer, so that a failure leaves the earlier one.
            sample = yield from self._take_back(sample, operator)
        values = self.log.values(sample_id)
        answered = Answered.of(person, values, given, sample.asked, sample.decision, sample.flag)
        self._learn(sample_id, sample.decision, answered, given)
        self._journal.commit()

    def answer_at_once(
        self, checked: ScoredSample, answer: Answer, operator: str, named: str | None = None
    ) -> None:
        """For the prompt just made, in a replay. It is on disk with the next commit."""
        person, values = checked.person, checked.arrival.values
        assert person is not None and values is not None
        given = self._given(person, answer, operator, named)
        answered = Answered.of(person, values, given, True, checked.decision, checked.flag)
        self._learn(checked.sample_id, checked.decision, answered, given)

    def let_lapse(self, sample_id: int, operator: str) -> None:
        """Close a prompt at its deadline. It teaches nothing."""
        given = Given(Answer.SKIP, operator, refuses=self.deadline.then == "reject")
        self._journal.answer(sample_id, self.sample(sample_id).decision, given, None)
        self._journal.commit()
        del self.waiting[sample_id]
        self._count(Tally(waiting=-1))

    def _given(self, person: int, answer: Answer, operator: str, named: str | None) -> Given:
        if named is None:
            return Given(answer, operator)
        if not named:
            raise RlguiError("A name cannot be empty.")
        self._make_room_for(not self.is_enrolled(named))
        other = self.roster.id_of(named)
        return Given(Answer.YES, operator) if other == person else Given(Answer.NO, operator, other)

    def _learn(self, sample_id: int, decision: Decision, answered: Answered, given: Given) -> None:
        lesson = None
        if given.answer != Answer.SKIP:
            with self._recovery.working():
                lesson = self.models.learn(answered)
            standing = self.models.verifier.reliability.standing(given.operator)
            self._alerts.answered(given.operator, standing)
        self._journal.answer(sample_id, decision, given, lesson)
        self.waiting.pop(sample_id, None)
        corrected = final_decision(decision, given.answer) != decision
        self._count(Tally(waiting=-answered.prompted, corrected=corrected))

    def undo(self, operator: str) -> Job[SampleRecord | None]:
        """Take back their latest answer and all that was learned from it. Returns its sample."""
        self._journal.flush()
        for _, sample_id in self.log.last_answered(1, operator):
            sample = yield from self._take_back(self.log.get(sample_id), operator)
            self._journal.commit()
            return sample
        return None

    def enrol(self, samples_by_name: dict[str, Floats]) -> Job[None]:
        for name, rows in samples_by_name.items():
            if self.is_enrolled(as_name(name)):
                raise Conflict(f"'{name}' is enrolled already.")
            if len(rows) < MIN_ENROLMENT:
                raise RlguiError(f"'{name}' needs {MIN_ENROLMENT} samples, and has {len(rows)}.")
        self._make_room_for(len(samples_by_name))
        newcomers = {self.roster.id_of(name): rows for name, rows in samples_by_name.items()}
        self.enrolling = True
        with self._recovery.working():
            yield from labelled("Enrolling", self.models.verifier.enrol(newcomers))
        self._journal.enrol(newcomers)
        self._journal.commit()
        self.enrolling = False
        self._alerts.enrolled(samples_by_name)

    def enrol_from_claims(self, person: int) -> Job[None]:
        """Enrol someone on the samples that claimed their name before they were enrolled."""
        if (name := self.roster.names.get(person)) is None:
            raise NotFound(f"This session has no person {person}.")
        yield from self.enrol({name: np.array(self.log.claimed_values(person, _ENROL_FROM_CLAIMS))})

    def is_enrolled(self, name: str) -> bool:
        return self.roster.find(name) in self.models.verifier.forests

    def enrolled_names(self) -> list[str]:
        names = self.roster.names
        return [names[person] for person in self.models.verifier.forests if person in names]

    def forget(self, changed: bool) -> Job[None]:
        """After a deletion. The erased are strangers from the call on; the job relearns."""
        self.record = reports.get_session(self.workspace, self.record.id)
        if not changed:
            return labelled("", ())
        self.tainted = True
        self._read_totals()
        return self.rebuild("Relearning from what is left")

    def set_deadline(self, deadline: Deadline) -> None:
        if deadline != self.deadline:
            self.deadline = deadline
            self._journal.event(EventKind.DEADLINE, **asdict(deadline))

    def set_strictness(self, strictness: float) -> None:
        if strictness != self.models.verifier.strictness:
            self.models.verifier.strictness = strictness
            self._journal.event(EventKind.STRICTNESS, strictness=strictness)

    def set_copies(self, copies: Copies) -> None:
        if copies != self.models.verifier.copies:
            self.models.verifier.copies = copies
            self._journal.event(EventKind.COPIES, copies=copies.value)

    def set_budget(self, budget: float) -> None:
        if budget != self.models.gate.budget:
            self.models.gate.budget = budget
            self._journal.event(EventKind.BUDGET, budget=budget)

    def rebuild(
        self, task: str, device: torch.device | None = None, without: int | None = None
    ) -> Job[None]:
        """New models are made aside, and swapped in once they have caught up with the log."""
        job = self._recovery.rebuild(device or self.models.verifier.learner.device, task, without)
        try:
            while True:
                self.rebuilding = next(job)
                yield self.rebuilding
        except StopIteration as end:
            self.models, self.tainted = end.value, False
        finally:
            self.rebuilding = None

    def commit(self, checkpoint: bool = True) -> None:
        """Put the log on disk, and the models too if that is due."""
        self._journal.commit()
        if checkpoint and self.checkpoint_due():
            self.checkpoint()

    def checkpoint_due(self, closing: bool = False) -> bool:
        if self.enrolling or self.rebuilding or self.tainted or not self.workspace.on_disk:
            return False
        return self._recovery.unsaved_seconds > 0 if closing else self._recovery.due

    def checkpoint(self) -> None:
        """The log must be committed."""
        self._recovery.save(self.models)

    def close(self) -> None:
        self._journal.commit()
        if self.checkpoint_due(closing=True):
            self.checkpoint()

    def _take_back(self, sample: SampleRecord, operator: str) -> Job[SampleRecord]:
        """The undo is logged, but not committed, only once the models are without the answer."""
        assert sample.answer_id is not None
        if sample.answer != Answer.SKIP:
            yield from self.rebuild("Taking the answer back", without=sample.answer_id)
            self._recovery.retire_from(sample.answer_id)
        self._journal.undo(sample.answer_id, operator)
        self._journal.flush()
        self._read_totals()
        return self.log.get(sample.id)

    def _describe_feed(self) -> None:
        record, stream = self.record, self._stream
        source = record.source | {
            "context": list(dict.fromkeys([*record.source["context"], *stream.context_names])),
            "has_truth": record.source["has_truth"] or stream.has_truth,
        }
        if source != record.source or stream.simulated > record.simulated:
            self.record = replace(
                record, source=source, simulated=record.simulated or stream.simulated
            )
            self._journal.revise(self.record)

    def _read_totals(self) -> None:
        self.tally = self.log.tally()
        self.waiting = dict.fromkeys(self.log.waiting())
        self.roster = Roster(self.workspace, self._journal)

    def _count(self, changes: Tally) -> None:
        self.tally = Tally._make(map(add, self.tally, changes))

    def _person(self, name: str | None) -> int | None:
        return self.roster.id_of(name) if name else None

    def _make_room_for(self, newcomers: int) -> None:
        if len(self.models.verifier.forests) + newcomers > MAX_PEOPLE:
            raise RlguiError(f"A session holds at most {MAX_PEOPLE:,} people.")
