"""Gives a stream's frames the time on this machine's clock at which they were taken."""

from collections import deque

_WINDOW_SECONDS = 10.0
_BACK_SECONDS, _AHEAD_SECONDS = 1.0, 5.0


class StreamClock:
    """A camera's stamps give the spacing, and the frame that lately came soonest gives the zero.

    So a frame that was held up keeps its true time, and a camera's drift does not add up.
    """

    def __init__(self) -> None:
        self._delays: deque[tuple[float, float]] = deque()  # each with its arrival; they rise
        self._last: tuple[float, float] | None = None

    def note(self, stamp: float, arrival: float) -> bool:
        """Takes in a packet's times. Returns whether the camera's clock has jumped."""
        last, self._last = self._last or (stamp, arrival), (stamp, arrival)
        step, waited = stamp - last[0], max(arrival - last[1], 0)
        if jumped := not -_BACK_SECONDS <= step <= waited + _AHEAD_SECONDS:
            self._delays.clear()
        while self._delays and self._delays[-1][1] >= arrival - stamp:
            self._delays.pop()
        self._delays.append((arrival, arrival - stamp))
        while self._delays[0][0] < arrival - _WINDOW_SECONDS:
            self._delays.popleft()
        return jumped

    def time_of(self, stamp: float) -> float:
        return stamp + self._delays[0][1]
