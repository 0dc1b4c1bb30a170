"""Long work is a generator that yields its progress, so that its driver can slice or drop it."""

from collections.abc import Generator, Iterable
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


def finish(job: Job[Result]) -> Result:
    """Run a job to its end and return its result."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: Result = end.value
            return result
