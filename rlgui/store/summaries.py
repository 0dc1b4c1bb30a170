"""Summaries of sessions. Errors are judged by the stream's truth, or without it by the answers."""

import numpy as np
from sqlalchemy import ColumnElement, Float, case, cast, func, select

from rlgui.protocol.records import Answer, Decision, Trends
from rlgui.protocol.sessions import CameraRecord, SessionRecord, SessionSummary, VerificationRecord
from rlgui.protocol.verify.flags import BARRED
from rlgui.store.conditions import SEEN_BY_MODEL, STANDS, WITH_ANSWER
from rlgui.store.reid.log import ReidLog, review_tally
from rlgui.store.schema import answers, people, samples
from rlgui.store.sessions import sessions_of
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_POINTS = 40
_LEAST_STRETCH = 50
_ACCEPTED = samples.c.decision == Decision.ACCEPT.value


def summarise(workspace: Workspace, session: SessionRecord) -> SessionSummary:
    if isinstance(session, CameraRecord):
        queries = ReidLog(workspace, session.id).queries().values()
        totals, answered = review_tally(queries), sum(bool(query.verdicts) for query in queries)
        return SessionSummary(session, totals, answered, totals.corrected, judged_by_truth=False)
    genuine = _genuine(session)
    query = select(func.count(genuine), func.count().filter(genuine != _ACCEPTED))
    if session.source.has_truth:
        # By way of its people, so that one index holds all that is read.
        ours = select(people.c.id).where(people.c.gallery_id == session.gallery_id)
        scored = samples.c.decision.in_([Decision.ACCEPT.value, Decision.REJECT.value])
        query = query.where(samples.c.claimed_id.in_(ours), scored)
        if len(sessions_of(workspace, session.gallery_id)) > 1:
            query = query.where(samples.c.session_id == session.id)
    else:
        query = query.select_from(answers.join(samples))
        query = query.where(answers.c.session_id == session.id, STANDS)
    # Taken off afterwards, because the index lacks the flag.
    barred = query.where(samples.c.session_id == session.id, samples.c.flag.in_(BARRED))
    judged, errors = np.subtract(workspace.read(query)[0], workspace.read(barred)[0]).tolist()
    tally = SampleLog(workspace, session.id).tally()
    return SessionSummary(session, tally, judged, errors, session.source.has_truth)


def read_trends(workspace: Workspace, session: VerificationRecord, last: int = 2**62) -> Trends:
    """Returns the course of a session, or of its `last` samples."""
    mine = samples.c.session_id == session.id
    latest = select(samples.c.id).where(mine).order_by(samples.c.id.desc()).limit(last).subquery()
    first, count = workspace.read(select(func.min(latest.c.id), func.count()))[0]

    genuine = _genuine(session)
    stretch = max(_LEAST_STRETCH, count // _POINTS // _LEAST_STRETCH * _LEAST_STRETCH)
    rates = (
        select(
            func.max(samples.c.position),
            func.avg(cast(_ACCEPTED, Float)).filter(~genuine),
            func.avg(cast(~_ACCEPTED, Float)).filter(genuine),
            func.avg(cast(samples.c.asked, Float)),
        )
        .select_from(WITH_ANSWER)
        .where(mine, samples.c.id >= (first or 0), SEEN_BY_MODEL)
        .group_by((samples.c.position - 1) // stretch)
        # A stretch that has only begun would make the curve jump.
        .having(2 * func.count() >= min(stretch, count))
    )
    positions, false_accepts, false_rejects, asked = np.reshape(
        np.array(workspace.read(rates), float), (-1, 4)
    ).T

    taught = answers.c.session_id == session.id, answers.c.reward.is_not(None), STANDS
    # Counted from the index alone, and so with skips: the numbers only label an axis.
    total = workspace.read(select(func.count()).where(taught[0]))[0][0]
    course = select(*answers.c["loss", "reward"]).where(*taught).order_by(answers.c.id.desc())
    rows = np.array(workspace.read(course.limit(last // 10))[::-1], float).reshape(-1, 2)
    numbered = np.c_[np.arange(total - len(rows), total) + 1, rows]
    pieces = np.array_split(numbered, min(len(rows), 2 * _POINTS)) if len(rows) else []
    # Not every answer brings an update, and so a loss.
    means = [np.ma.masked_invalid(piece).mean(0).filled(np.nan) for piece in pieces]
    number, loss, reward = np.reshape(means, (-1, 3)).T
    by_truth = session.source.has_truth
    return Trends(positions, false_accepts, false_rejects, asked, by_truth, number, loss, reward)


def _genuine(session: VerificationRecord) -> ColumnElement[bool]:
    """Returns NULL where it is not known."""
    if session.source.has_truth:
        return samples.c.truth_id == samples.c.claimed_id
    return case((answers.c.answer != Answer.SKIP.value, answers.c.answer == Answer.YES.value))
