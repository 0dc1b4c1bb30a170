"""Warnings about samples that can be read, and will serve badly."""

import math
from collections.abc import Sequence

import numpy as np

from rlgui.arrays import Floats
from rlgui.names import counted, listed
from rlgui.protocol.verify.flags import FEW_PEOPLE, samples_wanted
from rlgui.verify.ranges import Ranges

LEAST_ROWS = 3  # from which to tell a stream's units


def distinct(samples: Floats) -> int:
    return len(np.unique(samples, axis=0))


def thin_enrolment(counts: dict[str, int], people: int) -> list[str]:
    """`counts` are of the newcomers' distinct samples, and `people` is everyone enrolled."""
    wanted = samples_wanted(people)
    if not (thin := {name: count for name, count in counts.items() if count < wanted}):
        return []
    few = ", and too few people to compare" if people < FEW_PEOPLE else ""
    return [
        f"The enrolment of {listed(list(thin))} is too thin: as few as "
        f"{counted(min(thin.values()), 'distinct sample')}{few}. Expect many errors at first. "
        f"Enrol each person on at least {wanted} samples."
    ]


def other_units(ranges: Ranges, rows: Sequence[Floats], features: Sequence[str]) -> list[str]:
    if len(rows) < LEAST_ROWS or not (ratios := ranges.out_of_scale(np.array(rows))):
        return []
    power = round(float(np.median([math.log10(ratio) for ratio in ratios.values()])))
    size = f"roughly {10.0 ** abs(power):,.0f} times" if 0 < abs(power) < 10 else "far"
    return [
        f"The stream seems to be in other units than the enrolment: its values are {size} too "
        f"{'large' if power >= 0 else 'small'} in {listed([features[at] for at in ratios])}. "
        "Convert one of them."
    ]
