"""The rows of the tables that a verification session exports."""

from collections.abc import Iterator, Sequence

from sqlalchemy import func, select

from rlgui.store.choices import LogTable
from rlgui.store.records import ERASED_NAME, Answer, SampleRecord, SessionRecord
from rlgui.store.samples import SampleLog
from rlgui.store.schema import Q_COLUMNS, answers, edits, events, people, samples, undos
from rlgui.store.workspace import Workspace
from rlgui.store.writers import Page, Plain

DECISION_COLUMNS = ("claimed", "score", "decision", "asked", "answer", "final", "row", "note")

_SAMPLE = ("sample", "time", *DECISION_COLUMNS, "threshold", "model_was_right", "truth")
_ANSWER = ("answer_id", "sample", "time", "claimed", "answer", "operator", "undone_time")
_OUTCOME = ("model_was_right", "score_before", "score_after", "reward", "loss")
_EDIT = ("tree", "node", "action", "edit", "reward", *Q_COLUMNS)
_PAGE = 200

_Rows = list[Sequence[object]]


def columns(table: LogTable, sessions: list[SessionRecord]) -> tuple[str, ...]:
    return {
        LogTable.SAMPLES: (*_SAMPLE, *(f"context.{name}" for name in _context(sessions))),
        LogTable.ANSWERS: (*_ANSWER, *_OUTCOME),
        LogTable.EDITS: (*_ANSWER, *_EDIT),
    }[table]


def pages(
    workspace: Workspace, session: SessionRecord, table: LogTable, among: list[SessionRecord]
) -> Iterator[Page]:
    if table == LogTable.SAMPLES:
        batches = _sample_pages(SampleLog(workspace, session.id), _context(among))
    else:
        batches = _answer_pages(workspace, session, table)
    total, done = _count(workspace, session, table), 0
    for rows in batches:
        done += len(rows)
        yield Page(rows, done / max(total, done))


def _context(sessions: list[SessionRecord]) -> list[str]:
    return list(dict.fromkeys(name for session in sessions for name in session.source["context"]))


def decision_rows(log: SampleLog, after: int) -> Iterator[Sequence[object]]:
    for records in _record_pages(log, after):
        yield from map(_decision_row, records)


def _decision_row(sample: SampleRecord) -> Sequence[object]:
    return (
        *(sample.claimed, sample.score, sample.decision.value, sample.asked),
        *(sample.answer and sample.answer.value, sample.final.value, sample.row, sample.problem),
    )


def _record_pages(log: SampleLog, after: int = 0) -> Iterator[list[SampleRecord]]:
    while records := log.oldest(_PAGE, after):
        yield records
        after = records[-1].id


def _sample_pages(log: SampleLog, context: list[str]) -> Iterator[_Rows]:
    for records in _record_pages(log):
        yield [
            (
                *(sample.position, Plain(sample.at), *_decision_row(sample), sample.threshold),
                not sample.corrected if sample.answer in (Answer.YES, Answer.NO) else None,
                sample.truth,
                *map(sample.context.get, context),
            )
            for sample in records
        ]


def _answer_pages(workspace: Workspace, session: SessionRecord, table: LogTable) -> Iterator[_Rows]:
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
        query, per_page = query.add_columns(*answers.c[_OUTCOME]), _PAGE
    mine = select(answers.c.id).where(answers.c.session_id == session.id).order_by(answers.c.id)
    after = 0
    while ids := [
        row.id for row in workspace.read(mine.where(answers.c.id > after).limit(per_page))
    ]:
        after = ids[-1]
        if rows := workspace.read(query.where(answers.c.id.in_(ids))):
            yield [(*r[:2], Plain(r[2]), *r[3:6], r[6] and Plain(r[6]), *r[7:]) for r in rows]


def _count(workspace: Workspace, session: SessionRecord, table: LogTable) -> int:
    counted = samples if table == LogTable.SAMPLES else answers
    count: int = workspace.read(select(func.count()).where(counted.c.session_id == session.id))[0][
        0
    ]
    return count * (session.settings["trees"] if table == LogTable.EDITS else 1)
