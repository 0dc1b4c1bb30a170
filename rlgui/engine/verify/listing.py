"""One console's list of samples, its plots and its People page."""

from rlgui.engine.pacing import Every
from rlgui.engine.verify.claims import as_rows
from rlgui.engine.verify.inspection import inspect, inspect_tree, list_people, trade_off
from rlgui.engine.verify.running import RunningVerification
from rlgui.errors import RlguiError
from rlgui.inputs.samples.enrolment import read_enrolment
from rlgui.inputs.samples.opening import read_layout
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job, Progress
from rlgui.names import listed, tidy_name
from rlgui.protocol import events, requests
from rlgui.protocol.records import SampleFilter
from rlgui.store import reports

# With this many new samples at a time nobody can read the list, so it is refreshed less often.
_BLUR_SAMPLES, _BLUR_SECONDS = 2, 0.25
_TREND_SAMPLES = 4000


class SampleListing:
    def __init__(self, running: RunningVerification, emit: events.Emit) -> None:
        self._running, self._session, self._emit = running, running.session, emit
        self._only = SampleFilter.ALL
        self._listed_up_to = self._listed_at = 0
        self._latest: int | None = None
        self._stale_trends = True
        self._blur_due, self._latest_due = Every(_BLUR_SECONDS), Every(0.2)
        self._trends_due = Every(1.0)

    def show_everything(self) -> None:
        self._stale_trends = True
        self._list(self._only, None)
        self._list_people()

    def refresh(self, has_card: bool) -> None:
        running, session = self._running, self._session
        blurs = (
            session.tally.seen - self._listed_at >= _BLUR_SAMPLES and running.pacer.measured() > 15
        )
        still = running.status().stream != "playing"
        if running.newest > self._listed_up_to and (still or not blurs or self._blur_due()):
            new = session.log.newest(events.PAGE_SIZE, self._only, after=self._listed_up_to)
            self._listed_up_to, self._listed_at = running.newest, session.tally.seen
            # A full page may leave a gap above what the list has.
            whole, self._stale_trends = len(new) == events.PAGE_SIZE, True
            self._emit(
                events.SamplesListed(tuple(new), self._only, "instead" if whole else "above")
            )
        latest = running.latest_scored
        if not has_card and latest and latest != self._latest and self._latest_due():
            self._latest = latest
            self._emit(events.LatestShown(inspect(session, latest, False)))
        if self._stale_trends and self._trends_due():
            self._stale_trends = False
            trends = reports.trends(session.workspace, session.record, _TREND_SAMPLES)
            self._emit(events.LiveTrends(trends))

    def answered(self, item: int, mine: bool) -> None:
        sample, self._stale_trends, self._latest = self._session.sample(item), True, None
        self._running.latest_scored = self._running.latest_scored or item
        lesson = self._session.log.lesson(sample.answer_id) if mine and sample.answer_id else None
        self._emit(events.AnswerChanged(sample, lesson, mine))

    def handle(self, request: requests.SessionRequest) -> Job[int | None]:
        running, session = self._running, self._session
        match request:
            case requests.StepOnce():
                running.play(False)
                running.step_once()
            case requests.ShowTradeOff():
                self._emit(trade_off(session))
            case requests.ListSamples(only, before):
                self._list(only, before)
            case requests.InspectTree(sample_id, tree):
                if view := inspect_tree(session, sample_id, tree):
                    self._emit(events.TreeShown(view))
            case requests.ClaimTyped(name, entry):
                [values] = as_rows(session, [entry])
                scored = running.check(Sample(session.tally.seen + 1, tidy_name(name), values, {}))
                running.commit()
                return scored.sample_id
            case requests.Rename(person, name):
                session.roster.rename(person, name)
                running.show_everyone()
            case requests.EnrolFile():
                yield from self._enrol_file(request)
            case requests.EnrolTyped(name, entries):
                yield from running.enrol(session.enrol({name: as_rows(session, entries)}))
            case requests.EnrolFromClaims(person):
                yield from running.enrol(session.enrol_from_claims(person))
        enrolling = requests.EnrolFile | requests.EnrolTyped | requests.EnrolFromClaims
        if isinstance(request, requests.ListPeople | enrolling):
            self._list_people()
        running.commit()
        return None

    def _enrol_file(self, request: requests.EnrolFile) -> Job[None]:
        """One person at a time, so that claims go on meanwhile."""
        session = self._session
        yield Progress(f"Reading {request.path.name}")
        layout, _ = read_layout(request.path, session.origin.roles)
        enrolment = yield from read_enrolment(layout, features=session.features)
        if enrolment.simulated and not session.record.simulated:
            raise RlguiError(f"{request.path} is simulated, and this session is of real people.")
        known = [name for name in enrolment.people if session.is_enrolled(name)]
        added = [name for name in enrolment.people if name not in known]
        for done, name in enumerate(added):
            yield Progress("Enrolling", done / len(added))
            enrolling = session.enrol({name: enrolment.people[name]})
            yield from self._running.turns.alone(session.record.id, enrolling)
        if added:
            self._emit(events.Notice(f"Enrolled {listed(added)}.", "done"))
        if known:
            left = f"Enrolled already, so left as is: {listed(known)}."
            self._emit(events.Notice(left, "warning"))

    def _list(self, only: SampleFilter, before: int | None) -> None:
        log = self._session.log
        if before is None:
            self._only, self._listed_up_to = only, log.last_id()
            newest = log.newest(events.PAGE_SIZE, only)
            self._emit(events.SamplesListed(tuple(newest), only, "instead"))
        else:
            older = log.newest(events.PAGE_SIZE, only, before=before)
            self._emit(events.SamplesListed(tuple(older), only, "below", before))

    def _list_people(self) -> None:
        self._running.commit()
        self._emit(list_people(self._session))
