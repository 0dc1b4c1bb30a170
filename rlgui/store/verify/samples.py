"""Reads samples from the log, each with the answer that stands."""

from typing import Any

import numpy as np
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Row,
    bindparam,
    case,
    func,
    select,
    true,
    type_coerce,
)

from rlgui.arrays import Floats
from rlgui.errors import NotFound
from rlgui.inputs.samples.stream import Cursor
from rlgui.protocol.inspection import ScoreHistory
from rlgui.protocol.records import (
    ERASED_NAME,
    UNSCORED,
    Answer,
    Decision,
    SampleFilter,
    SampleRecord,
    Tally,
    UpdateRecord,
)
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.episodes import Episode
from rlgui.protocol.verify.flags import Flag
from rlgui.store.conditions import (
    ANSWERABLE,
    CORRECTS,
    FILTERS,
    IS_CLAIM,
    RIGHT_BY_TRUTH,
    SEEN_BY_MODEL,
    STANDS,
    WITH_ANSWER,
    WITH_PAYLOAD,
    with_answer,
)
from rlgui.store.schema import (
    Q_COLUMNS,
    answers,
    claims,
    cursors,
    edits,
    events,
    payloads,
    people,
    samples,
)
from rlgui.store.workspace import Workspace
from rlgui.verify.outcomes import Claim

_NO_END = 2**62
_DECISIONS = {decision.value: decision for decision in Decision}
_claimed, _truth, _named = people.alias(), people.alias(), people.alias()
_RECORDS = select(
    *samples.c["id", "position", "row"],
    events.c.at,
    samples.c.claimed_id,
    _claimed.c.name.label("claimed"),
    _truth.c.name.label("truth"),
    *samples.c["decision", "score", "threshold", "asked", "problem"],
    payloads.c.context,
    ANSWERABLE.label("answerable"),
    answers.c.id.label("answer_id"),
    answers.c.answer,
    _named.c.name.label("named"),
    answers.c.suspicious,
    samples.c.flag,
    *answers.c["operator", "refuses"],
    *claims.c["source", "key"],
    samples.c.session_id,
    type_coerce(RIGHT_BY_TRUTH, Boolean),
    samples.c.shadow,
).select_from(
    WITH_PAYLOAD.join(events, events.c.id == samples.c.id)
    .outerjoin(_claimed, _claimed.c.id == samples.c.claimed_id)
    .outerjoin(_truth, _truth.c.id == samples.c.truth_id)
    .outerjoin(_named, _named.c.id == answers.c.named_id)
    .outerjoin(claims, claims.c.id == samples.c.id)
)
# Built once: these run for every claim or answer.
_ONE_RECORD = _RECORDS.where(
    samples.c.id == bindparam("id"), samples.c.session_id == bindparam("session")
)
_BY_KEY = select(claims.c.id).where(
    *(claims.c[name] == bindparam(name) for name in ("session_id", "source", "key"))
)
_SIGN = case({Answer.YES.value: 1, Answer.NO.value: -1}, value=answers.c.answer, else_=0)
_SCORES = (
    select(*samples.c["position", "score", "threshold"], _SIGN)
    .select_from(WITH_ANSWER)
    .where(samples.c.claimed_id == bindparam("person"), SEEN_BY_MODEL)
    .order_by(samples.c.id.desc())
    .limit(bindparam("count"))
)
_ONE_PAYLOAD = select(*payloads.c["features", "course"]).where(
    payloads.c.event_id == bindparam("id")
)
_ONE_CLAIM = select(*samples.c["claimed_id", "time", "missing"]).where(
    samples.c.id == bindparam("id")
)
_LAST_COURSE = (
    select(payloads.c.course)
    .join(samples, samples.c.id == payloads.c.event_id)
    .where(payloads.c.episode == bindparam("key"), payloads.c.person_id == bindparam("person"))
    .where(samples.c.session_id + 0 == bindparam("session"))
    .order_by(payloads.c.id.desc())
    .limit(1)
)


