"""What the commands that go through the engine share."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import typer

from rlgui.cli.terminal import run_with_progress, warn
from rlgui.client import Client
from rlgui.client.command import run_session
from rlgui.client.workspace import WorkspaceClient
from rlgui.files import default_workspace
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import Done
from rlgui.protocol.requests.consoles import Finished
from rlgui.protocol.requests.sessions import StartCameras, StartSession
from rlgui.store.export.writers import WriteRow, writing_data


@contextmanager
def engine_of(workspace: Path | None, device: Device | None = None) -> Iterator[Client]:
    client = WorkspaceClient(workspace or default_workspace(), device or Device.AUTO)
    try:
        yield client
    finally:
        warn(*client.close())


def say_done(done: Done) -> None:
    warn(*done.warnings)
    typer.echo(done.text)


def run_to_file(
    client: Client,
    start: StartSession | StartCameras,
    out: tuple[Path, Sequence[str]],
    live: bool,
    stop: threading.Event,
) -> Finished:
    """`out` is the path and its columns."""
    with ExitStack() as opened:
        # A live output is replaced at once, so it waits for the session. Any other is opened
        # first, so that one that cannot be written costs no run.
        write: WriteRow | None = None if live else opened.enter_context(writing_data(*out))

        def take(rows: list[list[Any]]) -> None:
            nonlocal write
            write = write or opened.enter_context(writing_data(*out, live=True))
            for row in rows:
                write(row)

        return run_with_progress(run_session(client, start, take, warn, stop))
