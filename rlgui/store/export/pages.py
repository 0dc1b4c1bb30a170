"""Fills the templates in resources/reports. Users' text stays text in them."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from rlgui.charts import Chart, ChartLine, draw
from rlgui.files import replacing
from rlgui.names import counted, local_time
from rlgui.protocol.requests.sessions import PERSON_COLUMNS


class Picture(NamedTuple):
    title: str
    svg: str  # in base 64


def render(report: str, **content: Any) -> str:
    loader = PackageLoader("rlgui_resources", "reports")
    pages = Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=StrictUndefined)
    pages.filters["moment"] = local_time
    pages.filters["thousands"] = lambda cell: f"{cell:,}" if type(cell) is int else cell
    pages.globals.update(PERSON_COLUMNS=PERSON_COLUMNS, counted=counted)
    return pages.get_template(f"{report}.html").render(content)


def write_page(path: Path, content: str) -> None:
    with replacing(path) as draft:
        draft.write_text(content, encoding="utf-8", errors="replace")


def picture(simulated: bool, chart: Chart, lines: dict[str, ChartLine]) -> Picture | None:
    known = {name: np.isfinite(line.y) for name, line in lines.items()}
    lines = {
        n: ChartLine(x[known[n]], y[known[n]]) for n, (x, y, _) in lines.items() if known[n].any()
    }
    if simulated:
        chart = chart._replace(title=f"{chart.title} (simulated data)")
    return (
        Picture(chart.title, base64.b64encode(draw(chart, lines).encode()).decode())
        if lines
        else None
    )
