"""One verification session: its samples and answers, in the models and in the log."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from operator import add
from typing import Any, NamedTuple

import numpy as np

from rlgui.engine.pacing import Pacer
from rlgui.engine.prompts import OpenPrompts
from rlgui.engine.session import IDLE_SECONDS, Rows, Session
from rlgui.engine.tasks import SLICE_SECONDS
from rlgui.engine.verify.advisories import Advisories
from rlgui.engine.verify.alerts import Alerts
from rlgui.engine.verify.episodes import Episodes
from rlgui.engine.verify.gallery import Gallery
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.engine.verify.self_enrolment import SelfEnrolment
from rlgui.engine.verify.simulated_operator import SimulatedOperator
from rlgui.errors import ArgumentError, Conflict, NotFound, RlguiError
from rlgui.features.passwords import same_length
from rlgui.inputs.samples.origins import resumed_stream
from rlgui.inputs.samples.stream import Sample, Stream
from rlgui.jobs import Job, Progress, Waiting
from rlgui.protocol.controls import DEFAULT_LOCKOUT, Controls, Deadline, EpisodeRule, Lockout
from rlgui.protocol.events import AnswerChanged, Status, StreamState
from rlgui.protocol.message import MOST_ID
from rlgui.protocol.records import (
    DEADLINE_OPERATOR,
    SIMULATED_OPERATOR,
    SUSPENSION_OPERATOR,
    UNSCORED,
    Answer,
    Decision,
    EventKind,
    Given,
    SampleRecord,
    Tally,
    final_decision,
)
from rlgui.protocol.requests.claims import MOST_CONTEXT
from rlgui.protocol.requests.consoles import Finished, SetPace
from rlgui.protocol.sessions import VerificationRecord
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.episodes import Episode
from rlgui.protocol.verify.flags import BARRED, Alarm, Flag
from rlgui.store.export.claim_rows import decision_row
from rlgui.store.sessions import get_verification, read_controls
from rlgui.store.summaries import summarise
from rlgui.store.verify import logins
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace
from rlgui.verify.gaps import Gaps
from rlgui.verify.outcomes import Answered, Assessment, Claim
from rlgui.verify.stopping.agent import refuse

_POLL_SECONDS, _UNATTENDED_REDO_SECONDS = 0.01, 15.0
_PAGE = 500
_BY_PASS = "it was let in by a one-time pass"
_OTHER_LENGTH = "it has another number of keys than the password that was enrolled"


class ScoredSample(NamedTuple):
    sample_id: int
    arrival: Sample
    decision: Decision
    asked: bool
    person: int | None  # the claimed one, or with no claim the likeliest
    flag: Flag | None = None
    score: float | None = None
    threshold: float | None = None
    episode: Episode | None = None
    claim: Claim | None = None  # as the models took it


class _Decided(NamedTuple):
    decision: Decision
    assessment: Assessment | None = None
    asked: bool = False
    episode: Episode | None = None
    cause: str | None = None  # why it was not scored


class VerificationSession(Session):
    """It checks the claims of a stream or of doors against one gallery, and takes the answers."""

    record: VerificationRecord

    def __init__(
        self,
        workspace: Workspace,
        record: VerificationRecord,
        gallery: Gallery,
        stream: Stream | None = None,
    ) -> None:
        super().__init__(workspace, record)
        self.gallery, self.members, self.settings = gallery, gallery.members, record.settings
        self.features, origin = gallery.record.features, record.source.origin
        self.is_programs = origin.kind == "program"
        self.log = SampleLog(workspace, record.id)
        self._journal = VerificationJournal(workspace, record.id)
        self.alerts = Alerts(workspace, self._journal)
        self._episodes = Episodes(workspace, record.id)
        self.self_enrolment = SelfEnrolment(workspace, gallery)
        self._waiting = OpenPrompts(
            lambda: self.alerts.people, lambda item: datetime.fromisoformat(self.log.get(item).at)
        )
        self._advisories = Advisories(self.features, self.warn)
        self.stream, self._pacer = stream or Stream(), Pacer()
        self.stream.warnings.pass_to(self.warn)
        self.step_once = False  # it is to check one sample, though it is paused
        self._pause_on_prompt = self._starved = False
        self._operator: SimulatedOperator[str] | None = None
        self._newest = self.log.last_before(MOST_ID)
        self._latest_scored: int | None = None
        self.read_again()

    @property
    def models(self) -> Pipeline:
        return self.gallery.pipelines.of(self.record.id)

    @property
    def waiting(self) -> OpenPrompts:
        return self._waiting

    @property
    def follows(self) -> bool:
        return self.record.source.origin.follow

    @property
    def progress(self) -> Progress | None:
        return self.gallery.rebuilding

    @property
    def usable(self) -> bool:
        return self.gallery.usable

    @property
    def running(self) -> bool:
        if self.record.source.origin.handed_in:
            return bool(self.deadline.seconds and self.waiting)
        return super().running

    def read_again(self, forgetting: bool = False) -> None:
        self.record = get_verification(self.workspace, self.record.id)
        self.tally = self.log.tally()
        self.waiting.load(self.log.waiting())
        self.alerts.read()
        self._episodes.read()
        self._gaps: Gaps | None = None
        self._take_up(read_controls(self.workspace, self.record.id))
        if forgetting:
            self._latest_scored = None
            self.workspace.notices.forget(self.record.id, self.record.gallery_id)
        self._refuse_suspended()

    def adjust(self, changes: Controls) -> None:
        changes.refuse_unsuited(self.settings)
        if (chosen := replace(changes, effort=None).over(self._chosen)) != self._chosen:
            self._journal.controls(changes)
            self.gallery.pipelines.rules(self.record.id).adjust(changes)
            self._take_up(chosen)

    def _take_up(self, chosen: Controls) -> None:
        source = self.record.source
        # A finished file with no times measures the matcher, and is no run of tries.
        measures = source.total is not None and not source.timed
        self.lockout_rule = chosen.hold or (
            Lockout() if measures or self.settings.identify else DEFAULT_LOCKOUT
        )
        self.deadline = chosen.deadline or Deadline()
        self.episode_rule = chosen.episodes or EpisodeRule()
        self.enrol_after, self.shadow = chosen.enrol_after or 0, bool(chosen.shadow)
        self.tells_enrolled, self._chosen = bool(chosen.tells_enrolled), chosen

    def status(self) -> Status:
        models = self.models
        return Status(
            self.tally,
            self._stream_state(),
            self.record.source.total,
            updates=models.verifier.learner.updates,
            device=models.verifier.learner.device.type,
            budget=models.gate.budget,
            strictness=models.verifier.strictness,
            revision=self._newest,
            latest_scored=self._latest_scored,
            per_second=round(self._pacer.measured(), 1),
        )

    def rows(self) -> Iterator[Rows]:
        after = 0
        while True:
            samples = self.log.oldest(_PAGE, after)
            after = samples[-1].id if samples else after
            yield [list(decision_row(sample, self.settings.identify)) for sample in samples]

    def finished(self) -> Finished:
        self._advisories.sum_up()
        return Finished(summarise(self.workspace, self.record), self.status())

    def resume_stream(self, origin: SourceSpec | None = None) -> Job[None]:
        self.stream = yield from resumed_stream(
            self.record, self.tally.seen, self.log.cursors(), origin
        )
        self.stream.warnings.pass_to(self.warn)

    def simulate_operator(self, error_rate: float | None, seed: int) -> None:
        self._operator = None if error_rate is None else SimulatedOperator(error_rate, seed)

    def set_pace(self, pace: SetPace, watched: bool) -> None:
        self._pacer.per_second, self._pause_on_prompt = pace.per_second, pace.pause_on_prompt
        # With no undo to come, checkpoints serve only a restart, and can be rare.
        self.gallery.recovery.redo_seconds = None if watched else _UNATTENDED_REDO_SECONDS

    def work(self, interrupted: Callable[[], bool]) -> float:
        if not self.usable:
            return IDLE_SECONDS
        end, self._starved = time.monotonic() + SLICE_SECONDS, False
        self._refuse_suspended()
        while self.deadline.seconds and (item := self.waiting.first_overdue(self.deadline)):
            self._let_lapse(item, DEADLINE_OPERATOR, self.deadline.then == "reject")
            if time.monotonic() >= end:
                break
        while not (seconds := self._seconds_to_sample()):
            # With no claim to go by, the old models could put a sample down to someone erased.
            held = self.gallery.tainted and self.settings.identify
            self.step_once, self._starved = False, held or self.step() is None
            if time.monotonic() >= end or interrupted():
                break
        return seconds

    def _stream_state(self) -> StreamState:
        if self.stream.ended:
            return "ended"
        if not self.playing:
            return "paused"
        return "held" if self._pause_on_prompt and self.waiting else "playing"

    def _seconds_to_sample(self) -> float:
        if self.step_once:
            return 0
        if self._stream_state() != "playing" or self.record.source.origin.handed_in:
            return IDLE_SECONDS
        if self.record.source.total is None:  # a live source sets its own pace
            return _POLL_SECONDS if self._starved else 0
        # A rebuild might never catch up with a file.
        return IDLE_SECONDS if self.progress else max(self._pacer.seconds_to_next(), 0)

    def step(self) -> ScoredSample | None:
        """Checks the stream's next row, if it has one ready."""
        if (arrival := self.stream.poll()) is None:
            return None
        if arrival.cursor:
            self._describe_feed()
        scored = self.check(arrival)
        self._advisories.streamed(scored.arrival, scored.decision, scored.flag)
        if scored.asked and self._operator and arrival.truth and scored.person is not None:
            answer, named = Answer.NO, None
            if self.settings.identify:
                proposed = self.members.names.get(scored.person, "")
                named = self._operator.names(proposed, arrival.truth, self.gallery.enrolled_names)
            elif self._operator.confirms(arrival.claimed, arrival.truth):
                answer = Answer.YES
            self.answer_at_once(scored, answer, SIMULATED_OPERATOR, named)
        return scored

    def check(self, arrival: Sample) -> ScoredSample:
        """Score a sample, and only then learn from it."""
        claimed, truth = self._person(arrival.claimed), self._person(arrival.truth)
        arrival = self._completed(arrival)._replace(
            episode=self._episodes.key_of(arrival, self.episode_rule)
        )
        sample_id = self._journal.event(EventKind.SAMPLE)
        decision, assessment, asked, episode, cause = self._decide(claimed, arrival, sample_id)
        unconsented = decision == Decision.NOT_ENROLLED and (
            self.enrol_after or self.settings.passwords
        )
        if cause or unconsented or decision == Decision.UNUSED:
            arrival = arrival._replace(values=None, signal=None, photo=None, problem=cause)
        if unconsented:
            arrival = arrival._replace(context={})
        if decision != Decision.ENROLLING:
            arrival = arrival._replace(credential=None)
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
            episode,
            self.shadow,
        )
        if assessment and asked:
            self.waiting.add(sample_id, assessment.person)
        if assessment and claimed is not None and assessment.alarm:
            self._alarm(claimed, assessment.alarm, sample_id)
        if assessment and episode and episode.changed_hands:
            self._alarm(assessment.person, Alarm.HANDS, sample_id)
        if assessment and assessment.claim.time is not None and assessment.flag not in BARRED:
            if decision != Decision.ACCEPT:
                self._count_reject(assessment.person, sample_id)
            elif not asked:
                self.gallery.lockouts.note_accept(assessment.person)
        self._newest = sample_id
        self._pacer.passed()
        scored = ScoredSample(sample_id, arrival, decision, asked, person, episode=episode)
        if not assessment:
            return scored
        self._latest_scored = sample_id
        score = None if decision == Decision.UNSURE else assessment.score
        return scored._replace(
            flag=assessment.flag,
            score=score,
            threshold=assessment.threshold,
            claim=assessment.claim,
        )

    def _completed(self, arrival: Sample) -> Sample:
        """A stream may have missing cells if its enrolment had."""
        people = self.gallery.enrolled
        if arrival.partial is None or not self.gallery.record.gaps or not people:
            return arrival
        self._gaps = self._gaps or Gaps(map(self.gallery.remembered, people))
        return arrival._replace(values=self._gaps.fill(arrival.partial), problem=None)

    def _decide(self, claimed: int | None, arrival: Sample, sample_id: int) -> _Decided:
        enrolled, values, key = self.gallery.enrolled, arrival.values, arrival.episode
        if (
            claimed is not None
            and self.is_programs
            and (unscored := self._at_the_door(claimed, arrival))
        ):
            return unscored
        if values is None:
            return _Decided(Decision.INVALID)
        if not (enrolled if claimed is None else claimed in enrolled):
            return _Decided(Decision.NOT_ENROLLED)
        models, person, episode = self.models, claimed, None
        if (
            key
            and claimed is not None
            and not (episode := self._episodes.so_far(claimed, key, self.episode_rule))
        ):
            return _Decided(Decision.UNUSED)
        if person is None and self.members.suspended:
            person = self._suspended_candidate(models.verifier.identify(values))
        missing = 0.0 if arrival.partial is None else float(np.isnan(arrival.partial).mean())
        claim = Claim(claimed, values, sample_id, self._time_of(claimed, arrival), missing)
        if person is not None and (barred := self._barred(person, claim.time)):
            found, asked = models.verifier.assess(person, values), False
            found = found._replace(claim=claim, flag=barred, score=1.0, alarm=None)
            episode = episode and refuse(episode, arrival.row, sample_id)
        else:
            if episode and claimed is not None and claim.time is not None and not episode.looks:
                episode = episode._replace(
                    failures=self.gallery.lockouts.failures(claimed, claim.time)
                )
            with self.gallery.recovery.working():
                if episode:
                    found, asked, episode = models.check_in(episode, claim, arrival.row)
                else:
                    found, asked = models.check(claim)
            self._advisories.scored(values, models.verifier.ranges)
        if episode and key:
            self._episodes.note(found.person, key, episode)
            return _Decided(Decision(episode.verdict.label), found, asked, episode)
        return _Decided(Decision.ACCEPT if found.accepted else Decision.REJECT, found, asked)

    def _at_the_door(self, person: int, arrival: Sample) -> _Decided | None:
        """Decides a claim that the models are not to score."""
        members, values = self.members, arrival.values
        suspended = members.is_suspended(arrival.claimed)
        offered = members.passes.pop(person, None) and not suspended
        if offered and logins.use_pass(self.workspace, person):
            return _Decided(Decision.ACCEPT, cause=_BY_PASS)
        standing = self.self_enrolment.standing(person, arrival, bool(self.enrol_after))
        if values is None:
            return _Decided(Decision.UNUSABLE, cause=arrival.problem)
        if standing:
            return _Decided(standing)
        if self.settings.passwords and not same_length(values, self.gallery.remembered(person)[-1]):
            return _Decided(Decision.UNUSABLE, cause=_OTHER_LENGTH)
        return None

    def _suspended_candidate(self, candidates: list[Assessment]) -> int | None:
        """Someone who is suspended must not get in under the name of whoever is like them."""
        plausible = [candidates[0], *(each for each in candidates if each.accepted)]
        return next(
            (each.person for each in plausible if each.person in self.members.suspended), None
        )

    def _time_of(self, claimed: int | None, arrival: Sample) -> float | None:
        """Returns None where nothing is to rest on a name's earlier failures."""
        if claimed is None or not self.lockout_rule.rejects:
            return None
        return self.gallery.lockouts.clock(claimed, arrival.time)

    def _barred(self, person: int, time: float | None) -> Flag | None:
        if person in self.members.suspended:
            return Flag.SUSPENDED
        held = time is not None and self.gallery.lockouts.holds(person, time, self._journal)
        return Flag.HELD if held else None

    def barred_now(self, person: int) -> Flag | None:
        """As operators are shown it."""
        if person in self.members.suspended:
            return Flag.SUSPENDED
        return Flag.HELD if self.gallery.lockouts.lasts(person) else None

    def _count_reject(self, person: int, sample_id: int) -> None:
        if not (rule := self.lockout_rule).rejects:
            return
        max_samples = self.episode_rule.max_samples
        if self.gallery.lockouts.count_reject(person, rule, max_samples, self._journal):
            self._alarm(person, Alarm.HELD, sample_id)

    def _alarm(self, person: int, alarm: Alarm, sample_id: int) -> None:
        opened = self.alerts.alarm(person, alarm, sample_id)
        if self._advisories.due((person, alarm)) or opened:
            self._advisories.alarm(self.members.names[person], alarm, self.log.get(sample_id).place)

    def allow_context(self, names: Iterable[str], sender: str) -> None:
        """Each becomes a column of the export. No sender can use up another's allowance."""
        source = self.record.source
        if new := [name for name in names if name not in source.context]:
            whose = self.workspace.digest(sender)[:16]
            count = source.context_counts.get(whose, 0) + sum(name != "time" for name in new)
            if count > MOST_CONTEXT:
                raise ArgumentError(
                    f"A token may bring {MOST_CONTEXT} names of context to a session."
                )
            counts = source.context_counts | {whose: count}
            self._revise(
                source=replace(source, context=(*source.context, *new), context_counts=counts)
            )

    def wait_for(self, claim: int, seconds: float) -> Job[None]:
        """Ends when the claim's prompt is closed, or the time is up."""
        end = time.monotonic() + seconds
        self.waiting.awaited[claim] += 1
        try:
            while claim in self.waiting and time.monotonic() < end and not self.dropped:
                yield Waiting("")
        finally:
            self.waiting.awaited[claim] -= 1
            if not self.waiting.awaited[claim]:
                del self.waiting.awaited[claim]

    def is_awaited(self, item: int) -> bool:
        return not self.shadow and self.waiting.is_at_the_door(item, self.deadline)

    def announce(self, sample_id: int, console: str | None = None) -> None:
        """Tells the watchers of an answer, or of its undoing, that `console` made."""
        self.has_news, self._latest_scored = True, self._latest_scored or sample_id
        for watcher in self.watchers:
            sample, mine = self.log.get(sample_id), watcher.id == console
            update = self.log.update_by(sample.answer_id) if mine and sample.answer_id else None
            watcher.emit(AnswerChanged(sample, update, mine))

    def answer(
        self,
        sample_id: int,
        answer: Answer,
        operator: str,
        named: str | None = None,
        replacing: bool = True,
        certain: bool = False,
    ) -> Job[None]:
        """Learn from an answer, and put it on disk. An earlier one is taken back first.

        With a No, `named` is who it was instead. If they are new, the sample enrols them.
        Only with `replacing` does another operator's answer give way, and does repeating one that
        was marked for a second look confirm it.
        """
        sample = self.log.get(sample_id)
        if sample.operator not in (None, operator) and not replacing:
            raise Conflict(f"'{sample.operator}' has answered this claim already.")
        person = sample.claimed_id
        # A prompt can outlive its person, if the answer that enrolled them is undone.
        possible = answer == Answer.SKIP or person in self.gallery.enrolled
        if not sample.answerable or person is None or not possible:
            raise RlguiError(
                "This sample was not scored, or has been erased, so it takes no answer."
            )
        lets_in = self.members.find(named) == person if named else answer == Answer.YES
        if lets_in and (sample.flag == Flag.SUSPENDED or person in self.members.suspended):
            raise Conflict(
                f"A suspension of '{sample.claimed}' keeps this claim from being let in."
            )
        if sample.flag and named and not self.gallery.is_enrolled(named):
            raise RlguiError(f"Nobody can be enrolled on this sample. It is {sample.flag.note}.")
        given = self._given(person, answer, operator, named)._replace(second_look=certain)
        same = (sample.answer, sample.named, sample.operator) == (answer, named, operator)
        if same and not (sample.suspicious and replacing):
            return
        if sample.answer is not None:
            given = given._replace(second_look=certain or sample.answer != Answer.SKIP)
            # It is committed with the new answer, so that a failure leaves the earlier one.
            sample = yield from self._take_back(sample, operator)
        claim, episode = self.log.claim(sample_id), self.log.episode(sample_id)
        answered = Answered.of(claim, given, sample.asked, sample.decision, sample.flag, episode)
        self._learn(person, sample.decision, answered, given)
        self.workspace.commit()

    def confirm(self, sample: SampleRecord, login: str) -> Job[None]:
        """Takes a login's word that the person has passed its other check.

        It is certain, and so is not weighed as an operator's would be, who always said Yes.
        """
        if self.members.is_suspended(sample.claimed):
            raise Conflict(f"'{sample.claimed}' is suspended.")
        if sample.answer == Answer.NO:
            raise Conflict("An operator has said No to this claim.")
        if sample.answerable and sample.claimed_id in self.gallery.enrolled:
            if sample.answer != Answer.YES:
                yield from self.answer(sample.id, Answer.YES, login, certain=True)
        elif sample.claimed_id is not None:
            self.gallery.lockouts.note_yes(sample.claimed_id, sample.id, self._journal)

    def answer_at_once(
        self, checked: ScoredSample, answer: Answer, operator: str, named: str | None = None
    ) -> None:
        """Answers the prompt just made, in a replay. It is on disk with the next commit."""
        person, claim, decision = checked.person, checked.claim, checked.decision
        assert person is not None and claim
        given = self._given(person, answer, operator, named)
        answered = Answered.of(claim, given, True, decision, checked.flag, checked.episode)
        self._learn(person, decision, answered, given)

    def _refuse_suspended(self) -> None:
        for person in self.members.suspended if self.usable else ():
            for item in list(self.waiting.about(person)):
                self._let_lapse(
                    item, SUSPENSION_OPERATOR, self.waiting.is_at_the_door(item, self.deadline)
                )

    def _let_lapse(self, sample_id: int, operator: str, refuses: bool) -> None:
        """Close a prompt that got no answer. It teaches nothing."""
        person, given = self.waiting.oldest_first[sample_id], Given(Answer.SKIP, operator)
        decision = self.log.get(sample_id).decision
        self._journal.answer(sample_id, decision, given._replace(refuses=refuses), None)
        self.waiting.discard(sample_id)
        self._count(Tally(waiting=-1))
        if refuses:
            self._count_reject(person, sample_id)
        self.workspace.commit()
        self.announce(sample_id)

    def _given(self, person: int, answer: Answer, operator: str, named: str | None) -> Given:
        if named is None:
            return Given(answer, operator)
        if not named:
            raise RlguiError("A name cannot be empty.")
        self.gallery.make_room_for(not self.gallery.is_enrolled(named))
        other = self.members.id_of(named)
        return Given(Answer.YES, operator) if other == person else Given(Answer.NO, operator, other)

    def _learn(self, person: int, decision: Decision, answered: Answered, given: Given) -> None:
        report, sample_id, verifier = None, answered.claim.sample, self.models.verifier
        if given.answer != Answer.SKIP:
            with self.gallery.recovery.working():
                report = verifier.learn(answered)
            self._advisories.answered(given.operator, verifier.reliability)
        self._journal.answer(sample_id, decision, given, report)
        self.waiting.discard(sample_id)
        corrected = final_decision(decision, given.answer) != decision
        self._count(Tally(waiting=-answered.prompted, corrected=corrected))
        if given.answer == Answer.NO:
            self._count_reject(person, sample_id)
        elif given.answer == Answer.YES:
            self.gallery.lockouts.note_yes(person, sample_id, self._journal)

    def undo(self, operator: str) -> Job[SampleRecord | None]:
        """Take back their latest answer and all that was learned from it. Returns its sample."""
        for _, sample_id in self.log.last_answered(1, operator):
            sample = yield from self._take_back(self.log.get(sample_id), operator)
            self.workspace.commit()
            self.waiting.note_reopened(sample_id)
            self._refuse_suspended()
            return sample
        return None

    def _take_back(self, sample: SampleRecord, operator: str) -> Job[SampleRecord]:
        """The undo is logged, but not committed, only once the models are without the answer."""
        assert sample.answer_id is not None
        if sample.answer != Answer.SKIP:
            yield from self.gallery.rebuild("Taking the answer back", without=sample.answer_id)
            self.gallery.recovery.retire_from(sample.answer_id)
        self._journal.undo(sample.answer_id, operator)
        self.gallery.lockouts.read()
        self.tally = self.log.tally()
        self.waiting.load(self.log.waiting())
        return self.log.get(sample.id)

    def _describe_feed(self) -> None:
        record, stream = self.record, self.stream
        context = tuple(dict.fromkeys([*record.source.context, *stream.context_names]))
        has_truth = record.source.has_truth or stream.has_truth
        source = replace(record.source, context=context, has_truth=has_truth)
        if source != record.source or stream.simulated > record.simulated:
            self._revise(source=source, simulated=record.simulated or stream.simulated)

    def _revise(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        self._journal.revise(self.record)

    def _count(self, changes: Tally) -> None:
        self.tally = Tally._make(map(add, self.tally, changes))

    def _person(self, name: str | None) -> int | None:
        return self.members.id_of_claimed(name) if name else None


def verification(opening: Job[Session]) -> Job[VerificationSession]:
    if not isinstance(session := (yield from opening), VerificationSession):
        raise NotFound(f"Session {session.record.id} matches cameras, and has no claims.")
    return session
