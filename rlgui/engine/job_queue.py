"""Jobs that run a slice at a time between commands."""

import time

from rlgui.jobs import Job, Progress

_SLICE_SECONDS = 0.01


class JobQueue:
    """The newest job goes first: it is the one that the operator is waiting for."""

    def __init__(self) -> None:
        self._jobs: list[Job[None]] = []

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def start(self, job: Job[None]) -> None:
        self._jobs.append(job)

    def advance(self) -> Progress | None:
        """None if there is no job, or it has just ended. One that raises is dropped."""
        if not self._jobs:
            return None
        job, end = self._jobs.pop(), time.monotonic() + _SLICE_SECONDS
        for progress in job:
            if time.monotonic() >= end:
                self._jobs.append(job)
                return progress
        return None

    def finish(self) -> Job[None]:
        while self._jobs:
            yield from self._jobs.pop()

    def cancel(self) -> None:
        self._jobs.pop().close()

    def clear(self) -> None:
        while self._jobs:
            self.cancel()
