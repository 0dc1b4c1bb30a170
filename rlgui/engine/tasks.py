"""Runs many jobs on one thread, a slice of each in turn."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from rlgui.errors import InputError, RlguiError, WorkspaceError
from rlgui.jobs import Job, Progress, Result, Waiting

SLICE_SECONDS = 0.01
# Work that is over sooner than this would only flash a progress bar.
_QUIET_SECONDS = 0.15
EVERYTHING = object()


@dataclass(eq=False)
class Task:
    job: Job[Any]
    console: str | None = None  # that is shown its progress
    reads: bool = False  # only waits for news, and so runs once the log is on disk
    vital: bool = False  # is carried out even while the engine stops
    background: bool = False  # can be cancelled
    group: str | None = None  # of which a console has one at a time
    future: Future[Any] = field(default_factory=Future)
    progress: Progress | None = None
    began: float = field(default_factory=time.monotonic)


class Tasks:
    """A result is held back until `release`, by when its effect has to be on disk."""

    def __init__(self) -> None:
        self.open: list[Task] = []
        self.done: list[tuple[Task, Any]] = []

    def run(self, reads: bool) -> bool:
        """True if one has work left. A fault or a failed write is raised, and a refusal is not."""
        busy = False
        for task in [each for each in self.open if each.reads == reads]:
            busy |= task in self.open and self._slice(task)
        return busy

    def release(self) -> None:
        done, self.done = self.done, []
        for task, result in done:
            task.future.set_result(result)

    def cancel(self, which: Callable[[Task], bool], error: Exception | None = None) -> None:
        for task in list(filter(which, self.open)):
            self.open.remove(task)
            task.job.close()
            if error:
                task.future.set_exception(error)

    def fail(self, error: Exception) -> None:
        """All that may have touched the models or the log."""
        done, self.done = self.done, []
        for task, _ in done:
            task.future.set_exception(error)
        self.cancel(lambda task: not task.reads, error)

    def shown_to(self, console: str) -> Task | None:
        """Its latest task that has progress to show."""
        theirs = (task for task in reversed(self.open) if task.console == console)
        return next((task for task in theirs if task.progress), None)

    def _slice(self, task: Task) -> bool:
        end = time.monotonic() + SLICE_SECONDS
        try:
            while True:
                progress, now = next(task.job), time.monotonic()
                if progress.task and (progress.share is None or now - task.began > _QUIET_SECONDS):
                    task.progress = Progress(*progress)
                if isinstance(progress, Waiting):
                    return False
                # What comes after an unmeasured step may block, so that is shown first.
                if now >= end or progress.share is None:
                    return True
        except StopIteration as ended:
            self.done.append((task, ended.value))
        except OSError as error:
            refusal = InputError(error.filename, f"cannot be used: {error.strerror}")
            task.future.set_exception(refusal)
        except Exception as error:
            if isinstance(error, WorkspaceError) or not isinstance(error, RlguiError):
                task.reads = False  # so that `fail` answers it
                raise
            task.future.set_exception(error)
        self.open.remove(task)
        return False


class Turns:
    """Keeps long jobs on one thing from overlapping. One on `EVERYTHING` overlaps with none."""

    def __init__(self) -> None:
        self.taken: set[object] = set()

    def alone(self, thing: object, job: Job[Result]) -> Job[Result]:
        while self.taken & {thing, EVERYTHING} or (thing is EVERYTHING and self.taken):
            yield Waiting("Waiting for other work", 0)
        self.taken.add(thing)
        try:
            return (yield from job)
        finally:
            self.taken.remove(thing)
