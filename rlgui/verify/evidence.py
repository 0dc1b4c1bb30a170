"""How a sample compares with the claimed person's usual ones, in terms that need no model."""

import numpy as np

from rlgui.arrays import Floats
from rlgui.protocol.verify.cards import Evidence
from rlgui.verify.memory import SLOTS, Memory, SampleKind

# The 10th to the 90th percentile of a normal spans this many standard deviations.
_BAND_IN_DEVIATIONS = 2.563


def compare(memory: Memory, person: int, values: Floats) -> Evidence:
    low, usual, high = np.percentile(memory.genuine_values(person), [10, 50, 90], axis=0)
    # A feature that never varies for this person still needs a scale to be drawn on.
    floor = np.maximum(0.01 * np.abs(usual), 1e-9)
    spread = np.where(high > low, (high - low) / _BAND_IN_DEVIATIONS, floor)
    return Evidence(values, low, usual, high, spread)


def lookalikes(memory: Memory, person: int, evidence: Evidence, count: int) -> list[int]:
    """The other people whose mean lies nearest to the sample."""
    filled = memory.filled[:, SLOTS[SampleKind.GENUINE]].astype(float)
    totals = (filled[:, None] @ memory.values[:, SLOTS[SampleKind.GENUINE]])[:, 0]
    means = totals / filled.sum(1, keepdims=True)
    distances = (np.abs(means - evidence.values) / evidence.spread).sum(1)
    people = memory.people
    return [people[row] for row in distances.argsort() if people[row] != person][:count]


def drift(memory: Memory, person: int) -> float:
    """How far the person's remembered samples lie from their enrolment, in their own spreads."""
    remembered = memory.genuine_values(person)
    spread = remembered.std(0)
    moved = remembered.mean(0) - memory.enrolled_mean[memory.rows[person]]
    shifts = np.divide(moved, spread, np.zeros_like(moved), where=np.ptp(remembered, axis=0) > 0)
    return float(np.sqrt((shifts**2).mean()))
