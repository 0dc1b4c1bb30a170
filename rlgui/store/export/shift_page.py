"""A shift's report: what happened in a span of time, who did what, and what is still open."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Row, func, select

from rlgui.errors import RlguiError
from rlgui.names import counted, local_time
from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.exports import ZONED_YEARS, SessionKind, log_time
from rlgui.protocol.records import Answer, SampleRecord
from rlgui.protocol.requests.alerts import Alert
from rlgui.protocol.requests.shifts import ReportShift, ShiftReport
from rlgui.protocol.sessions import SessionRecord
from rlgui.store.conditions import IS_CLAIM, LET_IN, STANDS, WITH_ANSWER
from rlgui.store.desk.actions import last_handover, read_actions
from rlgui.store.desk.alerts import IS_OPEN, all_holds, list_alerts
from rlgui.store.directory import Directory
from rlgui.store.export.pages import render
from rlgui.store.journal import now
from rlgui.store.reid.log import ReidLog, review_tally
from rlgui.store.schema import actions, answers, events, samples, undos
from rlgui.store.sessions import list_sessions
from rlgui.store.verify.people import names_by_id
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_MOST_ROWS = 300
_Rows = Sequence[Row[*tuple[Any, ...]]]


class ShiftLog:
    """A span runs from `since` up to `until`, both as the log writes times."""

    def __init__(self, workspace: Workspace, since: str, until: str) -> None:
        self._workspace, self.since, self.until = workspace, since, until
        self._during = (events.c.at >= since) & (events.c.at <= until)

    def claims(self) -> _Rows:
        """For each session: its id, claims, those let in, those not scored, and those asked."""
        scored = samples.c.score.is_not(None)
        counts = (func.count().filter(each) for each in (scored & LET_IN, ~scored, samples.c.asked))
        query = select(samples.c.session_id, func.count(), *counts).where(self._during, IS_CLAIM)
        query = query.select_from(WITH_ANSWER.join(events, events.c.id == samples.c.id))
        return self._workspace.read(query.group_by(samples.c.session_id))

    def operators(self) -> list[tuple[Any, ...]]:
        """Counts for each operator: their name, answers, corrections, skips and undos."""
        skips = answers.c.answer == Answer.SKIP.value
        counts = (
            func.count().filter(STANDS, each)
            for each in (~skips, answers.c.agrees.is_(False), skips)
        )
        given = select(answers.c.operator, *counts).join(events, events.c.id == answers.c.id)
        undone = select(undos.c.operator, func.count()).join(events, events.c.id == undos.c.id)
        undone = undone.where(self._during).group_by(undos.c.operator)
        undid = {row[0]: row[1] for row in self._workspace.read(undone)}
        rows = self._workspace.read(given.where(self._during).group_by(answers.c.operator))
        found = {row[0]: tuple(row[1:]) for row in rows}
        names = sorted(filter(None, found.keys() | undid.keys()))
        return [(name, *found.get(name, (0, 0, 0)), undid.get(name, 0)) for name in names]

    def corrections(self) -> list[SampleRecord]:
        """Returns the latest claims whose answers, given in the span, went against the model."""
        query = select(*answers.c["session_id", "sample_id"]).join(
            events, events.c.id == answers.c.id
        )
        query = query.where(
            self._during, answers.c.agrees.is_(False), STANDS, answers.c.sample_id > 0
        )
        rows = self._workspace.read(query.order_by(answers.c.id.desc()).limit(_MOST_ROWS))
        return [SampleLog(self._workspace, session).get(sample) for session, sample in rows[::-1]]

    def alerts(self) -> list[Alert]:
        """Returns those raised or closed in it."""
        closed = (actions.c.at >= self.since) & (actions.c.at <= self.until)
        return list_alerts(self._workspace, self._during | closed, most=_MOST_ROWS)[::-1]

    def open_alerts(self) -> list[Alert]:
        return list_alerts(self._workspace, IS_OPEN, most=_MOST_ROWS)[::-1]

    def actions(self) -> list[OperatorAction]:
        during = actions.c.at >= self.since, actions.c.at <= self.until
        return read_actions(self._workspace, *during, most=_MOST_ROWS)[::-1]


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
        most=_MOST_ROWS,
    )
    return ShiftReport(span.since, span.until, page)


def _span(workspace: Workspace, asked: ReportShift, sessions: dict[int, SessionRecord]) -> ShiftLog:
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
    return ShiftLog(workspace, since, until)


def _as_logged(time: datetime) -> str:
    if time.year not in ZONED_YEARS:
        raise RlguiError("A time must lie between the years 1971 and 2999.")
    return log_time(time)


def _still_open(
    workspace: Workspace, span: ShiftLog, sessions: dict[int, SessionRecord]
) -> Iterator[tuple[str, str, str]]:
    for alert in span.open_alerts():
        yield f"An alert about {alert.name}: {alert.alarm.label}", alert.place, local_time(alert.at)
    for person, hold in all_holds(workspace).items():
        at = hold.session
        if hold.lasts and (
            name := names_by_id(workspace, sessions[at].gallery_id or 0).get(person)
        ):
            until = local_time(hold.until) if hold.until else "it is cleared"
            yield f"A hold on {name}, until {until}", _named(sessions[at]), ""
    for entry in Directory(workspace).everyone():
        if entry.suspended:
            yield f"The suspension of {entry.name}", "", ""
    for session in sessions.values():
        if session.kind == SessionKind.REID:
            count = review_tally(ReidLog(workspace, session.id).queries().values()).waiting
            since = ""
        else:
            waiting = (log := SampleLog(workspace, session.id)).waiting()
            count, since = len(waiting), local_time(log.get(waiting[0][0]).at) if waiting else ""
        if count:
            yield f"{counted(count, 'prompt')} with no answer", _named(session), since


def _named(session: SessionRecord) -> str:
    return f"{session.id}: {session.title}" + (" (simulated)" if session.simulated else "")
