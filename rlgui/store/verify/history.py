"""Reads back, in order, the events that shaped a gallery's models."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, func, select

from rlgui.arrays import Floats
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import Answer, Decision, EventKind, Given
from rlgui.protocol.sessions import GalleryRecord
from rlgui.protocol.verify.episodes import Episode
from rlgui.protocol.verify.flags import BARRED
from rlgui.store.conditions import STANDS
from rlgui.store.schema import answers, events, payloads, samples, undos
from rlgui.store.sessions import CONTROLS, sessions_of
from rlgui.store.verify.samples import decode
from rlgui.store.workspace import Workspace
from rlgui.verify.outcomes import Answered, Claim

_PAGE = 500


@dataclass(frozen=True)
class Enrolled:
    people: dict[int, Floats]


@dataclass(frozen=True)
class Scored:
    claim: Claim | None  # None once erased
    uncertainty: float
    asked: bool
    gated: bool  # whether the gate considered it
    episode: Episode | None


Step = Enrolled | Scored | Answered | Controls


class History:
    """It reads all the sessions that share a gallery as one course of events."""

    def __init__(self, workspace: Workspace, gallery: GalleryRecord) -> None:
        self._workspace = workspace
        self._gallery_id = gallery.id
        self._width = len(gallery.features)

    @property
    def _sessions(self) -> list[int]:
        return sessions_of(self._workspace, self._gallery_id)

    def span(self) -> tuple[int, int]:
        """Returns the ids of the first and last events."""
        ends = [
            self._workspace.read(select(end(events.c.id)).where(events.c.session_id == each))[0][0]
            for each in self._sessions
            for end in (func.min, func.max)
        ]
        return min(filter(None, ends), default=0), max(filter(None, ends), default=0)

    def upgrades(self) -> list[tuple[int, int]]:
        """Returns the id of each event at which the models were upgraded, and to which version."""
        which = events.c.session_id == self._gallery_id, events.c.kind == EventKind.UPGRADE.value
        query = select(*events.c["id", "detail"]).where(*which).order_by(events.c.id)
        return [(row.id, row.detail["version"]) for row in self._workspace.read(query)]

    def last_answers(self, count: int) -> list[int]:
        """Returns the latest that stand, newest first."""
        query = select(answers.c.id).where(answers.c.session_id.in_(self._sessions), STANDS)
        return [
            row.id for row in self._workspace.read(query.order_by(answers.c.id.desc()).limit(count))
        ]

    def undone_since(self, written: int, up_to: int) -> bool:
        """Says whether an answer up to one event has been taken back after another."""
        query = (
            select(undos.c.id)
            .join(answers, answers.c.id == undos.c.answer_id)
            .where(answers.c.session_id.in_(self._sessions), answers.c.answer != Answer.SKIP.value)
            .where(undos.c.id > written, answers.c.id <= up_to)
        )
        return bool(self._workspace.read(query.limit(1)))

    def samples_of_undone(self, written: int, up_to: int, pending: int | None) -> set[int]:
        """Of the answers that `undone_since` asks about, and of one that is about to be undone."""
        undone = select(undos.c.answer_id).where(undos.c.id > written)
        query = (
            select(answers.c.sample_id, payloads.c.course)
            .outerjoin_from(answers, payloads, payloads.c.event_id == answers.c.sample_id)
            .where(answers.c.id.in_(undone) | (answers.c.id == pending), answers.c.id <= up_to)
            .where(answers.c.sample_id.is_not(None), answers.c.answer != Answer.SKIP.value)
        )
        found = set()
        for sample, episode in self._workspace.read(query):
            found |= {sample, *(Episode.from_dict(episode).samples if episode else ())}
        return found

    def steps(self, after: int) -> Iterator[tuple[int, int, Step]]:
        """Yields each with its event's id and its session's.

        Undone and erased answers are left out.
        """
        about = func.coalesce(answers.c.sample_id, events.c.id)
        query = (
            select(*events.c["id", "session_id", "kind", "detail"], answers.c.answer)
            .add_columns(*samples.c["claimed_id", "uncertainty", "asked", "decision", "flag"])
            .add_columns(*samples.c["time", "missing"], samples.c.id.label("sample"))
            .add_columns(*answers.c["operator", "named_id", "second_look"])
            .add_columns(*payloads.c["features", "course"])
            .select_from(
                events.outerjoin(answers, (answers.c.id == events.c.id) & STANDS)
                .outerjoin(samples, samples.c.id == about)
                .outerjoin(payloads, payloads.c.event_id == samples.c.id)
            )
            .order_by(events.c.id)
            .limit(_PAGE)
        )
        while rows := self._workspace.read(
            query.where(events.c.session_id.in_(self._sessions), events.c.id > after)
        ):
            for row in rows:
                if step := self._step(row):
                    yield row.id, row.session_id, step
            after = rows[-1].id

    def _step(self, row: Row[*tuple[Any, ...]]) -> Step | None:
        claim, episode = None, row.course and Episode.from_dict(row.course)
        if row.features:
            claim = Claim(
                row.claimed_id, decode(row.features), row.sample, row.time, row.missing or 0
            )
        match row.kind:
            case EventKind.SAMPLE if row.uncertainty is not None and row.flag not in BARRED:
                gated = not row.flag and row.decision != Decision.UNSURE
                return Scored(claim, row.uncertainty, row.asked, gated, episode)
            case EventKind.ANSWER if row.answer in (Answer.YES, Answer.NO) and claim:
                given = Given(Answer(row.answer), row.operator, row.named_id, row.second_look)
                return Answered.of(claim, given, row.asked, row.decision, row.flag, episode)
            case EventKind.CONTROLS:
                return CONTROLS.validate_python(row.detail)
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
