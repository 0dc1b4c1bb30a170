"""Reads back, in order, the events that shaped a session's models."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, func, select

from rlgui.arrays import Floats
from rlgui.protocol.records import Answer, EventKind, Given
from rlgui.protocol.verify.settings import Copies
from rlgui.store.schema import answers, events, payloads, samples, undos
from rlgui.store.verify.samples import STANDS, decode
from rlgui.store.workspace import Workspace
from rlgui.verify.outcomes import Answered

_PAGE = 500


@dataclass(frozen=True)
class Enrolled:
    people: dict[int, Floats]


@dataclass(frozen=True)
class Scored:
    person: int
    values: Floats | None  # None once erased
    uncertainty: float
    asked: bool
    flagged: bool


@dataclass(frozen=True)
class BudgetSet:
    budget: float


@dataclass(frozen=True)
class StrictnessSet:
    strictness: float


@dataclass(frozen=True)
class CopiesSet:
    copies: Copies


Step = Enrolled | Scored | Answered | BudgetSet | StrictnessSet | CopiesSet


class History:
    def __init__(self, workspace: Workspace, session_id: int, width: int) -> None:
        self._workspace = workspace
        self._session_id = session_id
        self._width = width

    def span(self) -> tuple[int, int]:
        """The ids of the session's first and last events."""
        mine = events.c.session_id == self._session_id
        first, last = (
            self._workspace.read(select(end(events.c.id)).where(mine))[0][0]
            for end in (func.min, func.max)
        )
        return first or 0, last or 0

    def upgrades(self) -> list[tuple[int, int]]:
        """The id of each event at which the models were upgraded, and to which version."""
        which = events.c.session_id == self._session_id, events.c.kind == EventKind.UPGRADE.value
        query = select(*events.c["id", "detail"]).where(*which).order_by(events.c.id)
        return [(row.id, row.detail["version"]) for row in self._workspace.read(query)]

    def undone_since(self, written: int, up_to: int) -> bool:
        """Whether an answer up to one event has been taken back after another."""
        query = (
            select(undos.c.id)
            .join(answers, answers.c.id == undos.c.answer_id)
            .where(answers.c.session_id == self._session_id, answers.c.answer != Answer.SKIP.value)
            .where(undos.c.id > written, answers.c.id <= up_to)
        )
        return bool(self._workspace.read(query.limit(1)))

    def steps(self, after: int) -> Iterator[tuple[int, Step]]:
        """Each step with its event's id. Answers that were undone or erased are left out."""
        about = func.coalesce(answers.c.sample_id, events.c.id)
        query = (
            select(*events.c["id", "kind", "detail"], answers.c.answer, payloads.c.features)
            .add_columns(*samples.c["claimed_id", "uncertainty", "asked", "decision", "flag"])
            .add_columns(*answers.c["operator", "named_id", "second_look"])
            .select_from(
                events.outerjoin(answers, (answers.c.id == events.c.id) & STANDS)
                .outerjoin(samples, samples.c.id == about)
                .outerjoin(payloads, payloads.c.event_id == samples.c.id)
            )
            .where(events.c.session_id == self._session_id)
            .order_by(events.c.id)
            .limit(_PAGE)
        )
        while rows := self._workspace.read(query.where(events.c.id > after)):
            for row in rows:
                if step := self._step(row):
                    yield row.id, step
            after = rows[-1].id

    def _step(self, row: Row[*tuple[Any, ...]]) -> Step | None:
        values = row.features and decode(row.features)
        match row.kind:
            case EventKind.SAMPLE if row.uncertainty is not None:
                return Scored(row.claimed_id, values, row.uncertainty, row.asked, bool(row.flag))
            case EventKind.ANSWER if row.answer in (Answer.YES, Answer.NO) and values is not None:
                given = Given(Answer(row.answer), row.operator, row.named_id, row.second_look)
                return Answered.of(row.claimed_id, values, given, row.asked, row.decision, row.flag)
            case EventKind.BUDGET:
                return BudgetSet(row.detail["budget"])
            case EventKind.STRICTNESS:
                return StrictnessSet(row.detail["strictness"])
            case EventKind.COPIES:
                return CopiesSet(Copies(row.detail["copies"]))
            case EventKind.ENROL:
                query = (
                    select(payloads).where(payloads.c.event_id == row.id).order_by(payloads.c.id)
                )
                people = {
                    payload.person_id: decode(payload.features).reshape(-1, self._width)
                    for payload in self._workspace.read(query)
                }
                return Enrolled(people) if people else None
        return None
