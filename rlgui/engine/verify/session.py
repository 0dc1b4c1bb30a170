"""One verification session: its samples and answers, in the models and in the log."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from operator import add
from typing import Any, NamedTuple

import numpy as np

from rlgui.engine.verify.advisories import Advisories
from rlgui.engine.verify.alerts import Alerts
from rlgui.engine.verify.episodes import Episodes
from rlgui.engine.verify.gallery import Gallery
from rlgui.engine.verify.holds import HoldRule
from rlgui.engine.verify.open_prompts import OpenPrompts
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.errors import ArgumentError, Conflict, RlguiError
from rlgui.inputs.samples.stream import Sample, Stream
from rlgui.jobs import Job
from rlgui.protocol.controls import Deadline
from rlgui.protocol.records import (
    UNSCORED,
    Answer,
    Decision,
    EventKind,
    Given,
    SampleRecord,
    SessionRecord,
    Tally,
    final_decision,
)
from rlgui.protocol.requests.claims import MOST_CONTEXT
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.episodes import Course
from rlgui.protocol.verify.flags import BARRED, Alarm, Flag
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.store.sessions import get_session
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace
from rlgui.verify.gaps import Gaps
from rlgui.verify.outcomes import Answered, Assessment, Claim
from rlgui.verify.stopping.agent import refuse

_FLUSH_EVERY = 500


class ScoredSample(NamedTuple):
    sample_id: int
    arrival: Sample
    decision: Decision
    asked: bool
    person: int | None  # the claimed one, or with no claim the likeliest
    flag: Flag | None = None
    score: float | None = None
    threshold: float | None = None
    course: Course | None = None
    claim: Claim | None = None  # as the models took it


class _Decided(NamedTuple):
    decision: Decision
    assessment: Assessment | None = None
    asked: bool = False
    course: Course | None = None


class VerificationSession:
    """After a WorkspaceError, drop it with its models and resume again."""

    tally: Tally
    waiting: OpenPrompts

    def __init__(
        self,
        workspace: Workspace,
        record: SessionRecord,
        shared: Gallery,
        stream: Stream | None = None,
    ) -> None:
        self.workspace, self.record, self.shared = workspace, record, shared
        self.roster, self.stream = shared.roster, stream or Stream()
        self.settings = Settings.from_dict(record.settings)
        self.features: tuple[str, ...] = tuple(record.source["features"])
        self.log = SampleLog(workspace, record.id)
        self._journal = shared.journal(record.id)
        self.deadline = Deadline(**self.log.last_set(EventKind.DEADLINE))
        self.alerts = Alerts(workspace, self._journal)
        self.hold_rule = HoldRule(workspace, record, self._journal)
        self.episodes = Episodes(workspace, self._journal)
        self._advisories = Advisories(self.features)
        self.read_again()

    @property
    def models(self) -> Pipeline:
        return self.shared.pipelines.of(self.record.id)

    def read_again(self) -> None:
        """After the log was changed from outside."""
        self._journal.flush()
        self.record = get_session(self.workspace, self.record.id)
        self.origin = SourceSpec.from_dict(self.record.source["origin"])
        self.tally = self.log.tally()
        self.waiting = OpenPrompts(self.log.waiting(), lambda: self.alerts.people)
        self.alerts.read()
        self.episodes.read()
        self._gaps: Gaps | None = None

    def take_warnings(self) -> list[str]:
        warnings, self.stream.warnings = self.stream.warnings, []
        return self.shared.take_warnings() + warnings + self._advisories.take()

    def step(self) -> ScoredSample | None:
        """Check the stream's next row, if it has one ready."""
        if (arrival := self.stream.poll()) is None:
            return None
        if arrival.cursor:
            self._describe_feed()
        self.stream.warnings += arrival.warnings
        return self.check(arrival)

    def check(self, arrival: Sample) -> ScoredSample:
        """Score a sample, and only then learn from it."""
        claimed, truth = self._person(arrival.claimed), self._person(arrival.truth)
        arrival = self._completed(arrival)._replace(episode=self.episodes.key_of(arrival))
        sample_id = self._journal.event(EventKind.SAMPLE)
        decision, assessment, asked, course = self._decide(claimed, arrival, sample_id)
        if decision == Decision.UNUSED:
            arrival = arrival._replace(values=None, signal=None, photo=None)
        person = assessment.person if assessment else claimed
        unscored, unused = decision in UNSCORED, decision == Decision.UNUSED
        self._count(Tally(seen=1, asked=asked, waiting=asked, unscored=unscored, unused=unused))
        self._journal.sample(
            sample_id,
            self.tally.seen,
            arrival,
            (person, truth),
            decision,
            assessment,
            asked,
            course,
        )
        if assessment and asked:
            self.waiting.add(sample_id, assessment.person)
        if assessment and claimed is not None and assessment.alarm:
            self._alarm(claimed, assessment.alarm, sample_id)
        if assessment and course and course.changed_hands:
            self._alarm(assessment.person, Alarm.HANDS, sample_id)
        if assessment and assessment.claim.time is not None and assessment.flag not in BARRED:
            if decision != Decision.ACCEPT:
                self._count_reject(assessment.person, sample_id)
            elif not asked:
                self.shared.holds.note_accept(assessment.person)
        if self._journal.backlog >= _FLUSH_EVERY:
            self._journal.flush()
        scored = ScoredSample(sample_id, arrival, decision, asked, person, course=course)
        if not assessment:
            return scored
        score = None if decision == Decision.UNSURE else assessment.score
        return scored._replace(
            flag=assessment.flag,
            score=score,
            threshold=assessment.threshold,
            claim=assessment.claim,
        )

    def _completed(self, arrival: Sample) -> Sample:
        """A stream may have missing cells if its enrolment had."""
        people = self.shared.enrolled
        if arrival.partial is None or not self.record.source.get("gaps") or not people:
            return arrival
        self._gaps = self._gaps or Gaps(map(self.shared.remembered, people))
        return arrival._replace(values=self._gaps.fill(arrival.partial), problem=None)

    def _decide(self, claimed: int | None, arrival: Sample, sample_id: int) -> _Decided:
        enrolled, values, key = self.shared.enrolled, arrival.values, arrival.episode
        if values is None:
            return _Decided(Decision.INVALID)
        if not (enrolled if claimed is None else claimed in enrolled):
            return _Decided(Decision.NOT_ENROLLED)
        models, person, course = self.models, claimed, None
        if key and claimed is not None and not (course := self.episodes.so_far(claimed, key)):
            return _Decided(Decision.UNUSED)
        if person is None and self.roster.suspended:
            person = self._suspended_candidate(models.verifier.identify(values))
        missing = 0.0 if arrival.partial is None else float(np.isnan(arrival.partial).mean())
        claim = Claim(claimed, values, sample_id, self._time_of(claimed, arrival), missing)
        if person is not None and (barred := self._barred(person, claim.time)):
            found, asked = models.verifier.assess(person, values), False
            found = found._replace(claim=claim, flag=barred, score=1.0, alarm=None)
            course = course and refuse(course, arrival.row, sample_id)
        else:
            if course and claimed is not None and claim.time is not None and not course.looks:
                self.shared.recovery.flush()
                course = course._replace(failures=self.shared.holds.failures(claimed, claim.time))
            with self.shared.recovery.working():
                if course:
                    found, asked, course = models.check_in(course, claim, arrival.row)
                else:
                    found, asked = models.check(claim)
            self._advisories.scored(values, models.verifier.ranges)
        if course and key:
            self.episodes.note(found.person, key, course)
            return _Decided(Decision(course.verdict.label), found, asked, course)
        return _Decided(Decision.ACCEPT if found.accepted else Decision.REJECT, found, asked)

    def _suspended_candidate(self, candidates: list[Assessment]) -> int | None:
        """Someone who is suspended must not get in under the name of whoever is like them."""
        plausible = [candidates[0], *(each for each in candidates if each.accepted)]
        return next(
            (each.person for each in plausible if each.person in self.roster.suspended), None
        )

    def _time_of(self, claimed: int | None, arrival: Sample) -> float | None:
        """None where nothing is to rest on a name's earlier failures."""
        if claimed is None or not self.hold_rule.hold.rejects:
            return None
        return self.shared.holds.clock(claimed, arrival.time)

    def _barred(self, person: int, time: float | None) -> Flag | None:
        if person in self.roster.suspended:
            return Flag.SUSPENDED
        held = time is not None and self.shared.holds.holds(person, time, self._journal)
        return Flag.HELD if held else None

    def barred_now(self, person: int) -> Flag | None:
        """As operators are shown it."""
        if person in self.roster.suspended:
            return Flag.SUSPENDED
        return Flag.HELD if self.shared.holds.lasts(person) else None

    def _count_reject(self, person: int, sample_id: int) -> None:
        if not (rule := self.hold_rule.hold).rejects:
            return
        self.shared.recovery.flush()
        max_samples = self.episodes.rule.max_samples
        if self.shared.holds.count_reject(person, rule, max_samples, self._journal):
            self._alarm(person, Alarm.HELD, sample_id)

    def _alarm(self, person: int, alarm: Alarm, sample_id: int) -> None:
        opened = self.alerts.alarm(person, alarm, sample_id)
        if self._advisories.due((person, alarm)) or opened:
            self._advisories.alarm(self.roster.names[person], alarm, self.sample(sample_id).place)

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
            self._revise(source=self.record.source | {"context": known + new})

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
        possible = answer == Answer.SKIP or person in self.shared.enrolled
        if not sample.answerable or person is None or not possible:
            raise RlguiError(
                "This sample was not scored, or has been erased, so it takes no answer."
            )
        lets_in = self.roster.find(named) == person if named else answer == Answer.YES
        if lets_in and (sample.flag == Flag.SUSPENDED or person in self.roster.suspended):
            raise Conflict(
                f"A suspension of '{sample.claimed}' keeps this claim from being let in."
            )
        if sample.flag and named and not self.shared.is_enrolled(named):
            raise RlguiError(f"Nobody can be enrolled on this sample. It is {sample.flag.note}.")
        given = self._given(person, answer, operator, named)
        same = (sample.answer, sample.named, sample.operator) == (answer, named, operator)
        if same and not (sample.suspicious and insist):
            return
        if sample.answer is not None:
            given = given._replace(second_look=sample.answer != Answer.SKIP)
            # It is committed with the new answer, so that a failure leaves the earlier one.
            sample = yield from self._take_back(sample, operator)
        claim, course = self.log.claim(sample_id), self.log.course(sample_id)
        answered = Answered.of(claim, given, sample.asked, sample.decision, sample.flag, course)
        self._learn(person, sample.decision, answered, given)
        self._journal.commit()

    def answer_at_once(
        self, checked: ScoredSample, answer: Answer, operator: str, named: str | None = None
    ) -> None:
        """For the prompt just made, in a replay. It is on disk with the next commit."""
        person, claim, decision = checked.person, checked.claim, checked.decision
        assert person is not None and claim
        given = self._given(person, answer, operator, named)
        answered = Answered.of(claim, given, True, decision, checked.flag, checked.course)
        self._learn(person, decision, answered, given)

    def let_lapse(self, sample_id: int, operator: str, refuses: bool) -> None:
        """Close a prompt that got no answer. It teaches nothing."""
        person, given = self.waiting.oldest_first[sample_id], Given(Answer.SKIP, operator)
        decision = self.sample(sample_id).decision
        self._journal.answer(sample_id, decision, given._replace(refuses=refuses), None)
        self.waiting.discard(sample_id)
        self._count(Tally(waiting=-1))
        if refuses:
            self._count_reject(person, sample_id)
        self._journal.commit()

    def _given(self, person: int, answer: Answer, operator: str, named: str | None) -> Given:
        if named is None:
            return Given(answer, operator)
        if not named:
            raise RlguiError("A name cannot be empty.")
        self.shared.make_room_for(not self.shared.is_enrolled(named))
        other = self.roster.id_of(named)
        return Given(Answer.YES, operator) if other == person else Given(Answer.NO, operator, other)

    def _learn(self, person: int, decision: Decision, answered: Answered, given: Given) -> None:
        lesson, sample_id, verifier = None, answered.claim.sample, self.models.verifier
        if given.answer != Answer.SKIP:
            with self.shared.recovery.working():
                lesson = verifier.learn(answered)
            self._advisories.answered(given.operator, verifier.reliability)
        self._journal.answer(sample_id, decision, given, lesson)
        self.waiting.discard(sample_id)
        corrected = final_decision(decision, given.answer) != decision
        self._count(Tally(waiting=-answered.prompted, corrected=corrected))
        if given.answer == Answer.NO:
            self._count_reject(person, sample_id)
        elif given.answer == Answer.YES:
            self.shared.holds.note_yes(person, sample_id, self._journal)

    def undo(self, operator: str) -> Job[SampleRecord | None]:
        """Take back their latest answer and all that was learned from it. Returns its sample."""
        self._journal.flush()
        for _, sample_id in self.log.last_answered(1, operator):
            sample = yield from self._take_back(self.log.get(sample_id), operator)
            self._journal.commit()
            return sample
        return None

    def set_deadline(self, deadline: Deadline) -> None:
        if deadline != self.deadline:
            self.deadline = deadline
            self._journal.event(EventKind.DEADLINE, **asdict(deadline))

    def set_strictness(self, strictness: float) -> None:
        if strictness != (rules := self.shared.pipelines.rules(self.record.id)).strictness:
            rules.strictness = strictness
            self._journal.event(EventKind.STRICTNESS, strictness=strictness)

    def set_copies(self, copies: Copies) -> None:
        if copies != (rules := self.shared.pipelines.rules(self.record.id)).copies:
            rules.copies = copies
            self._journal.event(EventKind.COPIES, copies=copies.value)

    def set_budget(self, budget: float) -> None:
        if budget != self.models.gate.budget:
            self.models.gate.budget = budget
            self._journal.event(EventKind.BUDGET, budget=budget)

    def commit(self) -> None:
        self.shared.commit()

    def _take_back(self, sample: SampleRecord, operator: str) -> Job[SampleRecord]:
        """The undo is logged, but not committed, only once the models are without the answer."""
        assert sample.answer_id is not None
        if sample.answer != Answer.SKIP:
            yield from self.shared.rebuild("Taking the answer back", without=sample.answer_id)
            self.shared.recovery.retire_from(sample.answer_id)
        self._journal.undo(sample.answer_id, operator)
        self.shared.recovery.flush()
        self.shared.holds.read()
        self.read_again()
        return self.log.get(sample.id)

    def _describe_feed(self) -> None:
        record, stream = self.record, self.stream
        source = record.source | {
            "context": list(dict.fromkeys([*record.source["context"], *stream.context_names])),
            "has_truth": record.source["has_truth"] or stream.has_truth,
        }
        if source != record.source or stream.simulated > record.simulated:
            self._revise(source=source, simulated=record.simulated or stream.simulated)

    def _revise(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        self._journal.revise(self.record)

    def _count(self, changes: Tally) -> None:
        self.tally = Tally._make(map(add, self.tally, changes))

    def _person(self, name: str | None) -> int | None:
        return self.roster.id_of_claimed(name) if name else None
