"""A verification session in the engine: its paced stream, its answers and its deadlines."""

import time
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime, timedelta

from rlgui.arrays import Floats
from rlgui.engine.pacing import Pacer
from rlgui.engine.session import IDLE_SECONDS, Listing, Rows, Session
from rlgui.engine.tasks import SLICE_SECONDS, Turns
from rlgui.engine.verify.inspection import inspect
from rlgui.engine.verify.problems import Problems
from rlgui.engine.verify.session import ScoredSample, VerificationSession
from rlgui.engine.verify.simulated_operator import SimulatedOperator
from rlgui.errors import Conflict, RlguiError, Unavailable
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job, Progress, Waiting
from rlgui.names import tidy_name
from rlgui.protocol import events
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import (
    DEADLINE_OPERATOR,
    SIMULATED_OPERATOR,
    SUSPENSION_OPERATOR,
    Answer,
    Decision,
    SessionRecord,
)
from rlgui.protocol.requests.consoles import GiveAnswer, SetPace
from rlgui.protocol.verify.cards import Inspection
from rlgui.store.sessions import summarise
from rlgui.store.verify.export import decision_row

_POLL_SECONDS = 0.01
_PAGE = 500
_UNATTENDED_REDO_SECONDS = 15.0


class RunningVerification(Session):
    def __init__(self, session: VerificationSession, turns: Turns) -> None:
        super().__init__(turns)
        self.session, self.shared, self.pacer = session, session.shared, Pacer()
        self.newest = 0  # the latest sample's id, and the latest that was scored
        self.latest_scored: int | None = None
        self.playing = session.origin.kind == "typing"
        self._pause_on_prompt = self._starved = False
        self._problems = Problems(self.notify)
        self._operator: SimulatedOperator[str] | None = None
        self._reopened: dict[int, datetime] = {}  # by an undo, from which the deadline counts
        self._awaited: list[int] = []  # claims, once for each caller who waits for the outcome
        self._oldest_prompt: tuple[int, datetime] | None = None
        self._refuse_suspended()
        self._pass_on_warnings()

    @property
    def record(self) -> SessionRecord:
        return self.session.record

    @property
    def follows(self) -> bool:
        return self.session.origin.follow

    @property
    def progress(self) -> Progress | None:
        return self.shared.rebuilding

    def waiting(self) -> Collection[int]:
        return self.session.waiting

    def simulate_operator(self, error_rate: float | None, seed: int) -> None:
        self._operator = None if error_rate is None else SimulatedOperator(error_rate, seed)

    def set_pace(self, pace: SetPace, watched: bool) -> None:
        self.pacer.per_second, self._pause_on_prompt = pace.per_second, pace.pause_on_prompt
        # With no undo to come, checkpoints serve only a restart, and can be rare.
        self.shared.recovery.redo_seconds = None if watched else _UNATTENDED_REDO_SECONDS

    def step(self, interrupted: Callable[[], bool]) -> float:
        end, self._starved = time.monotonic() + SLICE_SECONDS, False
        self._refuse_suspended()
        self._close_overdue_prompts()
        while not (seconds := self._seconds_to_sample()):
            self.step_once()
            if time.monotonic() >= end or interrupted():
                break
        return seconds

    def step_once(self) -> None:
        # With no claim to go by, the old models could put a sample down to someone erased.
        held = self.shared.tainted and self.session.settings.identify
        self._starved = (scored := None if held else self.session.step()) is None
        if scored:
            self._note(scored)
            self._problems.note(scored)
            if scored.asked and self._operator:
                self._simulate_answer(scored, self._operator)

    @property
    def running(self) -> bool:
        if self.session.origin.kind in ("typing", "program"):
            return bool(self.session.deadline.seconds and self.session.waiting)
        return super().running

    @property
    def usable(self) -> bool:
        return not self.shared.enrolling

    def check(self, sample: Sample) -> ScoredSample:
        self._note(scored := self.session.check(sample))
        return scored

    def wait_for(self, claim: int, seconds: float) -> Job[None]:
        """Until its prompt is closed, or the time is up."""
        end = time.monotonic() + seconds
        self._awaited.append(claim)
        try:
            while claim in self.session.waiting and time.monotonic() < end:
                yield Waiting("")
                if self.dropped:
                    raise Unavailable("The session is being reopened. Ask again.")
        finally:
            self._awaited.remove(claim)

    def status(self) -> events.Status:
        session, models = self.session, self.session.models
        return events.Status(
            *(session.tally, self._stream(), self.record.source["total"]),
            *(models.verifier.learner.updates, models.verifier.learner.device.type),
            *(models.gate.budget, models.verifier.strictness, round(self.pacer.measured(), 1)),
        )

    def card(self, item: int, rank: int | None, is_next: bool) -> Inspection:
        return inspect(self.session, item, is_next)

    def answer(self, card: Inspection, given: GiveAnswer, operator: str) -> Job[None]:
        if (named := given.named and tidy_name(given.named)) and not self.session.settings.identify:
            raise RlguiError("An answer names someone only where the samples make no claim.")
        return self.put_answer(given.item, given.answer, operator, given.replace, named)

    def put_answer(
        self, item: int, answer: Answer, operator: str, replace: bool, named: str | None = None
    ) -> Job[None]:
        def job() -> Job[None]:
            if (earlier := self.session.sample(item).operator) not in (
                None,
                operator,
            ) and not replace:
                raise Conflict(f"'{earlier}' has answered this claim already.")
            yield from self.session.answer(item, answer, operator, named, insist=replace)

        if answer == Answer.NONE:
            raise RlguiError("A claim takes yes, no or skip.")
        yield from self.ready()
        # Only a second answer, or one that enrols someone, has to wait for a rebuild to end.
        first = item in self.session.waiting and not named
        yield from job() if first else self.turns.alone(self.shared.turn, job())
        self._announce(item)

    def undo(self, operator: str) -> Job[tuple[int, None] | None]:
        if not (
            sample := (yield from self.turns.alone(self.shared.turn, self.session.undo(operator)))
        ):
            return None
        self._reopened[sample.id] = datetime.now(UTC)
        self._announce(sample.id)
        self._refuse_suspended()
        return sample.id, None

    def enrol(self, people: dict[str, Floats], again: bool = False) -> Job[None]:
        yield from self.turns.alone(self.shared.turn, self.shared.enrol(people, again))
        self._pass_on_warnings()

    def adjust(self, controls: Controls) -> None:
        session = self.session
        if controls.strictness and not session.settings.whole_default:
            lacking = f"which session {self.record.id} does not have"
            raise RlguiError(f"Strictness needs the whole default profile, {lacking}.")
        controls.refuse_unsuited(session.settings)
        if controls.episodes is not None:
            session.episodes.set_rule(controls.episodes)
        if controls.hold is not None:
            session.hold_rule.choose(controls.hold)
        if controls.budget is not None:
            session.set_budget(controls.budget)
        if controls.strictness is not None:
            session.set_strictness(controls.strictness)
        if controls.copies is not None:
            session.set_copies(controls.copies)
        if controls.deadline is not None:
            session.set_deadline(controls.deadline)

    def listing(self, emit: events.Emit) -> Listing:
        from rlgui.engine.verify.listing import SampleListing

        return SampleListing(self, emit)

    def rows(self) -> Iterator[Rows]:
        after, identify = 0, self.session.settings.identify
        while True:
            samples = self.session.log.oldest(_PAGE, after)
            after = samples[-1].id if samples else after
            yield [list(decision_row(sample, identify)) for sample in samples]

    def finished(self) -> events.Finished:
        self._problems.sum_up()
        return events.Finished(summarise(self.session.workspace, self.record), self.status())

    def commit(self) -> None:
        self.session.commit()
        self._pass_on_warnings()

    def read_again(self, forgetting: bool = False) -> None:
        self.session.read_again()
        if forgetting:
            self.latest_scored = None
            self.drop_notices()
        self._refuse_suspended()

    def take_warnings(self) -> tuple[str, ...]:
        self._pass_on_warnings()
        return super().take_warnings()

    def _pass_on_warnings(self) -> None:
        for warning in self.session.take_warnings():
            self.notify(warning)

    def _stream(self) -> events.Stream:
        if self.session.stream.ended:
            return "ended"
        if not self.playing:
            return "paused"
        return "held" if self._pause_on_prompt and self.session.waiting else "playing"

    def _seconds_to_sample(self) -> float:
        if self._stream() != "playing" or self.shared.enrolling:
            return IDLE_SECONDS
        if self.record.source["total"] is None:
            # A live source sets its own pace.
            handed_in = self.session.origin.kind in ("typing", "program")
            return IDLE_SECONDS if handed_in else _POLL_SECONDS * self._starved
        # A rebuild might never catch up with a file.
        return IDLE_SECONDS if self.progress else max(self.pacer.seconds_to_next(), 0)

    def _note(self, scored: ScoredSample) -> None:
        self.newest = scored.sample_id
        self.pacer.passed()
        if scored.decision in (Decision.ACCEPT, Decision.REJECT, Decision.UNSURE):
            self.latest_scored = scored.sample_id

    def _simulate_answer(self, scored: ScoredSample, operator: SimulatedOperator[str]) -> None:
        session, sample = self.session, scored.arrival
        if sample.truth is None or scored.person is None:
            return
        if session.settings.identify:
            proposed = session.roster.names.get(scored.person, "")
            named = operator.names(proposed, sample.truth, self.shared.enrolled_names)
            session.answer_at_once(scored, Answer.NO, SIMULATED_OPERATOR, named)
        else:
            answer = Answer.YES if operator.confirms(sample.claimed, sample.truth) else Answer.NO
            session.answer_at_once(scored, answer, SIMULATED_OPERATOR)

    def _refuse_suspended(self) -> None:
        for person in self.session.roster.suspended if self.usable else ():
            for item in list(self.session.waiting.about(person)):
                self.session.let_lapse(item, SUSPENSION_OPERATOR, self._not_let_in_yet(item))
                self._announce(item)

    def _not_let_in_yet(self, item: int) -> bool:
        """Otherwise the model's decision took effect when it was made, and a suspension is late."""
        if item in self._awaited:
            return True
        if not (deadline := self.session.deadline).seconds or item in self._reopened:
            return False
        waited = datetime.now(UTC) - datetime.fromisoformat(self.session.sample(item).at)
        return deadline.then == "reject" or waited < timedelta(seconds=deadline.seconds)

    def _close_overdue_prompts(self) -> None:
        session, deadline = self.session, self.session.deadline
        if not (deadline.seconds and self.usable):
            return
        end = time.monotonic() + SLICE_SECONDS
        since = datetime.now(UTC) - timedelta(seconds=deadline.seconds)
        self._reopened = {item: at for item, at in self._reopened.items() if at > since}
        while time.monotonic() < end:
            item = next(
                (each for each in session.waiting.oldest_first if each not in self._reopened), None
            )
            if item is None:
                return
            if self._oldest_prompt is None or self._oldest_prompt[0] != item:
                self._oldest_prompt = item, datetime.fromisoformat(session.sample(item).at)
            if self._oldest_prompt[1] > since:
                return
            session.let_lapse(item, DEADLINE_OPERATOR, deadline.then == "reject")
            self._announce(item)
