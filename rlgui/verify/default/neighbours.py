"""Finds a point's nearest remembered samples: the person's own, and everyone else's."""

import numpy as np

from rlgui.arrays import Floats
from rlgui.verify.compiled import vectorised
from rlgui.verify.memory import SLOTS, SampleKind

_NEIGHBOURS = 3
_OWN, _OTHERS = 0, 1
_END = SLOTS[SampleKind.SUSPECTS].stop
_GENUINE_END, _IMPOSTORS_END = SLOTS[SampleKind.GENUINE].stop, SLOTS[SampleKind.IMPOSTORS].stop


@vectorised
def neighbours(distances: Floats, mine: int, generated: Floats) -> tuple[float, float, int, float]:
    """The mean squared distance to the nearest few samples of row `mine`, and of the others.

    Then the row with the nearest genuine sample, and the least distance to any remembered one.
    """
    if distances.shape[1] != _END:
        raise ValueError("The memory has another size.")
    least = np.full((2, _NEIGHBOURS), np.inf)
    for value in generated:
        _keep(least, _OTHERS, value)
    # Floats that are not negative order as their bits do, and integers compare many at a time.
    bits, lowest = distances.view(np.int32), np.empty((len(distances), 2), np.int32)
    for row in range(len(distances)):
        genuine = strangers = np.int32(2**31 - 1)
        for slot in range(_GENUINE_END):
            genuine = min(genuine, bits[row, slot])
        for slot in range(_GENUINE_END, _END):
            strangers = min(strangers, bits[row, slot])
        lowest[row, 0], lowest[row, 1] = genuine, strangers
    smallest = lowest.view(np.float32)
    for row in np.argsort(smallest[:, 0]):
        if row == mine or min(smallest[row, 0], smallest[row, 1]) < least[_OTHERS, -1]:
            # A person's own suspects never count against them: a new habit would lock them out.
            for slot in range(_IMPOSTORS_END if row == mine else _END):
                side = _OWN if row == mine and slot < _GENUINE_END else _OTHERS
                if distances[row, slot] < least[side, -1]:
                    _keep(least, side, distances[row, slot])
    own, others = [max(side[side < np.inf].mean(), 1e-3) for side in least]
    return own, others, int(smallest[:, 0].argmin()), float(smallest.min())


@vectorised
def _keep(least: Floats, side: int, value: float) -> None:
    """Keeps one side of `least` the few smallest so far, in order."""
    for at in range(_NEIGHBOURS):
        if value < least[side, at]:
            least[side, at], value = value, least[side, at]
