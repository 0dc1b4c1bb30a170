"""What the commands that go through the engine share."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

import typer

from rlgui.cli.terminal import run_with_progress, warn
from rlgui.client import Client
from rlgui.client.command import run_session
from rlgui.client.workspace import WorkspaceClient
from rlgui.errors import RlguiError
from rlgui.files import default_workspace
from rlgui.protocol import events
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import ConsoleCall, Reply
from rlgui.protocol.requests.claims import Join, Leave
from rlgui.protocol.requests.consoles import StartCameras, StartSession
from rlgui.protocol.requests.people import Done
from rlgui.store.export.writers import WriteRow, writing_data


class Call(Protocol):
    def __call__(self, request: ConsoleCall[Reply]) -> Reply: ...


@contextmanager
def engine_of(workspace: Path | None, device: Device | None = None) -> Iterator[Client]:
    client = WorkspaceClient(workspace or default_workspace(), device or Device.AUTO)
    try:
        yield client
    finally:
        warn(*client.close())


@contextmanager
def desk_of(workspace: Path | None) -> Iterator[Call]:
    """Yields a way to make a console's calls."""

    def call(request: ConsoleCall[Reply]) -> Reply:
        # Each joins anew, since a console that is silent for long is dropped.
        console = client.call(Join(rows=True)).console
        try:
            return client.call(request, console)
        finally:
            with suppress(RlguiError):
                client.call(Leave(console))

    with engine_of(workspace) as client:
        yield call


def report(done: Done) -> None:
    warn(*done.warnings)
    typer.echo(done.text)


def run_to_file(
    client: Client,
    start: StartSession | StartCameras,
    out: tuple[Path, Sequence[str]],
    live: bool,
    stop: threading.Event,
) -> events.Finished:
    """`out` is the path and its columns."""
    with ExitStack() as opened:
        # A live output is replaced at once, so it waits for the session. Any other is opened
        # first, so that one that cannot be written costs no run.
        write: WriteRow | None = None if live else opened.enter_context(writing_data(*out))

        def take(event: events.RowsMade | events.SessionChanged) -> None:
            nonlocal write
            write = write or opened.enter_context(writing_data(*out, live=True))
            for row in event.rows if isinstance(event, events.RowsMade) else ():
                write(row)

        return run_with_progress(run_session(client, start, take, warn, stop))
