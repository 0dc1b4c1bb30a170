"""How a sample compares with the claimed person's usual ones, in terms that need no model."""

from itertools import compress

import numpy as np

from rlgui.arrays import Floats
from rlgui.protocol.inspection import Evidence
from rlgui.verify.records import Record, Role

# The 10th to the 90th percentile of a normal spans this many standard deviations.
_BAND_IN_DEVIATIONS = 2.563


def compare(record: Record, values: Floats, labels: tuple[str, ...]) -> Evidence:
    """Features that are always zero are left out, as the keys are that a password lacks."""
    used = (record.references != 0).any(0) | (values != 0)
    used |= not used.any()
    values, labels = values[used], tuple(compress(labels, used))
    low, usual, high = np.percentile(record.references[:, used], [10, 50, 90], axis=0)
    # A feature that never varies for this person still needs a scale to be drawn on.
    floor = np.maximum(0.01 * np.abs(usual), 1e-9)
    spread = np.where(high > low, (high - low) / _BAND_IN_DEVIATIONS, floor)
    return Evidence(labels, values, low, usual, high, spread)


def drift(record: Record) -> float:
    """Returns how far the person's references lie from their enrolment, in their own spreads."""
    references, enrolled = record.references, record.values[record.roles == Role.ENROLLED]
    moved = references.mean(0) - (enrolled if len(enrolled) else references).mean(0)
    varies = np.ptp(references, axis=0) > 0
    shifts = np.divide(moved, references.std(0), np.zeros_like(moved), where=varies)
    return float(np.sqrt((shifts**2).mean()))
