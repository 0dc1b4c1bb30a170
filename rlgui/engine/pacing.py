"""Lets samples through at a steady rate, and measures the rate reached."""

import time
from collections import deque

_MEASURED_OVER_SECONDS = 2.0
_CATCH_UP_SECONDS = 0.1


class Pacer:
    def __init__(self) -> None:
        self.per_second = 4.0
        self._last = 0.0
        self._times: deque[float] = deque(maxlen=2000)

    def seconds_to_next(self) -> float:
        return self._last + 1 / self.per_second - time.monotonic()

    def passed(self) -> None:
        now = time.monotonic()
        # A short delay is made up for; a pause must not end in a burst.
        late = -self.seconds_to_next()
        self._last = now - late if 0 < late < _CATCH_UP_SECONDS else now
        self._times.append(now)

    def measured(self) -> float:
        while self._times and time.monotonic() - self._times[0] > _MEASURED_OVER_SECONDS:
            self._times.popleft()
        if len(self._times) < 2:
            return float(len(self._times)) * min(self.per_second, 1.0)
        return (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-3)


class Every:
    """A call returns true at most once in a period."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next = 0.0

    def __call__(self) -> bool:
        now = time.monotonic()
        if now < self._next:
            return False
        self._next = now + self._seconds
        return True
