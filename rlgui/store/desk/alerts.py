"""Reads alerts and holds from the log. An alert is an event, and an action closes it."""

from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, select

from rlgui.errors import NotFound
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.records import ERASED_NAME, EventKind
from rlgui.protocol.requests.alerts import MOST_ALERTS, Alert, AlertCase
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.desk.actions import read_actions
from rlgui.store.journal import Journal, now
from rlgui.store.schema import actions, directory, events, people, samples, sessions
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

PERSON = events.c.detail["person"].as_integer()
_CLOSES = and_(actions.c.alert_id == events.c.id, actions.c.kind == ActionKind.CLOSE.value)
_ALERTS = events.c.kind == EventKind.ALERT.value
# Nothing can be done about someone who has been erased.
_KNOWN = exists().where(people.c.id == PERSON, people.c.name.is_not(None)).correlate(events)
IS_OPEN = ~exists().where(_CLOSES).correlate(events) & _KNOWN
_BEFORE, _ATTEMPTS = 20, 200


class LockoutRecord(NamedTuple):
    """This is a person's latest hold, or its end."""

    event: int
    session: int  # in which it came about
    cleared: bool
    until: str | None  # by the wall clock; None for one that only an operator can end
    ends: float | None  # by the claims' own times
    lapsed: int  # the hold's own event, if those times ended it and nobody did; otherwise 0
    repeats: int  # of the holds just before it
    first: int  # the first of the rejected claims that caused it

    @classmethod
    def of(cls, event: int, session: int, kind: str, detail: dict[str, Any]) -> "LockoutRecord":
        return cls(
            event,
            session,
            cleared=kind == EventKind.RELEASE,
            until=detail.get("until"),
            ends=detail.get("ends"),
            lapsed=detail.get("lapsed", 0),
            repeats=detail.get("repeats", 0),
            first=detail.get("first", 0),
        )

    @property
    def counts_after(self) -> int:
        """Returns the event after which rejects count towards the next hold."""
        return self.lapsed or self.event

    @property
    def lasts(self) -> bool:
        return not self.cleared and (self.until is None or now() < self.until)


def all_holds(workspace: Workspace) -> dict[int, LockoutRecord]:
    """Returns the lockouts by person. A hold goes for every session that has them."""
    kinds = events.c.kind.in_([EventKind.HOLD.value, EventKind.RELEASE.value])
    latest = select(func.max(events.c.id)).where(kinds).group_by(PERSON)
    return {
        row.detail["person"]: LockoutRecord.of(row.id, row.session_id, row.kind, row.detail)
        for row in workspace.read(select(events).where(events.c.id.in_(latest)))
    }


def held_people(workspace: Workspace) -> set[int]:
    return {person for person, hold in all_holds(workspace).items() if hold.lasts}


def clear_holds(workspace: Workspace, persons: set[int]) -> bool:
    """Says whether there were any."""
    held = {
        who: hold for who, hold in all_holds(workspace).items() if who in persons and hold.lasts
    }
    for person, hold in held.items():
        Journal(workspace, hold.session).event(EventKind.RELEASE, person=person)
    return bool(held)


def open_causes(workspace: Workspace, session_id: int | None = None) -> set[tuple[int, Alarm]]:
    """Returns each open alert's person and cause."""
    query = select(*events.c["session_id", "detail"]).where(_ALERTS, IS_OPEN)
    details = (row.detail for row in workspace.read(query) if session_id in (None, row.session_id))
    return {(detail["person"], _alarm(detail)) for detail in details}


def count_open(workspace: Workspace) -> int:
    return int(workspace.read(select(func.count()).where(_ALERTS, IS_OPEN))[0][0])


def list_alerts(
    workspace: Workspace, *which: ColumnElement[bool], most: int | None = MOST_ALERTS
) -> list[Alert]:
    """Returns the newest first."""
    query = (
        select(*events.c["id", "at", "detail", "session_id"], *sessions.c["title", "simulated"])
        .add_columns(people.c.entry_id, people.c.name, directory.c.suspended)
        .add_columns(actions.c.at.label("closed_at"), actions.c.operator)
        .select_from(
            events.join(sessions)
            .join(people, people.c.id == PERSON)
            .outerjoin(directory, directory.c.id == people.c.entry_id)
            .outerjoin(actions, _CLOSES)
        )
    )
    holds, alerts = all_holds(workspace), []
    for row in workspace.read(
        query.where(_ALERTS, *which).order_by(events.c.id.desc()).limit(most)
    ):
        hold, place = holds.get(row.detail["person"]), ""
        with suppress(NotFound):
            place = SampleLog(workspace, row.session_id).get(row.detail.get("sample", 0)).place
        alert = Alert(
            id=row.id,
            at=row.at,
            alarm=_alarm(row.detail),
            person=row.entry_id,
            name=row.name or ERASED_NAME,
            place=place,
            session=row.session_id,
            session_title=row.title,
            simulated=row.simulated,
            suspended=bool(row.suspended),
            held=bool(hold and hold.lasts),
            held_until=hold.until if hold else None,
            closed_at=row.closed_at,
            closed_by=row.operator,
        )
        alerts.append(alert)
    return alerts


def alerts_of(workspace: Workspace, session_id: int) -> list[Alert]:
    return list_alerts(workspace, events.c.session_id + 0 == session_id, most=None)


def latest_alerts(workspace: Workspace, closed_too: bool) -> list[Alert]:
    return list_alerts(workspace) if closed_too else list_alerts(workspace, IS_OPEN)


def get_alert(workspace: Workspace, alert_id: int) -> Alert:
    if not (found := list_alerts(workspace, events.c.id == alert_id)):
        raise NotFound(f"There is no alert {alert_id}.")
    return found[0]


def read_case(workspace: Workspace, alert: Alert) -> AlertCase:
    """Its attempts run from a few before it was raised, up to when it was closed."""
    person = workspace.read(select(PERSON).where(events.c.id == alert.id))[0][0]
    log, theirs = SampleLog(workspace, alert.session), samples.c.claimed_id == person
    since = theirs & (events.c.at <= (alert.closed_at or "~"))
    attempts = log.newest(_ATTEMPTS, since, after=alert.id) + log.newest(
        _BEFORE, theirs, 0, alert.id
    )
    done = read_actions(workspace, actions.c.alert_id == alert.id)
    return AlertCase(alert.id, tuple(attempts), tuple(done))


def _alarm(detail: dict[str, str]) -> Alarm:
    """An alert that is logged without a kind is about one source."""
    return Alarm(detail.get("alarm", Alarm.ONE_SOURCE))
