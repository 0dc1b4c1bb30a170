"""Reads what happened in a span of time, over all sessions."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, func, select

from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.records import Answer, SampleRecord
from rlgui.protocol.requests.alerts import Alert
from rlgui.store.conditions import IS_CLAIM, LET_IN, STANDS, WITH_ANSWER
from rlgui.store.desk.actions import read_actions
from rlgui.store.desk.alerts import IS_OPEN, list_alerts
from rlgui.store.schema import actions, answers, events, samples, undos
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

MOST_LISTED = 300
_Rows = Sequence[Row[*tuple[Any, ...]]]


class Span:
    """From `since` up to `until`, both as the log writes times."""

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
        """For each: their name, answers, corrections, skips and undos."""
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
        """The latest claims whose answers, given in the span, went against the model."""
        query = select(*answers.c["session_id", "sample_id"]).join(
            events, events.c.id == answers.c.id
        )
        query = query.where(
            self._during, answers.c.agrees.is_(False), STANDS, answers.c.sample_id > 0
        )
        rows = self._workspace.read(query.order_by(answers.c.id.desc()).limit(MOST_LISTED))
        return [SampleLog(self._workspace, session).get(sample) for session, sample in rows[::-1]]

    def alerts(self) -> list[Alert]:
        """Those raised or closed in it."""
        closed = (actions.c.at >= self.since) & (actions.c.at <= self.until)
        return list_alerts(self._workspace, self._during | closed, most=MOST_LISTED)[::-1]

    def open_alerts(self) -> list[Alert]:
        return list_alerts(self._workspace, IS_OPEN, most=MOST_LISTED)[::-1]

    def actions(self) -> list[OperatorAction]:
        during = actions.c.at >= self.since, actions.c.at <= self.until
        return read_actions(self._workspace, *during, most=MOST_LISTED)[::-1]
