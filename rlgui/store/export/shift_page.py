"""A shift's report: what happened in a span of time, who did what, and what is still open."""

from collections.abc import Iterator
from datetime import datetime

from rlgui.errors import RlguiError
from rlgui.names import counted
from rlgui.protocol.exports import ZONED_YEARS, SessionKind, log_time
from rlgui.protocol.requests.shifts import ReportShift, ShiftReport
from rlgui.protocol.sessions import SessionRecord
from rlgui.store.desk.actions import last_handover
from rlgui.store.desk.alerts import all_holds
from rlgui.store.desk.shifts import MOST_LISTED, Span
from rlgui.store.directory import Directory
from rlgui.store.export.pages import moment, render
from rlgui.store.journal import now
from rlgui.store.reid.log import ReidLog, review_tally
from rlgui.store.sessions import list_sessions
from rlgui.store.verify.people import names_by_id
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace


def report_shift(workspace: Workspace, asked: ReportShift) -> ShiftReport:
    sessions = {each.id: each for each in list_sessions(workspace)}
    span = _span(workspace, asked, sessions)
    counted_claims = span.claims()
    claims = [
        (_named(sessions[at]), total, let_in, total - let_in - unscored, unscored, asked)
        for at, total, let_in, unscored, asked in counted_claims
    ]
    simulated = any(sessions[at].simulated for at, *_ in counted_claims)
    still_open = list(_still_open(workspace, span, sessions))
    page = render(
        "shift",
        span=span,
        claims=claims,
        simulated=simulated,
        still_open=still_open,
        most=MOST_LISTED,
    )
    return ShiftReport(span.since, span.until, page)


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


def _still_open(
    workspace: Workspace, span: Span, sessions: dict[int, SessionRecord]
) -> Iterator[tuple[str, str, str]]:
    for alert in span.open_alerts():
        yield f"An alert about {alert.name}: {alert.alarm.label}", alert.place, moment(alert.at)
    for person, hold in all_holds(workspace).items():
        at = hold.session
        if hold.lasts and (
            name := names_by_id(workspace, sessions[at].gallery_id or 0).get(person)
        ):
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


def _named(session: SessionRecord) -> str:
    return f"{session.id}: {session.title}" + (" (simulated)" if session.simulated else "")
