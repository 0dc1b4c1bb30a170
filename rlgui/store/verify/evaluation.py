"""Judges sessions by their truth, and sets them side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from sqlalchemy import select

from rlgui.arrays import Bools, Floats
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress
from rlgui.protocol.records import ERASED_NAME, Decision
from rlgui.protocol.requests.people import Errors
from rlgui.protocol.requests.sessions import Comparison, Evaluation, PersonErrors
from rlgui.protocol.sessions import VerificationRecord
from rlgui.store.conditions import SEEN_BY_MODEL
from rlgui.store.schema import samples
from rlgui.store.sessions import get_verification, read_controls
from rlgui.store.verify.people import names_by_id
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace
from rlgui.verify.curves import area_under_curve, equal_error_rate, trade_off

_PAGE, _POINTS = 5000, 400
_NONE = np.zeros(0)


def compare(workspace: Workspace, session_ids: Sequence[int]) -> Job[Comparison]:
    sessions = [get_verification(workspace, each) for each in dict.fromkeys(session_ids)]
    evaluations = []
    for session in sessions:
        if not session.source.has_truth:
            cause = "Only a stream with a column 'subject', which says who each sample is, has."
            raise RlguiError(f"Session {session.id} has no truth to be judged by. {cause}")
        evaluations.append((yield from _evaluate(workspace, session)))
    settings = [dict(_settings(workspace, session)) for session in sessions]
    names = dict.fromkeys(name for each in settings for name in each)
    values = {name: tuple(each.get(name, "–") for each in settings) for name in names}
    return Comparison(tuple(evaluations), {n: v for n, v in values.items() if len(set(v)) > 1})


def _evaluate(workspace: Workspace, session: VerificationRecord) -> Job[Evaluation]:
    claimed, truth, score, threshold, accepted, asked = yield from _claims(workspace, session.id)
    genuine, names = claimed == truth, names_by_id(workspace, session.gallery_id)
    people = []
    for person in np.unique(claimed).astype(int).tolist():
        theirs = claimed == person
        curve = _curve(score[theirs], genuine[theirs])
        errors, rate = _errors(genuine[theirs], accepted[theirs] > 0), _rate(*curve)
        people.append(PersonErrors(names.get(person, ERASED_NAME), errors, rate))
        yield Progress("Judging", 1)
    curve, total = _curve(score - threshold, genuine), _errors(genuine, accepted > 0)
    rates = [each.equal_error_rate for each in people if each.equal_error_rate is not None]
    figures = {
        "Claims judged": f"{len(genuine):,}",
        "Asked": _share(asked.sum(), len(asked)),
        "False accepts": _share(total.false_accepts, total.impostors),
        "False rejects": _share(total.false_rejects, total.genuine),
        "EER, all claims": _share(_rate(*curve) or 0, bool(len(curve[0]))),
        "EER, mean over people": _share(sum(rates), len(rates)),
        "Area under the ROC": f"{area_under_curve(*curve):.4f}" if len(curve[0]) else "–",
    }
    label = f"{session.id}: {session.title}" + (" (simulated)" if session.simulated else "")
    people.sort(key=lambda each: -each.errors.false_accepts - each.errors.false_rejects)
    return Evaluation(session.id, label, figures, *_thinned(*curve), tuple(people))


def _claims(workspace: Workspace, session_id: int) -> Job[Floats]:
    """Returns a row for each of the columns that `_evaluate` names."""
    query = (
        select(*samples.c["id", "claimed_id", "truth_id", "score", "threshold"])
        .add_columns(samples.c.decision == Decision.ACCEPT.value, samples.c.asked)
        .where(samples.c.session_id == session_id, samples.c.truth_id.is_not(None), SEEN_BY_MODEL)
        .order_by(samples.c.id)
        .limit(_PAGE)
    )
    pages, after, last = [np.zeros((0, 7))], 0, SampleLog(workspace, session_id).span()[1]
    while rows := workspace.read(query.where(samples.c.id > after)):
        pages.append(np.array([*map(tuple, rows)], float))
        after = rows[-1].id
        yield Progress("Judging", min(after / last, 1))
    return np.concatenate(pages).T[1:]


def _curve(scores: Floats, genuine: Bools) -> tuple[Floats, Floats]:
    return trade_off(scores, genuine) if 0 < genuine.sum() < len(genuine) else (_NONE, _NONE)


def _rate(false_accepts: Floats, false_rejects: Floats) -> float | None:
    return equal_error_rate(false_accepts, false_rejects) if len(false_accepts) else None


def _thinned(false_accepts: Floats, false_rejects: Floats) -> tuple[Floats, Floats]:
    """Evenly on a logarithmic scale of both rates, so that the tails keep their detail."""
    if len(false_accepts) <= _POINTS:
        return false_accepts, false_rejects
    along = np.log(false_accepts + 1e-4) - np.log(false_rejects + 1e-4)
    kept = np.unique(
        [0, *np.searchsorted(along, np.linspace(along[0], along[-1], _POINTS)), len(along) - 1]
    )
    return false_accepts[kept], false_rejects[kept]


def _errors(genuine: Bools, accepted: Bools) -> Errors:
    return Errors(
        *(int(each.sum()) for each in (accepted & ~genuine, ~genuine, ~accepted & genuine, genuine))
    )


def _share(part: float, whole: int) -> str:
    return f"{part / whole:.2%}" if whole else "–"


def _settings(workspace: Workspace, session: VerificationRecord) -> Iterator[tuple[str, str]]:
    """As they stood at its end. Its data is told by a digest, since a name can be reused."""
    source, controls = session.source, asdict(read_controls(workspace, session.id))
    settings: dict[str, Any] = asdict(session.settings) | {"rlgui": session.version}
    settings |= {name: value for name, value in controls.items() if value is not None}
    settings["stream"] = source.digest[:8] or "live"
    settings["operator error"] = source.operator_error
    settings["people of"] = "its own" if session.gallery_id == session.id else session.gallery_id
    for name, value in settings.items():
        parts = value.items() if isinstance(value, dict) else [("", value)]
        for part, each in parts:
            yield f"{name} {part}".strip().replace("_", " "), "–" if each is None else str(each)
