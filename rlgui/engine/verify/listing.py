"""One console's list of samples, its plots and its People page."""

from rlgui.engine.handlers.claims import as_rows
from rlgui.engine.pacing import Every
from rlgui.engine.verify.factory import give_photos
from rlgui.engine.verify.inspection import inspect, inspect_tree, list_people, scores, trade_off
from rlgui.engine.verify.running import RunningVerification
from rlgui.inputs.samples.opening import read_more_people
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job, Progress, finish
from rlgui.names import listed, tidy_name
from rlgui.protocol import events
from rlgui.protocol.records import Narrowing, SampleRecord
from rlgui.protocol.requests.consoles import (
    ClaimTyped,
    EnrolFile,
    EnrolTyped,
    InspectTree,
    ListPeople,
    ListSamples,
    SessionRequest,
    ShowTradeOff,
    StepOnce,
)
from rlgui.protocol.verify.cards import Inspection
from rlgui.store.sessions import read_trends
from rlgui.store.verify.narrowing import narrowed

# With this many new samples at a time nobody can read the list, so it is refreshed less often.
_BLUR_SAMPLES, _BLUR_SECONDS = 2, 0.25
_TREND_SAMPLES = 4000
_STRETCH = 4000  # of the log, searched between two claims


class SampleListing:
    def __init__(self, running: RunningVerification, emit: events.Emit) -> None:
        self._running, self._session, self._emit = running, running.session, emit
        self._only = Narrowing()
        self._listed_up_to = self._listed_at = 0
        self._latest: int | None = None
        self._charted: object = None
        self._stale_trends = True
        self._blur_due, self._latest_due = Every(_BLUR_SECONDS), Every(0.2)
        self._trends_due, self._scores_due = Every(1.0), Every(0.4)

    def show_everything(self) -> None:
        self._stale_trends, self._charted, self._latest = True, None, None
        finish(self._list(self._only, None))
        self._list_people()

    def refresh(self, card: Inspection | None) -> None:
        running, session = self._running, self._session
        blurs = (
            session.tally.seen - self._listed_at >= _BLUR_SAMPLES and running.pacer.measured() > 15
        )
        still = running.status().stream != "playing"
        if running.newest > self._listed_up_to and (still or not blurs or self._blur_due()):
            new = session.log.newest(
                events.PAGE_SIZE, narrowed(session.record, self._only), self._listed_up_to
            )
            self._listed_up_to, self._listed_at = running.newest, session.tally.seen
            # A full page may leave a gap above what the list has.
            whole, self._stale_trends = len(new) == events.PAGE_SIZE, True
            self._emit(
                events.SamplesListed(tuple(new), self._only, "instead" if whole else "above")
            )
        latest = running.latest_scored
        if not card and latest and latest != self._latest and self._latest_due():
            self._latest = latest
            self._emit(events.LatestShown(inspect(session, latest, False)))
        picked = card and not card.sample.waiting
        charted = card.item if card and (picked or not latest) else latest
        if charted and (charted, latest) != self._charted and self._scores_due():
            self._charted = charted, latest
            if (person := session.sample(charted).claimed_id) is not None:
                self._emit(scores(session, person))
        if self._stale_trends and self._trends_due():
            self._stale_trends = False
            trends = read_trends(session.workspace, session.record, _TREND_SAMPLES)
            self._emit(events.LiveTrends(trends))

    def answered(self, item: int, mine: bool) -> None:
        sample, self._stale_trends, self._latest = self._session.sample(item), True, None
        self._charted = None
        self._running.latest_scored = self._running.latest_scored or item
        lesson = self._session.log.lesson(sample.answer_id) if mine and sample.answer_id else None
        self._emit(events.AnswerChanged(sample, lesson, mine))

    def handle(self, request: SessionRequest) -> Job[int | None]:
        running, session = self._running, self._session
        match request:
            case StepOnce():
                running.play(False)
                running.step_once()
            case ShowTradeOff():
                self._emit(trade_off(session))
            case ListSamples(only, before):
                yield from self._list(only, before)
            case InspectTree(sample_id, tree):
                if view := inspect_tree(session, sample_id, tree):
                    self._emit(events.TreeShown(view))
            case ClaimTyped(name, entry, episode):
                [values] = as_rows(session, [entry])
                sample = Sample(session.tally.seen + 1, tidy_name(name), values, {})
                episode = episode if session.settings.whole_default else None
                scored = running.check(sample._replace(episode=episode))
                running.commit()
                self._emit(events.TypedChecked(scored.decision))
                return scored.sample_id
            case EnrolFile():
                yield from self._enrol_file(request)
            case EnrolTyped(name, entries, again):
                yield from running.enrol({name: as_rows(session, entries)}, again)
        if isinstance(request, ListPeople | EnrolFile | EnrolTyped):
            self._list_people()
        running.commit()
        return None

    def _enrol_file(self, request: EnrolFile) -> Job[None]:
        """One person at a time, so that claims go on meanwhile."""
        session = self._session
        enrolment = yield from read_more_people(request.path, session.origin.roles, session.record)
        known = [name for name in enrolment.people if session.shared.is_enrolled(name)]
        added = [name for name in enrolment.people if name not in known]
        for done, name in enumerate(added):
            yield Progress("Enrolling", done / len(added))
            enrolling = session.shared.enrol({name: enrolment.people[name]})
            yield from self._running.turns.alone(session.shared.turn, enrolling)
        give_photos(session.workspace, session.shared, enrolment.photos)
        for warning in enrolment.warnings:
            self._emit(events.Notice(warning, "warning"))
        if added:
            self._emit(events.Notice(f"Enrolled {listed(added)}.", "done"))
        if known:
            left = f"Enrolled already, so left as is: {listed(known)}."
            self._emit(events.Notice(left, "warning"))

    def _list(self, only: Narrowing, before: int | None) -> Job[None]:
        log, found = self._session.log, list[SampleRecord]()
        first, last = log.span()
        condition, top = narrowed(self._session.record, only), before or last + 1
        while top > first and len(found) < events.PAGE_SIZE:
            found += log.newest(events.PAGE_SIZE - len(found), condition, top - _STRETCH - 1, top)
            top = log.last_before(top - _STRETCH) + 1
            yield Progress("Searching", min((last - top) / (last - first + 1), 1))
        if before is None:
            self._only, self._listed_up_to = only, last
        self._emit(
            events.SamplesListed(tuple(found), only, "below" if before else "instead", before)
        )

    def _list_people(self) -> None:
        self._running.commit()
        self._emit(list_people(self._session))
