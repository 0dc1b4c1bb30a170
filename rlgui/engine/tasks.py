"""Runs many jobs on one thread, a slice of each in turn."""

import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, cast

from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, Result, Waiting
from rlgui.protocol.message import Request

SLICE_SECONDS = 0.01
# Work that is over sooner than this would only flash a progress bar.
_QUIET_SECONDS = 0.15
EVERYTHING, SITES = object(), object()  # things on which jobs take turns


@dataclass(eq=False)
class Task:
    job: Job[Any]
    request: Request[Any] | None = None  # None for the engine's own work
    console: str | None = None  # that is shown its progress
    future: Future[Any] = field(default_factory=Future)  # cancelled by a caller who has gone
    progress: Progress | None = None
    began: float = field(default_factory=time.monotonic)

    @property
    def cancellable(self) -> bool:
        return self.request is not None and self.request.cancellable

    def run_slice(self) -> bool:
        """Returns whether it could go on at once. Its end is raised as `StopIteration`."""
        end = time.monotonic() + SLICE_SECONDS
        while True:
            progress, now = next(self.job), time.monotonic()
            if progress.task and (progress.share is None or now - self.began > _QUIET_SECONDS):
                self.progress = Progress(*progress)
            if isinstance(progress, Waiting):
                return False
            # What comes after an unmeasured step may block, so that is shown first.
            if now >= end or progress.share is None:
                return True

    def reply(self, result: Any) -> None:
        with suppress(InvalidStateError):
            if isinstance(result, BaseException):
                self.future.set_exception(result)
            else:
                self.future.set_result(result)


class Tasks:
    """The tasks that have not ended. Long polls lie apart, since there can be thousands."""

    def __init__(self) -> None:
        self.working: dict[Task, None] = {}
        self.waiting: dict[Task, None] = {}

    def add(self, task: Task) -> None:
        (self.waiting if task.request and task.request.waits else self.working)[task] = None

    def remove(self, task: Task) -> None:
        self.working.pop(task, None)
        self.waiting.pop(task, None)

    def cancel(self, which: Callable[[Task], object], error: RlguiError) -> None:
        for task in list(filter(which, self.working)):
            self.remove(task)
            task.job.close()
            task.reply(error)

    def shown_to(self, console: str) -> Task | None:
        """Returns the console's latest task that has progress to show."""
        theirs = (task for task in reversed(self.working) if task.console == console)
        return next((task for task in theirs if task.progress), None)


class Turns:
    """Keeps long jobs on one thing from overlapping.

    A job on `EVERYTHING` overlaps with none, and no other begins while it waits for its turn.
    """

    def __init__(self) -> None:
        self.taken: set[object] = set()
        self._queued = 0  # jobs on everything
        self._depth = 0  # the turns that the job which is running now holds

    def alone(self, thing: object, job: Job[Result], urgent: bool = False) -> Job[Result]:
        """An `urgent` job only reads the log, and so need not wait for one on everything."""
        # A job that has a turn must be let finish, or the one that waits for it never begins.
        passes, everything = urgent or self._depth > 0, thing is EVERYTHING
        self._queued += everything
        try:
            while (
                self.taken if everything else thing in self.taken or (self._queued and not passes)
            ):
                yield Waiting("Waiting for other work", 0)
            self.taken.add(thing)
            try:
                return (yield from self._holding(job))
            finally:
                self.taken.remove(thing)
        finally:
            self._queued -= everything

    def _holding(self, job: Job[Result]) -> Job[Result]:
        with closing(job):
            while True:
                self._depth += 1
                try:
                    progress = next(job)
                except StopIteration as end:
                    return cast(Result, end.value)
                finally:
                    self._depth -= 1
                yield progress
