"""Numbers a video's packets, and gives each a time on a clock that only runs forward.

Recorders' own clocks jump, repeat and go missing, and seeking by them lands anywhere. So a frame is
known by its packet's number, and has the same time however it was reached.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import av
import numpy as np
from scipy.ndimage import maximum_filter1d

from rlgui.arrays import Floats, Ints

LEAST_STEP = 0.002  # seconds between two frames, since times are kept to the millisecond
MOST_REORDERED = 16  # packets by which a frame can be stored ahead of its turn
_JITTER_SECONDS, _JUMP_SECONDS = 0.5, 5.0

Packet: TypeAlias = "av.Packet[av.VideoStream]"


@dataclass(frozen=True)
class PacketIndex:
    times: Floats  # of each packet's frame, in the order of the file
    stamps: Floats  # as the file has them, for seeking
    keys: Ints  # the packets at which decoding can begin
    numbers: dict[tuple[int, int], int]  # of those, by their place in the file and their size
    in_order: bool  # the times are only the slots that frames take as they are decoded
    jumps: tuple[float, ...]  # the times at which the file's clock went back
    as_stamped: bool  # the times are the file's own

    @classmethod
    def of(cls, packets: Iterable[Packet], rate: float, reorders: bool) -> "PacketIndex":
        """A file that `reorders` stores frames out of turn, and does not say when each is shown."""
        rows, numbers = [], {}
        for number, packet in enumerate(packets):
            own = [np.nan if at is None else at for at in (packet.pts, packet.dts)]
            rows.append((*own, packet.is_keyframe, float(packet.time_base or 1)))
            if packet.is_keyframe and packet.pos is not None:
                numbers[packet.pos, packet.size] = number
        table = np.array(rows, float)
        shown, decoded = (table[:, :2] * table[:, 3:]).T
        steps = np.diff(decoded)
        step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1 / rate
        stamps = _filled(decoded, step)
        clock, jumps = _steadied(stamps, step)
        in_order = reorders or bool(np.isnan(shown).any())
        times = clock if in_order else clock + _delays(shown, stamps, step)
        order, spacing = np.argsort(times, kind="stable"), LEAST_STEP * np.arange(len(times))
        slots = np.maximum.accumulate(times[order] - spacing) + spacing
        times = slots if in_order else slots[np.argsort(order)]
        keys = np.union1d(np.flatnonzero(table[:, 2]), [0])
        as_stamped = not in_order and bool(np.abs(times - shown).max() < LEAST_STEP)
        return cls(times, stamps, keys, numbers, in_order, tuple(times[jumps].tolist()), as_stamped)

    def start_for(self, time: float) -> int:
        """Returns the packet from which to decode so as to reach the frame of that time."""
        before = np.flatnonzero(self.times[self.keys] <= time).max(initial=0)
        # Frames that take their slots in turn can be counted only from a whole group of them.
        return int(self.keys[max(before - 2, 0) if self.in_order else before])


def _filled(stamps: Floats, step: float) -> Floats:
    """A packet with no stamp lies a step from its neighbour."""
    places, known = np.arange(len(stamps)), np.flatnonzero(~np.isnan(stamps))
    if not len(known):
        return places * step
    nearest = known[(np.searchsorted(known, places, "right") - 1).clip(0)]
    return np.asarray(stamps[nearest] + (places - nearest) * step)


def _steadied(stamps: Floats, step: float) -> tuple[Floats, list[int]]:
    """Returns the clock without its jumps back, and the packets at which those were.

    A jump forward is kept, as a pause in recording, unless the clock later jumps back by as much.
    """
    leaps = np.diff(stamps, prepend=stamps[0])
    steps, unmatched = leaps.copy(), list[int]()
    for at in np.flatnonzero((leaps < -_JITTER_SECONDS) | (leaps > _JUMP_SECONDS)).tolist():
        if unmatched and abs(leaps[unmatched[-1]] + leaps[at]) < 4 * step + _JITTER_SECONDS:
            steps[[unmatched.pop(), at]] = step
        else:
            unmatched.append(at)
    jumps = [at for at in unmatched if leaps[at] < 0]
    steps[jumps] = step
    return stamps[0] + np.cumsum(steps), jumps


def _delays(shown: Floats, decoded: Floats, step: float) -> Floats:
    """Returns how long after its decoding each frame is shown. A wild delay becomes the usual."""
    delays = shown - decoded
    soon = maximum_filter1d(decoded, 2 * MOST_REORDERED + 1, mode="nearest")
    soon[-2:] = np.inf  # the last frames may follow a pause that no later packet shows
    wild = (delays < -_JITTER_SECONDS) | (shown > soon + _JUMP_SECONDS + MOST_REORDERED * step)
    return np.where(wild, np.median(delays), delays)
