"""A session as the window sees it: a paced stream, a card, and a list that follows the log."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from rlgui.engine.job_queue import JobQueue
from rlgui.engine.pacing import Every, Pacer
from rlgui.engine.verify.inspection import inspect, inspect_tree, list_people, trade_off
from rlgui.engine.verify.session import ScoredSample, VerificationSession
from rlgui.errors import RlguiError
from rlgui.inputs.samples.enrolment import read_enrolment
from rlgui.inputs.samples.opening import read_layout
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job, Progress, finish
from rlgui.names import listed, tidy_name
from rlgui.protocol import events, requests
from rlgui.protocol.records import OPERATOR, Decision, SampleFilter, SampleRecord
from rlgui.store import reports

_SLICE_SECONDS = 0.01
_REFRESH_SECONDS = 0.05
# At this many samples a second nobody can read the list, so it is refreshed less often.
_BLUR_RATE, _BLUR_SECONDS = 15, 0.2
_POLL_SECONDS = 0.01
_TREND_SAMPLES = 4000


class LiveSession:
    def __init__(self, session: VerificationSession, emit: events.Emit, playing: bool) -> None:
        self.session = session
        self.playing = playing
        self.pause_on_prompt = False
        self.operator = OPERATOR
        self.interrupted: Callable[[], bool] = lambda: False
        self.pacer = Pacer()
        self.warnings = session.take_warnings()
        self._record = session.record
        self._starved = False
        self._emit = emit
        self._enrolling = JobQueue()
        self._card: int | None = None
        self._only = SampleFilter.ALL
        self._listed_up_to = 0
        self._newest = 0
        self._latest_scored: int | None = None
        self._stale_trends = True
        self._reported: set[Decision] = set()
        self._status: events.Status | None = None
        self._refresh_due, self._blur_due = Every(_REFRESH_SECONDS), Every(_BLUR_SECONDS)
        self._latest_due, self._trends_due = Every(0.2), Every(1.0)

    def handle(self, command: requests.SessionCommand) -> Job[None]:
        session = self.session
        if isinstance(command, requests.GiveAnswer):
            # An answer for a card that has gone is a stray repeat.
            if command.sample_id == self._card:
                yield from self._answer(command)
            return
        self.refresh()
        match command:
            case requests.Play(playing):
                self.playing = playing
            case requests.StepOnce():
                self.playing = False
                self._step()
            case requests.SetBudget(budget):
                session.set_budget(budget)
            case requests.SetStrictness(strictness):
                session.set_strictness(strictness)
            case requests.SetCopies(copies):
                session.set_copies(copies)
            case requests.ShowTradeOff():
                self._emit(trade_off(session))
            case requests.Select(sample_id):
                self.show_card(sample_id)
            case requests.Undo():
                yield from self._undo()
            case requests.ListSamples(only, before):
                self._list(only, before)
            case requests.InspectTree(sample_id, tree):
                if view := inspect_tree(session, sample_id, tree):
                    self._emit(events.TreeShown(view))
            case requests.ListPeople():
                self._list_people()
            case requests.EnrolFile():
                self._enrolling.start(self._enrol_file(command))
            case requests.EnrolTyped(name, entries):
                yield from session.enrol({tidy_name(name): np.array(entries)})
                self._list_people()
            case requests.ClaimTyped(name, entry):
                arrival = Sample(session.tally.seen + 1, tidy_name(name), np.array(entry), {})
                self._note(checked := session.check(arrival))
                self.refresh()
                self.show_card(checked.sample_id)
            case requests.EnrolFromClaims(person):
                yield from session.enrol_from_claims(person)
                self._list_people()
            case requests.Rename(person, name):
                session.roster.rename(person, name)
                self.show_everything()
            case requests.Erase(person):
                self._card = self._latest_scored = None
                yield from session.erase(person)
                self._emit(events.Notice("Erased.", "done"))
                self.show_everything()
        self.refresh()

    def _enrol_file(self, command: requests.EnrolFile) -> Job[None]:
        """Yields only between people, so that samples and answers may go on meanwhile."""
        session = self.session
        yield Progress(f"Reading {command.path.name}")
        layout, _ = read_layout(command.path, session.origin.roles)
        enrolment = yield from read_enrolment(layout, features=session.features)
        if enrolment.simulated and not session.record.simulated:
            raise RlguiError(f"{command.path} is simulated, and this session is of real people.")
        known = []
        for done, (name, samples) in enumerate(enrolment.people.items()):
            yield Progress("Enrolling", done / len(enrolment.people))
            if session.is_enrolled(name):
                known.append(name)
            else:
                finish(session.enrol({name: samples}))
        if added := [name for name in enrolment.people if name not in known]:
            self._emit(events.Notice(f"Enrolled {listed(added)}.", "done"))
        if known:
            self._emit(
                events.Notice(f"Enrolled already, so left as is: {listed(known)}.", "warning")
            )
        self._list_people()

    def put_aside(self) -> Job[None]:
        yield from self._enrolling.finish()
        self.session.close()

    def close(self) -> None:
        self._enrolling.clear()
        self.session.close()

    def relearn(self, changed: set[int]) -> Job[None]:
        yield from self.session.relearn(changed)
        if self.session.record.id in changed:
            self._card = self._card if self._card in self.session.waiting else None
            self._latest_scored = None
            self.show_everything()

    def move_to(self, device: torch.device) -> Job[None]:
        self.session.commit(checkpoint=False)
        yield from self.session.rebuild(f"Moving to {device.type}", device)

    def idle_seconds(self) -> float:
        return 0 if self._enrolling else self._seconds_to_sample()

    def _seconds_to_sample(self) -> float:
        if self._stream_state() != "playing":
            return _REFRESH_SECONDS
        if self.session.record.source["total"] is None:
            # A live source sets its own pace.
            return _POLL_SECONDS if self._starved else 0
        return max(min(self.pacer.seconds_to_next(), _REFRESH_SECONDS), 0)

    def advance(self) -> Progress | None:
        """Take in the samples that are due, for one short slice."""
        end = time.monotonic() + _SLICE_SECONDS
        self._starved = False
        while self._seconds_to_sample() <= 0 and time.monotonic() < end:
            self._step()
            if self.interrupted():
                break
        if (self._refresh_due if self.pacer.measured() < _BLUR_RATE else self._blur_due)():
            self.refresh()
            self.session.commit()
            self._show_progress()
        return self._enrolling.advance()

    def refresh(self) -> None:
        """Commit the log, and then show what is new in it."""
        session = self.session
        session.commit(checkpoint=False)
        if session.record != self._record:
            self._record = session.record
            self._emit(events.SessionChanged(session.record))
        for warning in session.take_warnings():
            self._emit(events.Notice(warning, "warning"))
        if self._newest > self._listed_up_to:
            new = session.log.newest(events.PAGE_SIZE, self._only, after=self._listed_up_to)
            self._listed_up_to = self._newest
            # A full page may leave a gap above what the list has.
            whole = len(new) == events.PAGE_SIZE
            self._emit(
                events.SamplesListed(tuple(new), self._only, "instead" if whole else "above")
            )
        if self._card is None and session.waiting:
            self.show_card(None)
        self._show_status()

    def _show_status(self) -> None:
        session, learner = self.session, self.session.models.verifier.learner
        status = events.Status(
            session.tally,
            self._stream_state(),
            round(self.pacer.measured(), 1),
            learner.updates,
            learner.device.type,
            session.models.gate.budget,
            session.models.verifier.strictness,
        )
        if status != self._status:
            self._status = status
            self._emit(status)

    def show_everything(self) -> None:
        self._status, self._stale_trends = None, True
        self._list(self._only, None)
        self.show_card(self._card)
        self._list_people()
        self.refresh()

    def show_card(self, sample_id: int | None) -> None:
        """With None, the oldest waiting prompt if there is one."""
        self._card = sample_id or next(iter(self.session.waiting), None)
        self._emit(events.CardShown(inspect(self.session, self._card) if self._card else None))

    def _stream_state(self) -> Literal["playing", "paused", "held", "ended"]:
        if self.session.exhausted:
            return "ended"
        if not self.playing:
            return "paused"
        return "held" if self.pause_on_prompt and self.session.waiting else "playing"

    def _step(self) -> None:
        self._starved = (checked := self.session.step()) is None
        if checked:
            self._note(checked)
            self.pacer.passed()

    def _note(self, checked: ScoredSample) -> None:
        self._newest, self._stale_trends = checked.sample_id, True
        if checked.decision in (Decision.ACCEPT, Decision.REJECT):
            self._latest_scored = checked.sample_id
        elif checked.decision not in self._reported:
            self._reported.add(checked.decision)
            self._report(checked)

    def _report(self, checked: ScoredSample) -> None:
        arrival = checked.arrival
        whom = f"'{arrival.claimed}' is not" if arrival.claimed else "nobody is"
        cause = arrival.problem or f"{whom} enrolled"
        text = (
            f"{Path(arrival.file).name}, row {arrival.row}: {cause}. The stream goes on; "
            f"'{SampleFilter.PROBLEMS}' above the list shows every such row."
        )
        self._emit(events.Notice(text, "warning"))

    def _show_progress(self) -> None:
        session = self.session
        if self._card is None and self._latest_scored and self._latest_due():
            self._emit(events.LatestShown(inspect(session, self._latest_scored)))
            self._latest_scored = None
        if self._stale_trends and self._trends_due():
            self._stale_trends = False
            trends = reports.trends(session.workspace, session.record, _TREND_SAMPLES)
            self._emit(events.LiveTrends(trends))

    def _answer(self, given: requests.GiveAnswer) -> Job[None]:
        """The list and the plots catch up later, so that the next card comes first."""
        sample_id, named = given.sample_id, given.named and tidy_name(given.named)
        yield from self.session.answer(sample_id, given.answer, self.operator, named)
        self._show_answer(self.session.log.get(sample_id))
        self._latest_scored = self._latest_scored or sample_id
        self.show_card(None)
        self._show_status()

    def _undo(self) -> Job[None]:
        if sample := (yield from self.session.undo()):
            self._show_answer(sample)
            self.show_card(sample.id)
        else:
            self._emit(events.Notice("There is no answer to undo.", "done"))
            self.show_card(self._card)

    def _show_answer(self, sample: SampleRecord) -> None:
        self._stale_trends = True
        lesson = self.session.log.lesson(sample.answer_id) if sample.answer_id else None
        self._emit(events.AnswerChanged(sample, lesson))

    def _list(self, only: SampleFilter, before: int | None) -> None:
        log = self.session.log
        if before is None:
            self._only, self._listed_up_to = only, max(self._newest, log.last_id())
            self._emit(
                events.SamplesListed(tuple(log.newest(events.PAGE_SIZE, only)), only, "instead")
            )
        else:
            older = log.newest(events.PAGE_SIZE, only, before=before)
            self._emit(events.SamplesListed(tuple(older), only, "below", before))

    def _list_people(self) -> None:
        self.session.commit(checkpoint=False)
        self._emit(list_people(self.session))
