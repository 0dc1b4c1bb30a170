"""What the log's readers mean by an answer that stands, a claim that was let in, and the like."""

import json

from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    bindparam,
    case,
    exists,
    func,
    select,
    true,
)

from rlgui.protocol.records import (
    UNSCORED,
    Answer,
    Decision,
    SampleFilter,
)
from rlgui.protocol.verify.flags import BARRED, Flag
from rlgui.store.schema import (
    answers,
    payloads,
    samples,
    undos,
)

STANDS = ~exists().where(undos.c.answer_id == answers.c.id)
WITH_ANSWER = samples.outerjoin(answers, and_(answers.c.sample_id == samples.c.id, STANDS))

WITH_PAYLOAD = WITH_ANSWER.outerjoin(payloads, payloads.c.event_id == samples.c.id)
ANSWERABLE = and_(samples.c.score.is_not(None), payloads.c.id.is_not(None))
CORRECTS = answers.c.agrees.is_(False)
LET_IN = case(
    (answers.c.refuses.is_(True) | (answers.c.answer == Answer.NO.value), False),
    (answers.c.answer == Answer.YES.value, True),
    else_=samples.c.decision == Decision.ACCEPT.value,
)
SEEN_BY_MODEL = samples.c.score.is_not(None) & func.coalesce(samples.c.flag, "").not_in(BARRED)
# NULL where there is no truth.
RIGHT_BY_TRUTH = case(
    (
        SEEN_BY_MODEL,
        (samples.c.truth_id == samples.c.claimed_id)
        == (samples.c.decision == Decision.ACCEPT.value),
    )
)
# An episode is one claim, which its deciding sample stands for.
IS_CLAIM = samples.c.decision.not_in([Decision.UNSURE.value, Decision.UNUSED.value])
_any = samples.alias()


def with_answer(which: ColumnElement[bool]) -> ColumnElement[bool]:
    """Put this way, SQLite starts from the few answers and not from all the samples."""
    return samples.c.id.in_(select(answers.c.sample_id).where(which, STANDS).correlate(None))


FILTERS: dict[SampleFilter, ColumnElement[bool]] = {
    SampleFilter.ALL: true(),
    SampleFilter.WAITING: and_(samples.c.asked == true(), ANSWERABLE, answers.c.id.is_(None)),
    SampleFilter.ACCEPTED: LET_IN,
    SampleFilter.REJECTED: samples.c.score.is_not(None) & ~LET_IN,
    SampleFilter.CORRECTED: with_answer(CORRECTS),
    SampleFilter.SUSPICIOUS: with_answer(answers.c.suspicious.is_(True)),
    SampleFilter.FLAGGED: samples.c.id.in_(
        select(_any.c.id).where(
            _any.c.session_id == bindparam("session"),
            _any.c.flag.in_([each.value for each in Flag]),
        )
    ),
    SampleFilter.PROBLEMS: samples.c.id.in_(
        select(_any.c.id).where(
            _any.c.session_id == bindparam("session"), _any.c.decision.in_(UNSCORED)
        )
    ),
}


def id_list(ids: list[int]) -> Select[int]:
    """For `in_`, since there may be more of them than a statement takes values."""
    return select(func.json_each(json.dumps(ids)).table_valued("value").c.value)
