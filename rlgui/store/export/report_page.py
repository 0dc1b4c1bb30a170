"""One session as a web page that needs no other file, and no network."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from rlgui.charts import Chart, ChartLine
from rlgui.jobs import finish
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import SessionRecord
from rlgui.store.desk.alerts import alerts_of
from rlgui.store.export.comparison_page import comparison_parts
from rlgui.store.export.pages import page, picture, table, write_page
from rlgui.store.export.selecting import pseudonyms
from rlgui.store.reid.log import ReidLog
from rlgui.store.sessions import read_trends, summarise
from rlgui.store.verify import people
from rlgui.store.verify.evaluation import compare
from rlgui.store.workspace import Workspace

_Show = Callable[[str], str]


def write_report(workspace: Workspace, session: SessionRecord, path: Path, hide: bool) -> None:
    show: _Show = pseudonyms(workspace) if hide else str
    title = f"Session {session.id}" + ("" if hide else f": {session.title}")
    details = _verification if session.kind == SessionKind.VERIFY else _matching
    parts = [
        "<p><mark>Simulated data</mark></p>" * session.simulated,
        table("Summary", (), _summary(workspace, session)),
        *details(workspace, session, show),
        table(
            "Operators",
            ("Name", "Answers", "Corrections", "For a second look"),
            ((show(name), *counts) for name, *counts in people.operators(workspace, session.id)),
        ),
    ]
    write_page(path, page(title, parts))


def _summary(workspace: Workspace, session: SessionRecord) -> Iterator[Sequence[object]]:
    summary, settings = summarise(workspace, session), session.settings
    yield "Started", session.started_at
    yield (
        "Method",
        f"{settings['profile']} profile, seed {settings['seed']}, rlgui {session.version}",
    )
    if session.source.get("made_up"):
        yield "Claims", "The table had none, so rlgui made them up, with some false ones"
    names = "Checked", "Asked", "Waiting", "Corrected", "Not scored"
    yield from zip(names, summary.tally[: len(names)], strict=True)
    if summary.tally.unused:
        yield "Not needed by their episodes", summary.tally.unused
    if summary.judged:
        basis = "by the truth" if summary.judged_by_truth else f"of {summary.judged:,} answered"
        yield "Right before any answer", f"{1 - summary.errors / summary.judged:.1%} {basis}"


def _verification(workspace: Workspace, session: SessionRecord, show: _Show) -> Iterator[str]:
    trends = read_trends(workspace, session)
    rates = {
        "False accepts": trends.false_accepts,
        "False rejects": trends.false_rejects,
        "Asked": trends.asked,
    }
    basis = "by the truth" if trends.judged_by_truth else "among answered samples"
    lines = {name: ChartLine(trends.positions, values) for name, values in rates.items()}
    yield picture(session.simulated, Chart(f"Errors {basis}", "Sample", "Share"), lines)
    lines = {
        "Loss": ChartLine(trends.answers, trends.loss),
        "Reward": ChartLine(trends.answers, trends.reward),
    }
    yield picture(session.simulated, Chart("The DQN", "Answer", ""), lines)
    if session.source["has_truth"]:
        yield from comparison_parts(
            finish(compare(workspace, [session.id])), session.simulated, show
        )
    yield table(
        "Alerts",
        ("Time", "Person", "Alert"),
        (
            (each.at, show(each.name), each.alarm.label)
            for each in alerts_of(workspace, session.id)[::-1]
        ),
    )
    yield table(
        "People",
        ("Name", "Enrolled with", "Claims", "Rejected", "Answered"),
        (
            (show(each.name), each.enrolled, each.claims, each.rejected, each.answered)
            for each in people.list_people(workspace, session.roster, session.id)
        ),
    )


def _matching(workspace: Workspace, session: SessionRecord, show: _Show) -> Iterator[str]:
    queries = list(ReidLog(workspace, session.id).queries().values())
    order = np.arange(len(queries)) + 1.0
    for title, values in (
        ("Images a pair", [query.images for query in queries]),
        ("Doubt", [query.doubt for query in queries]),
    ):
        lines = {title: ChartLine(order, np.sort(values)[::-1])}
        yield picture(session.simulated, Chart(title, "Queries, from the highest", ""), lines)
    yield table(
        "Queries",
        ("Query", "Best candidate", "Agent", "Images", "Answer", "Confirmed"),
        (
            (
                *(show(query.best.query_name), show(query.best.gallery_name)),
                *(query.best.decision.label, query.best.images, query.outcome or ""),
                ", ".join(map(show, query.confirmed)),
            )
            for query in queries
        ),
    )