def decode(features: bytes) -> Floats:
    return np.frombuffer(features, "<f8").astype(float)


class SampleLog:
    """It reads one session's samples."""

    def __init__(self, workspace: Workspace, session_id: int) -> None:
        self._workspace = workspace
        self._session_id = session_id
        self._mine = samples.c.session_id == session_id

    def get(self, sample_id: int) -> SampleRecord:
        if not (found := self._workspace.read(_ONE_RECORD, id=sample_id, session=self._session_id)):
            raise NotFound(f"Session {self._session_id} has no claim {sample_id}.")
        return _record(found[0])

    def sent_as(self, source: str, key: str) -> int | None:
        wanted = {"session_id": self._session_id, "source": source, "key": key}
        for row in self._workspace.appended(claims):
            if wanted.items() <= row.items():
                return int(row["id"])
        found = self._workspace.read_written(_BY_KEY, **wanted)
        return found[0].id if found else None

    def photo(self, sample_id: int) -> bytes | None:
        found = self._workspace.read(
            select(payloads.c.photo).where(payloads.c.event_id == sample_id)
        )
        return found[0].photo if found else None

    def values(self, sample_id: int) -> Floats:
        return decode(self._workspace.read(_ONE_PAYLOAD, id=sample_id)[0].features)

    def claim(self, sample_id: int) -> Claim:
        """As the models were given it."""
        [row] = self._workspace.read(_ONE_CLAIM, id=sample_id)
        return Claim(row.claimed_id, self.values(sample_id), sample_id, row.time, row.missing or 0)

    def signal(self, sample_id: int) -> Floats | None:
        query = select(payloads.c.signal).where(payloads.c.event_id == sample_id)
        held = self._workspace.read(query)[0].signal
        return np.frombuffer(held, "<f2").astype(float) if held else None

    def cursors(self) -> list[Cursor]:
        query = select(*cursors.c[Cursor._fields]).where(cursors.c.session_id == self._session_id)
        return [Cursor(*row) for row in self._workspace.read(query)]

    def newest(
        self,
        count: int,
        only: ColumnElement[bool] | None = None,
        after: int = 0,
        before: int = _NO_END,
    ) -> list[SampleRecord]:
        between = samples.c.id > after, samples.c.id < before
        kept = () if only is None else (only,)
        return self._records(count, samples.c.id.desc(), self._mine, *kept, *between)

    def attempts(self, persons: list[int], count: int, up_to: int = _NO_END) -> list[SampleRecord]:
        """The latest claims to be any of these people, in whichever session, newest first."""
        theirs = samples.c.claimed_id.in_(persons), samples.c.id <= up_to
        return self._records(count, samples.c.id.desc(), *theirs, IS_CLAIM)

    def episode(self, sample_id: int) -> Episode | None:
        found = self._workspace.read(_ONE_PAYLOAD, id=sample_id)
        return Episode.from_dict(found[0].course) if found and found[0].course else None

    def last_episode(self, person: int, key: str) -> Episode | None:
        """It misses what has been appended to the log and not yet written."""
        found = self._workspace.read_written(
            _LAST_COURSE, person=person, key=key, session=self._session_id
        )
        return Episode.from_dict(found[0].course) if found else None

    def oldest(self, count: int, after: int, *where: ColumnElement[bool]) -> list[SampleRecord]:
        return self._records(count, samples.c.id, self._mine, samples.c.id > after, *where)

    def scores_of(self, person: int, name: str, count: int) -> ScoreHistory:
        rows = self._workspace.read(_SCORES, person=person, count=count)
        return ScoreHistory(name, *np.array([*map(tuple, rows[::-1])], float).reshape(-1, 4).T)

    def claimed_values(self, person: int, count: int, confirmed: bool) -> list[Floats]:
        """The latest sound samples that claimed this person, or that got a Yes, oldest first."""
        yes = with_answer(answers.c.answer == Answer.YES.value) if confirmed else true()
        query = (
            select(payloads.c.features)
            .join(samples, samples.c.id == payloads.c.event_id)
            .where(samples.c.claimed_id == person, payloads.c.features.is_not(None))
            .where(yes, func.coalesce(samples.c.flag, "").not_in([Flag.NONSENSE, Flag.COPY]))
            .order_by(samples.c.id.desc())
        )
        return [decode(row.features) for row in self._workspace.read(query.limit(count))][::-1]

    def span(self) -> tuple[int, int]:
        """Returns the first and last ids. The first is above the last if there are none."""
        first = self._workspace.read(select(func.min(samples.c.id)).where(self._mine))[0][0]
        return first or 1, self.last_before(_NO_END)

    def last_before(self, sample_id: int) -> int:
        query = select(func.max(samples.c.id)).where(self._mine, samples.c.id < sample_id)
        return self._workspace.read(query)[0][0] or 0

    def waiting(self) -> list[tuple[int, int]]:
        """Returns each open prompt's sample and person, oldest first."""
        query = (
            select(*samples.c["id", "claimed_id"]).select_from(WITH_PAYLOAD).order_by(samples.c.id)
        )
        rows = self._workspace.read(query.where(self._mine, FILTERS[SampleFilter.WAITING]))
        return [(sample, person) for sample, person in rows]

    def tally(self) -> Tally:
        def count(*where: ColumnElement[bool]) -> int:
            return int(self._workspace.read(select(func.count()).where(*where))[0][0])

        # Each from an index of its own: one pass over a long log would take seconds.
        return Tally(
            count(self._mine),
            count(self._mine, samples.c.asked == true()),
            len(self.waiting()),
            count(answers.c.session_id == self._session_id, CORRECTS, STANDS),
            count(self._mine, samples.c.decision.in_(UNSCORED)),
            count(self._mine, samples.c.decision == Decision.UNUSED.value),
        )

    def last_answered(self, count: int, operator: str | None = None) -> list[tuple[int, int]]:
        """The answer and sample ids of the latest answers that stand, newest first."""
        query = select(answers.c.id, answers.c.sample_id).order_by(answers.c.id.desc())
        mine = answers.c.session_id == self._session_id
        query = query.where(answers.c.operator == operator) if operator is not None else query
        return [(a, s) for a, s in self._workspace.read(query.where(mine, STANDS).limit(count))]

    def update_by(self, answer_id: int) -> UpdateRecord | None:
        """Returns None for a skip, which edits nothing."""
        query = select(edits, *answers.c["answer", "score_before", "score_after"]).join(answers)
        trees = self._workspace.read(query.where(answers.c.id == answer_id).order_by(edits.c.tree))
        if not trees:
            return None
        q_values = np.array([[getattr(tree, name) for name in Q_COLUMNS] for tree in trees], float)
        return UpdateRecord(
            Answer(trees[0].answer),
            trees[0].score_before,
            trees[0].score_after,
            np.array([tree.node for tree in trees]),
            np.array([Edit[tree.edit.upper()] for tree in trees]),
            np.array([tree.reward for tree in trees]),
            None if np.isnan(q_values).any() else q_values,
        )

    def _records(
        self, count: int, order: ColumnElement[Any], *where: ColumnElement[bool]
    ) -> list[SampleRecord]:
        query = _RECORDS.where(*where).order_by(order).limit(count)
        return [_record(row) for row in self._workspace.read(query, session=self._session_id)]


def _record(row: Row[*tuple[Any, ...]]) -> SampleRecord:
    """Its columns are in the order of the record's fields."""
    fields = list(row)
    fields[5] = fields[5] or (ERASED_NAME if fields[4] else "")
    fields[7], fields[12] = _DECISIONS[fields[7]], fields[12] or {}
    fields[15], fields[18] = fields[15] and Answer(fields[15]), fields[18] and Flag(fields[18])
    return SampleRecord._make(fields)
