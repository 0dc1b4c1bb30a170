"""Long work is a generator that yields its progress, so that its driver can slice or drop it."""

import atexit
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, wait
from contextlib import closing
from typing import NamedTuple, TypeAlias, TypeVar

_THREAD, _LAST_STEP_SECONDS = "rlgui-job", 2.0
_POLL_SECONDS = 0.002  # short, since a door's claim may be waiting for the same thread

Result = TypeVar("Result")


class Progress(NamedTuple):
    task: str
    share: float | None = None  # None while it cannot be told


class Waiting(Progress):
    """From a job that has nothing to do until something else has happened."""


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


def aside(job: Job[Result]) -> Job[Result]:
    """Runs a job on a thread of its own, and only waits for it. Closing this stops that."""
    stop, latest = threading.Event(), Progress("Starting")

    def work() -> Result:
        nonlocal latest
        with closing(job):
            while not stop.is_set():
                try:
                    latest = next(job)
                except StopIteration as end:
                    result: Result = end.value
                    return result
        raise CancelledError

    result = on_a_thread(work)
    try:
        while not result.done():
            yield Waiting(*latest)
    finally:
        stop.set()
    return result.result()


def in_thread(work: Callable[[], Result], progress: Callable[[], Progress]) -> Job[Result]:
    """Waits for a library call that blocks."""
    result = on_a_thread(work)
    while not wait([result], _POLL_SECONDS).done:
        yield progress()
    return result.result()


def on_a_thread(work: Callable[[], Result]) -> Future[Result]:
    """Which does not keep the program open."""
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, name=_THREAD, daemon=True).start()
    return result


@atexit.register
def _let_steps_end() -> None:
    """A thread that is still inside torch when Python ends would abort the program."""
    for thread in threading.enumerate():
        if thread.name == _THREAD:
            thread.join(_LAST_STEP_SECONDS)


def finish(job: Job[Result]) -> Result:
    """Run a job to its end and return its result."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: Result = end.value
            return result
