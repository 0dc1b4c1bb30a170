"""Progress and warnings on standard error."""

from collections.abc import Iterable
from contextlib import closing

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
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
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


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)
