"""Gives a stream's frames the time on this machine's clock at which they were taken."""

from math import inf

_BACK_SECONDS, _AHEAD_SECONDS = 1.0, 5.0
_MOST_DRIFT = 0.002  # seconds a second, by which a camera's clock may be slow
_LATE_SECONDS, _GIVEN_UP_SECONDS = 2.0, 10.0


class StreamClock:
    """A camera's stamps give the spacing, and the frame that came soonest gives the zero.

    So a frame that was held up keeps its true time, however slowly the delay has built up.
    """

    def __init__(self) -> None:
        self._zero, self._punctual_at = inf, inf
        self._last: tuple[float, float] | None = None

    def note(self, stamp: float, arrival: float) -> bool:
        """Takes in a packet's times. Returns whether the camera's clock has jumped."""
        last, self._last = self._last or (stamp, arrival), (stamp, arrival)
        step, waited = stamp - last[0], max(arrival - last[1], 0)
        # A reader that skips catches up quickly. If it does not, it is the camera that lost time.
        has_lost_time = arrival > self._punctual_at + _GIVEN_UP_SECONDS
        jumped = has_lost_time or not -_BACK_SECONDS <= step <= waited + _AHEAD_SECONDS
        self._zero = min(inf if jumped else self._zero + _MOST_DRIFT * waited, arrival - stamp)
        if not self.is_late(stamp, arrival):
            self._punctual_at = arrival
        return jumped

    def time_of(self, stamp: float) -> float:
        return stamp + self._zero

    def is_late(self, stamp: float, arrival: float) -> bool:
        return arrival - self.time_of(stamp) > _LATE_SECONDS
