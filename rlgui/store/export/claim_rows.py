"""The rows of the tables that a verification session exports."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Boolean, ColumnElement, func, select

from rlgui.protocol.exports import LogTable, Outcome, Selection, log_time
from rlgui.protocol.records import ERASED_NAME, Decision, SampleRecord
from rlgui.protocol.sessions import VerificationRecord
from rlgui.store.conditions import RIGHT_BY_TRUTH, with_answer
from rlgui.store.export.writers import Page, Plain
from rlgui.store.schema import Q_COLUMNS, answers, edits, events, people, samples, undos
from rlgui.store.verify.logins import replies_to
from rlgui.store.verify.people import ids_named
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

DECISION_COLUMNS = ("claimed", "score", "decision", "asked", "answer", "final", "row", "note")

NAME_COLUMNS = ("predicted", "score", "asked", "answer", "final", "row", "note")
_SAMPLE = (
    "sample",
    "time",
    *DECISION_COLUMNS,
    "threshold",
    "model_was_right",
    "truth",
    "named",
    "suspicious",
)
_ANSWER = ("answer_id", "sample", "time", "claimed", "answer", "operator", "undone_time")
_OUTCOME = (
    "score_before",
    "score_after",
    "reward",
    "loss",
    "weight",
    "suspicious",
)
_EDIT = ("tree", "node", "action", "edit", "reward", *Q_COLUMNS)
_LATER = "source", "key", "corrected", "told"
_PAGE = 200

_Rows = list[Sequence[object]]


def columns(table: LogTable, sessions: list[VerificationRecord]) -> tuple[str, ...]:
    return {
        LogTable.SAMPLES: (*_SAMPLE, *(f"context.{name}" for name in _context(sessions)), *_LATER),
        LogTable.ANSWERS: (*_ANSWER, "model_was_right", *_OUTCOME, "undone_by", "corrected"),
        LogTable.EDITS: (*_ANSWER, *_EDIT),
    }[table]


def pages(
    workspace: Workspace,
    session: VerificationRecord,
    table: LogTable,
    among: list[VerificationRecord],
    selection: Selection,
) -> Iterator[Page]:
    if table == LogTable.SAMPLES:
        narrowed = list(_narrowed(workspace, selection))
        batches = _sample_pages(workspace, session.id, _context(among), narrowed)
    else:
        batches = _answer_pages(workspace, session, table)
    total, done = _count(workspace, session, table), 0
    for rows in batches:
        done += len(rows)
        yield Page(rows, done / max(total, done))


def _context(sessions: list[VerificationRecord]) -> list[str]:
    return list(dict.fromkeys(name for session in sessions for name in session.source.context))


def decision_row(sample: SampleRecord, identify: bool) -> Sequence[object]:
    return _name_row(sample) if identify else _decision_row(sample)


def _name_row(sample: SampleRecord) -> Sequence[object]:
    predicted = sample.claimed if sample.decision == Decision.ACCEPT else None
    final = sample.claimed if sample.final == Decision.ACCEPT else sample.named
    said = final if sample.answered else None
    return predicted, sample.score, sample.asked, said, final, sample.row, sample.note


def _decision_row(sample: SampleRecord) -> Sequence[object]:
    return (
        *(sample.claimed, sample.score, sample.decision.value, sample.asked),
        *(sample.answer and sample.answer.value, sample.final.value, sample.row, sample.note),
    )


def _record_pages(
    log: SampleLog, after: int, *where: ColumnElement[bool]
) -> Iterator[list[SampleRecord]]:
    while records := log.oldest(_PAGE, after, *where):
        yield records
        after = records[-1].id


def _sample_pages(
    workspace: Workspace, session: int, context: list[str], narrowed: list[ColumnElement[bool]]
) -> Iterator[_Rows]:
    for records in _record_pages(SampleLog(workspace, session), 0, *narrowed):
        told = replies_to(workspace, [each.id for each in records])
        yield [
            (
                *(sample.position, Plain(sample.at), *_decision_row(sample), sample.threshold),
                sample.model_was_right,
                *(sample.truth, sample.named, sample.suspicious),
                *map(sample.context.get, context),
                *(sample.source, sample.key, sample.corrected if sample.answered else None),
                Plain(told[sample.id]) if sample.id in told else None,
            )
            for sample in records
        ]


def _narrowed(workspace: Workspace, selection: Selection) -> Iterator[ColumnElement[bool]]:
    """Spares a long log most of the rows that the selection would drop anyway."""
    if selection.since:
        yield events.c.at >= log_time(selection.since)
    if selection.until:
        yield events.c.at < log_time(selection.until)
    if selection.person:
        ids = ids_named(workspace, selection.person)
        named = with_answer(answers.c.named_id.in_(ids))
        yield samples.c.claimed_id.in_(ids) | samples.c.truth_id.in_(ids) | named
    if selection.outcome == Outcome.CORRECTED:
        yield with_answer(answers.c.agrees.is_(False))


def _answer_pages(
    workspace: Workspace, session: VerificationRecord, table: LogTable
) -> Iterator[_Rows]:
    undone = events.alias()
    query = (
        select(answers.c.id, samples.c.position, events.c.at)
        .add_columns(func.coalesce(people.c.name, ERASED_NAME), *answers.c["answer", "operator"])
        .add_columns(undone.c.at)
        .select_from(
            answers.join(events, events.c.id == answers.c.id)
            .join(samples, samples.c.id == answers.c.sample_id)
            .join(people, people.c.id == samples.c.claimed_id)
            .outerjoin(undos, undos.c.answer_id == answers.c.id)
            .outerjoin(undone, undone.c.id == undos.c.id)
        )
        .order_by(answers.c.id)
    )
    if table == LogTable.EDITS:
        query = query.join(edits, edits.c.answer_id == answers.c.id).order_by(edits.c.tree)
        query, per_page = query.add_columns(*edits.c[_EDIT]), _PAGE // 20
    else:
        query = query.add_columns(func.coalesce(RIGHT_BY_TRUTH, answers.c.agrees, type_=Boolean))
        query, per_page = query.add_columns(*answers.c[_OUTCOME], undos.c.operator), _PAGE
        query = query.add_columns(~answers.c.agrees)
    mine = select(answers.c.id).where(answers.c.session_id == session.id).order_by(answers.c.id)
    after = 0
    while ids := [
        row.id for row in workspace.read(mine.where(answers.c.id > after).limit(per_page))
    ]:
        after = ids[-1]
        if rows := workspace.read(query.where(answers.c.id.in_(ids))):
            yield [(*r[:2], Plain(r[2]), *r[3:6], r[6] and Plain(r[6]), *r[7:]) for r in rows]


def _count(workspace: Workspace, session: VerificationRecord, table: LogTable) -> int:
    counted = samples if table == LogTable.SAMPLES else answers
    query = select(func.count()).where(counted.c.session_id == session.id)
    per_answer = session.settings.trees if table == LogTable.EDITS else 1
    return int(workspace.read(query)[0][0] * per_answer)
