"""One session as a web page that needs no other file, and no network."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

import numpy as np

from rlgui.charts import Chart, ChartLine, draw
from rlgui.files import replacing
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import SessionRecord
from rlgui.store import reports
from rlgui.store.export.selecting import pseudonyms
from rlgui.store.reid.log import ReidLog
from rlgui.store.verify import people
from rlgui.store.workspace import Workspace

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a2130; max-width: 760px; margin: 2em auto }
table { border-collapse: collapse } img { max-width: 100% } mark { padding: 0 .4em }
th, td { text-align: left; padding: .2em 1.2em .2em 0; border-bottom: 1px solid #dde2e9 }
"""
_Show = Callable[[str], str]


def write_report(workspace: Workspace, session: SessionRecord, path: Path, hide: bool) -> None:
    show: _Show = pseudonyms(workspace) if hide else str
    title = escape(f"Session {session.id}" + ("" if hide else f": {session.title}"))
    details = _verification if session.kind == SessionKind.VERIFY else _matching
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f"<style>{_STYLE}</style><h1>{title}</h1>",
        "<p><mark>Simulated data</mark></p>" * session.simulated,
        _table("Summary", (), _summary(workspace, session)),
        *details(workspace, session, show),
        _table(
            "Operators",
            ("Name", "Answers", "Corrections", "For a second look"),
            ((show(name), *counts) for name, *counts in people.operators(workspace, session.id)),
        ),
    ]
    with replacing(path) as draft:
        draft.write_text("\n".join(parts), encoding="utf-8", errors="replace")


def _summary(workspace: Workspace, session: SessionRecord) -> Iterator[Sequence[object]]:
    summary, settings = reports.summarise(workspace, session), session.settings
    yield "Started", session.started_at
    yield (
        "Method",
        f"{settings['profile']} profile, seed {settings['seed']}, rlgui {session.version}",
    )
    names = "Checked", "Asked", "Waiting", "Corrected", "Not scored"
    yield from zip(names, summary.tally, strict=True)
    if summary.judged:
        basis = "by the truth" if summary.judged_by_truth else f"of {summary.judged:,} answered"
        yield "Right before any answer", f"{1 - summary.errors / summary.judged:.1%} {basis}"


def _verification(workspace: Workspace, session: SessionRecord, show: _Show) -> Iterator[str]:
    trends = reports.trends(workspace, session)
    rates = {
        "False accepts": trends.false_accepts,
        "False rejects": trends.false_rejects,
        "Asked": trends.asked,
    }
    basis = "by the truth" if trends.judged_by_truth else "among answered samples"
    lines = {name: ChartLine(trends.positions, values) for name, values in rates.items()}
    yield _picture(session, Chart(f"Errors {basis}", "Sample", "Share"), lines)
    lines = {
        "Loss": ChartLine(trends.answers, trends.loss),
        "Reward": ChartLine(trends.answers, trends.reward),
    }
    yield _picture(session, Chart("The DQN", "Answer", ""), lines)
    alerts = people.alerts(workspace, session.id)
    yield _table(
        "Alerts",
        ("Time", "Person", "Alert"),
        ((at, show(name), why.label) for at, name, why in alerts),
    )
    yield _table(
        "People",
        ("Name", "Enrolled with", "Claims", "Rejected", "Answered"),
        (
            (show(each.name), each.enrolled, each.claims, each.rejected, each.answered)
            for each in people.list_people(workspace, session.id)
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
        yield _picture(session, Chart(title, "Queries, from the highest", ""), lines)
    yield _table(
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


def _picture(session: SessionRecord, chart: Chart, lines: dict[str, ChartLine]) -> str:
    known = {name: np.isfinite(line.y) for name, line in lines.items()}
    lines = {
        n: ChartLine(x[known[n]], y[known[n]]) for n, (x, y, _) in lines.items() if known[n].any()
    }
    if not lines:
        return ""
    chart = chart._replace(title=chart.title + " (simulated data)" * session.simulated)
    encoded = base64.b64encode(draw(chart, lines).encode()).decode()
    return f'<img alt="{escape(chart.title)}" src="data:image/svg+xml;base64,{encoded}">'


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (f"{cell:,}" if type(cell) is int else str(cell) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "\n".join(line("td", row) for row in rows)
    return body and f"<h2>{title}</h2><table>{line('th', header)}\n{body}</table>"
