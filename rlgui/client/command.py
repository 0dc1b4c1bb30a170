"""Runs a session to its end for a command or a program, and hands on its rows."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rlgui.client import Client
from rlgui.errors import NotFound, RlguiError
from rlgui.jobs import Job, Progress, on_a_thread
from rlgui.notices import Warn
from rlgui.protocol.events import Notice, Status, Working
from rlgui.protocol.requests.consoles import Finished, Join, Leave, Output, ReadEvents, ReadRows
from rlgui.protocol.requests.sessions import StartCameras, StartSession

_STAY_SECONDS = 4.0


def run_session(
    client: Client,
    start: StartSession | StartCameras,
    take: Callable[[list[list[Any]]], object],
    warn: Warn,
    stop: threading.Event,
) -> Job[Finished]:
    """`take` is given rows from the time that the session is open. `stop` ends a live run."""
    console = client.call(Join(command=True)).console
    starting = on_a_thread(lambda: client.call(start, console))
    after, progress, output = 0, Progress("Starting"), Output([], more=False)
    working, is_gone, over = None, False, threading.Event()

    def stay() -> None:
        """A slow reader of the rows would otherwise pass for a console that has gone."""
        while not over.wait(_STAY_SECONDS):
            client.call(ReadEvents(after), console)

    on_a_thread(stay)
    try:
        while True:
            batch = client.call(
                ReadEvents(after, 0 if output.more or output.finished else 0.1), console
            )
            after = batch.after
            for event in batch.events:
                match event:
                    case Notice(text, "error"):
                        raise RlguiError(text)
                    case Notice(text):
                        for line in text.splitlines():
                            warn(line)
                    case Working():
                        working = event.progress
                    case Status(tally, total=total) if event.per_second:
                        progress = Progress("Verifying", total and tally.seen / total)
            if output.finished:
                return output.finished
            if starting.done():
                starting.result()
                try:
                    output = client.call(ReadRows(finish=stop.is_set()), console)
                except NotFound:
                    # If a fault has closed the session, its cause is in the events that follow.
                    if is_gone:
                        raise
                    is_gone = True
                    continue
                take(output.rows)
            elif stop.is_set() and start.cancellable:
                raise KeyboardInterrupt
            yield (progress := working or progress)
    finally:
        over.set()
        with suppress(RlguiError):
            client.call(Leave(), console)
