"""Gathers what the reports on one session and on several show."""

from typing import Any, cast

import numpy as np

from rlgui.charts import Chart, ChartLine
from rlgui.jobs import finish
from rlgui.protocol.requests.sessions import Comparison
from rlgui.protocol.sessions import CameraRecord, SessionRecord, VerificationRecord
from rlgui.store.desk.alerts import alerts_of
from rlgui.store.export.pages import Picture, picture, render
from rlgui.store.export.selection import pseudonyms
from rlgui.store.reid.log import ReidLog
from rlgui.store.summaries import read_trends, summarise
from rlgui.store.verify.evaluation import compare
from rlgui.store.verify.people import list_people, operators
from rlgui.store.workspace import Workspace


def session_page(workspace: Workspace, session: SessionRecord, pseudonymised: bool) -> str:
    verifies = isinstance(session, VerificationRecord)
    return render(
        "session",
        session=session,
        pseudonymised=pseudonymised,
        show=pseudonyms(workspace) if pseudonymised else str,
        summary=summarise(workspace, session),
        operators=operators(workspace, session.id),
        **(_verification if verifies else _cameras)(workspace, cast(Any, session)),
    )


def comparison_page(comparison: Comparison, simulated: bool) -> str:
    return render(
        "comparison", comparison=comparison, curves=_curves(comparison, simulated), show=str
    )


def _curves(comparison: Comparison, simulated: bool) -> list[Picture | None]:
    roc = {e.name: ChartLine(e.false_accepts, 1 - e.false_rejects) for e in comparison.evaluations}
    det = {e.name: ChartLine(e.false_accepts, e.false_rejects) for e in comparison.evaluations}
    return [
        picture(simulated, Chart("ROC", "False accepts", "Genuine claims accepted"), roc),
        picture(simulated, Chart("DET", "False accepts", "False rejects", "probit", "probit"), det),
    ]


def _verification(workspace: Workspace, session: VerificationRecord) -> dict[str, Any]:
    trends, simulated = read_trends(workspace, session), session.simulated
    rates = {
        "False accepts": ChartLine(trends.positions, trends.false_accepts),
        "False rejects": ChartLine(trends.positions, trends.false_rejects),
        "Asked": ChartLine(trends.positions, trends.asked),
    }
    learning = {
        "Loss": ChartLine(trends.answers, trends.loss),
        "Reward": ChartLine(trends.answers, trends.reward),
    }
    basis = "by the truth" if trends.judged_by_truth else "among answered samples"
    comparison = finish(compare(workspace, [session.id])) if session.source.has_truth else None
    return {
        "charts": [
            picture(simulated, Chart(f"Errors {basis}", "Sample", "Share"), rates),
            picture(simulated, Chart("The DQN", "Answer", ""), learning),
        ],
        "comparison": comparison,
        "curves": comparison and _curves(comparison, simulated),
        "alerts": alerts_of(workspace, session.id)[::-1],
        "people": list_people(workspace, session.gallery_id, session.id),
    }


def _cameras(workspace: Workspace, session: CameraRecord) -> dict[str, Any]:
    queries, charts = list(ReidLog(workspace, session.id).queries().values()), []
    for title, values in (
        ("Images a pair", [q.images for q in queries]),
        ("Doubt", [q.doubt for q in queries]),
    ):
        line = ChartLine(np.arange(len(queries)) + 1.0, np.sort(values)[::-1])
        charts.append(
            picture(session.simulated, Chart(title, "Queries, from the highest", ""), {title: line})
        )
    return {"charts": charts, "queries": queries}
