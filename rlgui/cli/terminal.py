"""Progress and warnings on standard error."""

import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

import typer

from rlgui.jobs import Job, Result


def run_with_progress(job: Job[Result]) -> Result:
    """The bar shows only on a terminal, so that a script's log stays clean."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with (
        closing(job),
        Progress(
            console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        ) as bar,
    ):
        name, task = "Starting", bar.add_task("Starting", total=None)
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                result: Result = end.value
                return result
            if progress.task != name:
                bar.remove_task(task)
                name, task = progress.task, bar.add_task(escape(progress.task), total=None)
            if progress.share is not None:
                bar.update(task, total=1, completed=progress.share)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[" ".join(str(cell).split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def warn(*warnings: str) -> None:
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)


@contextmanager
def stoppable(live: bool) -> Iterator[threading.Event]:
    """A live run has no other end, so Ctrl+C asks it to stop. A second one breaks it off."""
    stop = threading.Event()

    def ask_to_stop(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if live else ()
    before = {number: signal.signal(number, ask_to_stop) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
