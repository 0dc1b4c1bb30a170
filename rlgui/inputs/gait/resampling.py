"""Puts unevenly timed readings on an even grid, in stretches that have no gap."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.inputs.gait.features import RATE, WINDOW_SECONDS

GAP_SECONDS = 0.2
# Readings closer than this share of the usual step were rounded to one time, or sent in one burst.
_TIE = 0.25
# Readings that would each have to give more points of the grid are too sparse to show a walk.
_MOST_POINTS = 20


class EvenStretch(NamedTuple):
    start: float
    rate: float
    readings: Floats


def usual_step(times: Floats) -> float:
    """Measured across many readings, which evens out rounding and bursts."""
    span = min(max(len(times) // 20, 1), 400)
    steps = (times[span:] - times[:-span]) / span
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def even_stretches(seconds: Floats, readings: Floats) -> Iterator[EvenStretch]:
    """`seconds` must not fall. A stretch too short for a window is left out."""
    # scipy.interpolate is slow to import, and a recording with no times need not wait for it.
    from scipy.interpolate import CubicSpline

    # An app that logs several sensors repeats one's reading whenever another reports.
    fresh = np.r_[True, (readings[1:] != readings[:-1]).any(1)]
    seconds, readings = seconds[fresh], readings[fresh]
    if not (step := usual_step(seconds)):
        return
    firsts = np.flatnonzero(np.r_[True, np.diff(seconds) > _TIE * step])
    counts = np.diff(firsts, append=len(seconds))
    places, times = firsts + (counts - 1) / 2, np.add.reduceat(seconds, firsts) / counts
    expected = np.diff(places) * step
    gaps = np.flatnonzero(np.diff(times) - expected > np.maximum(GAP_SECONDS, expected)) + 1
    for ties in np.split(np.arange(len(firsts)), gaps):
        rows = np.arange(firsts[ties[0]], firsts[ties[-1]] + counts[ties[-1]])
        if len(ties) < 4 or times[ties[-1]] - times[ties[0]] < WINDOW_SECONDS - 1:
            continue
        # A gap may have cut the ties at either end short, which would shift their middles.
        whole = ties[int(counts[ties[0]] > 1) : len(ties) - int(counts[ties[-1]] > 1)]
        spread = _spread(rows, places[whole], times[whole], step)
        rate = RATE * math.ceil(0.98 / (step * RATE))
        if (points := (spread[-1] - spread[0]) * rate) > _MOST_POINTS * len(rows):
            continue
        grid = spread[0] + np.arange(round(points) + 1) / rate
        yield EvenStretch(max(spread[0], 0.0), rate, CubicSpline(spread, readings[rows])(grid))


def _spread(rows: Ints, places: Floats, times: Floats, step: float) -> Floats:
    """A time for each row, from the middle of each run of ties."""
    beyond = rows - rows.clip(places[0], places[-1])
    return np.asarray(np.interp(rows, places, times) + beyond * step)
