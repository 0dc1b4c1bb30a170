"""Draws line charts as SVG, for benchmarks and reports."""

import io
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from rlgui.arrays import Floats

Scale = Literal["linear", "log", "probit"]
_PROBIT_TICKS = 0.001, 0.01, 0.05, 0.2, 0.5


class Chart(NamedTuple):
    title: str
    x: str
    y: str
    x_scale: Scale = "linear"
    y_scale: Scale = "linear"


class ChartLine(NamedTuple):
    x: Floats
    y: Floats
    spread: Floats | None = None


def draw(chart: Chart, lines: dict[str, ChartLine]) -> str:
    """The text stays text, in the reader's own font."""
    from matplotlib import colormaps, rc_context
    from matplotlib.figure import Figure

    with rc_context({"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "rlgui"}):
        figure = Figure((7.5, 3.8), layout="constrained")
        axes = figure.add_subplot(title=chart.title, xlabel=chart.x, ylabel=chart.y)
        for at, (name, (x, y, spread)) in enumerate(lines.items()):
            colour, dashes = colormaps["tab10"](at % 10), "-" if at < 10 else "--"
            axes.plot(
                x, y, dashes + ("o" if len(x) < 20 else ""), color=colour, label=name, markersize=4
            )
            if spread is not None:
                axes.fill_between(x, y - spread, y + spread, color=colour, alpha=0.12, linewidth=0)
        for axis, scale in (("x", chart.x_scale), ("y", chart.y_scale)):
            set_scale = getattr(axes, f"set_{axis}scale")
            if scale == "probit":
                set_scale("function", functions=(lambda p: ndtri(np.clip(p, 1e-6, 1 - 1e-6)), ndtr))
                axes.set(**{f"{axis}lim": (5e-4, 0.6), f"{axis}ticks": _PROBIT_TICKS})
            elif scale == "log":
                set_scale("log", subs=(2, 5))
                getattr(axes, f"{axis}axis").set_major_formatter("{x:g}")
                getattr(axes, f"{axis}axis").set_minor_formatter("{x:g}")
        axes.grid(alpha=0.25)
        figure.legend(loc="outside right center", frameon=False, fontsize="small")
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return text.getvalue()
