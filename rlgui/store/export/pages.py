"""The parts of a web page that needs no other file, and no network. Users' text stays text."""

import base64
from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape
from pathlib import Path

import numpy as np

from rlgui.charts import Chart, ChartLine, draw
from rlgui.files import replacing

# Without colours of text, and in pixels, so that the console can show a page too.
_STYLE = """
body { font-family: system-ui, sans-serif; max-width: 900px; margin: 16px auto }
table { border-collapse: collapse } img { max-width: 100% } mark { padding: 0 6px }
th, td { text-align: left; padding: 3px 18px 3px 0; border-bottom: 1px solid #a9b2bf }
h1 { font-size: x-large } h2 { font-size: large; margin: 20px 0 4px 0 }
"""


def page(title: str, parts: Iterable[str]) -> str:
    head = (
        f'<head><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style></head>'
    )
    return "\n".join(
        [f'<!doctype html><html lang="en">{head}<body><h1>{escape(title)}</h1>', *parts]
    )


def write_page(path: Path, content: str) -> None:
    with replacing(path) as draft:
        draft.write_text(content, encoding="utf-8", errors="replace")


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def moment(iso: str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    """In this machine's time zone."""
    return datetime.fromisoformat(iso).astimezone().strftime(form)


def picture(simulated: bool, chart: Chart, lines: dict[str, ChartLine]) -> str:
    known = {name: np.isfinite(line.y) for name, line in lines.items()}
    lines = {
        n: ChartLine(x[known[n]], y[known[n]]) for n, (x, y, _) in lines.items() if known[n].any()
    }
    if not lines:
        return ""
    chart = chart._replace(title=chart.title + " (simulated data)" * simulated)
    encoded = base64.b64encode(draw(chart, lines).encode()).decode()
    return f'<img alt="{escape(chart.title)}" src="data:image/svg+xml;base64,{encoded}">'


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (f"{cell:,}" if type(cell) is int else str(cell) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "\n".join(line("td", row) for row in rows)
    return body and f"<h2>{escape(title)}</h2><table>{line('th', header)}\n{body}</table>"
