"""Long work is a generator that yields its progress, so that its driver can slice or drop it."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from typing import NamedTuple, TypeAlias, TypeVar

Result = TypeVar("Result")


class Progress(NamedTuple):
    task: str
    share: float | None = None  # None while it cannot be told


Job: TypeAlias = Generator[Progress, None, Result]


def labelled(task: str, shares: Iterable[float]) -> Job[None]:
    for share in shares:
        yield Progress(task, share)


def reported_as(progress: Progress, job: Job[Result]) -> Job[Result]:
    """Run a small part of some work under the progress of the whole."""
    yield progress
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield progress


def unless(stop: threading.Event, job: Job[Result]) -> Job[Result]:
    """For work that might wait for ever, and is worth nothing until it is whole."""
    while not stop.is_set():
        try:
            yield next(job)
        except StopIteration as end:
            result: Result = end.value
            return result
    job.close()
    raise KeyboardInterrupt


def in_thread(work: Callable[[], Result], progress: Callable[[], Progress]) -> Job[Result]:
    """For a library call that blocks. Its thread does not keep the program open."""
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="rlgui-download", daemon=True).start()
    while not wait([result], 0.02).done:
        yield progress()
    return result.result()


def finish(job: Job[Result]) -> Result:
    """Run a job to its end and return its result."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: Result = end.value
            return result
