"""Runs a session to its end for a command or a program, and hands on its rows."""

import threading
from collections.abc import Callable
from contextlib import suppress

from rlgui.client import Client
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, on_a_thread
from rlgui.protocol import events
from rlgui.protocol.requests.claims import Join, Leave, ReadEvents
from rlgui.protocol.requests.consoles import Finish, StartCameras, StartSession

_STAY_SECONDS = 4.0


def run_session(
    client: Client,
    start: StartSession | StartCameras,
    take: Callable[[events.RowsMade | events.SessionChanged], object],
    warn: Callable[[str], object],
    stop: threading.Event,
) -> Job[events.Finished]:
    """`stop` ends a live run in good order."""
    console = client.call(Join(rows=True)).console
    starting = on_a_thread(lambda: client.call(start, console))
    after, opened, finishing, progress = 0, False, False, Progress("Starting")
    over = threading.Event()

    def stay() -> None:
        """A slow reader of the rows would otherwise pass for a console that has gone."""
        while not over.wait(_STAY_SECONDS):
            client.call(ReadEvents(console, after))

    on_a_thread(stay)
    try:
        while True:
            started = starting.done()
            batch = client.call(ReadEvents(console, after, 0.1))
            after = batch.after
            for event in batch.events:
                match event:
                    case events.Notice(text, "error"):
                        if not starting.exception():
                            raise RlguiError(text)
                    case events.Notice(text):
                        for line in text.splitlines():
                            warn(line)
                    case events.Working(shown):
                        progress = shown or progress
                    case events.SessionChanged() | events.RowsMade():
                        opened = True
                        take(event)
                    case events.Finished():
                        return event
            if started:
                starting.result()
                if stop.is_set() and not opened:
                    raise KeyboardInterrupt
                if stop.is_set() and not finishing:
                    finishing = True
                    client.call(Finish(), console)
            yield progress
    finally:
        over.set()
        with suppress(RlguiError):
            client.call(Leave(console))
