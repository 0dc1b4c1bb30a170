"""A shift's report: what happened in a span of time, who did what, and what is still open."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rlgui.errors import RlguiError
from rlgui.names import counted
from rlgui.protocol.exports import ZONED_YEARS, SessionKind, log_time
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.requests.alerts import Alert
from rlgui.protocol.requests.shifts import ReportShift, ShiftReport
from rlgui.store.desk.actions import last_handover
from rlgui.store.desk.alerts import all_holds
from rlgui.store.desk.directory import Directory
from rlgui.store.desk.shifts import MOST_LISTED, Span
from rlgui.store.export.pages import moment, page, paragraph, table
from rlgui.store.journal import now
from rlgui.store.reid.log import ReidLog, review_tally
from rlgui.store.sessions import list_sessions
from rlgui.store.verify.people import names_by_id
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace


def report_shift(workspace: Workspace, asked: ReportShift) -> ShiftReport:
    sessions = {each.id: each for each in list_sessions(workspace)}
    span = _span(workspace, asked, sessions)
    ends = " to ".join(moment(end, "%Y-%m-%d %H:%M %Z") for end in (span.since, span.until))
    simulated = any(sessions[row[0]].simulated for row in span.claims())
    parts = [
        paragraph(f"From {ends}."),
        "<p><mark>It includes simulated data</mark></p>" * simulated,
    ]
    still_open = table(
        "Still open now", ("What", "Where", "Since"), _still_open(workspace, span, sessions)
    )
    parts += [still_open or paragraph("Nothing is open now."), *_what_happened(span, sessions)]
    return ShiftReport(span.since, span.until, page("Shift report", parts))


def _span(workspace: Workspace, asked: ReportShift, sessions: dict[int, SessionRecord]) -> Span:
    until = _as_logged(asked.until) if asked.until else now()
    if asked.previous:
        if not (ended := last_handover(workspace)):
            raise RlguiError("No shift has been handed over yet.")
        until = ended.at
    began = last_handover(workspace, until)
    first = min([until, *(each.started_at for each in sessions.values())])
    since = _as_logged(asked.since) if asked.since else began.at if began else first
    if since > until:
        raise RlguiError("The span ends before it begins.")
    return Span(workspace, since, until)


def _as_logged(time: datetime) -> str:
    if time.year not in ZONED_YEARS:
        raise RlguiError("A time must lie between the years 1971 and 2999.")
    return log_time(time)


def _what_happened(span: Span, sessions: dict[int, SessionRecord]) -> Iterator[str]:
    claims = [
        (_named(sessions[at]), total, let_in, total - let_in - unscored, unscored, asked)
        for at, total, let_in, unscored, asked in span.claims()
    ]
    headers = "Session", "Claims", "Let in", "Rejected", "Not scored", "Asked"
    yield table("Claims", headers, claims) or paragraph("No claim came in this span.")
    alerts = [(moment(a.at), a.name, a.place, a.alarm.label, _state(a)) for a in span.alerts()]
    yield _listing("Alerts", ("Raised", "Person", "Place", "Cause", "Now"), alerts)
    corrections = [
        (moment(s.at), s.claimed, s.place, f"would {s.decision}", s.named or s.answer, s.operator)
        for s in span.corrections()
    ]
    yield _listing(
        "Corrections", ("Claim", "Person", "Place", "The model", "Answer", "By"), corrections
    )
    yield table(
        "Answers",
        ("Operator", "Answers", "Corrections", "Left unanswered", "Undone"),
        span.operators(),
    )
    done = [
        (moment(a.at), a.operator, a.what, a.person or "", a.text or "") for a in span.actions()
    ]
    yield _listing("Who did what", ("Time", "Operator", "Action", "Person", "Note"), done)


def _still_open(
    workspace: Workspace, span: Span, sessions: dict[int, SessionRecord]
) -> Iterator[tuple[str, str, str]]:
    for alert in span.open_alerts():
        yield f"An alert about {alert.name}: {alert.alarm.label}", alert.place, moment(alert.at)
    for person, hold in all_holds(workspace).items():
        at = hold.session
        if hold.lasts and (name := names_by_id(workspace, sessions[at].roster).get(person)):
            until = moment(hold.until) if hold.until else "it is cleared"
            yield f"A hold on {name}, until {until}", _named(sessions[at]), ""
    for entry in Directory(workspace).everyone():
        if entry.suspended:
            yield f"The suspension of {entry.name}", "", ""
    for session in sessions.values():
        if session.kind == SessionKind.REID:
            count, since = (
                review_tally(ReidLog(workspace, session.id).queries().values()).waiting,
                "",
            )
        else:
            waiting = (log := SampleLog(workspace, session.id)).waiting()
            count, since = len(waiting), moment(log.get(waiting[0][0]).at) if waiting else ""
        if count:
            yield f"{counted(count, 'prompt')} with no answer", _named(session), since


def _listing(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cut = paragraph(
        f"Only the latest {MOST_LISTED} are listed. Choose a shorter span for the rest."
    )
    return table(title, header, rows) + cut * (len(rows) == MOST_LISTED)


def _named(session: SessionRecord) -> str:
    return f"{session.id}: {session.title}" + " (simulated)" * session.simulated


def _state(alert: Alert) -> str:
    return f"closed by {alert.closed_by}" if alert.closed_at else "open" if alert.person else ""
