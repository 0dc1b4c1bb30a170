"""Handles how a console joins, hears what changes, and leaves."""

import time

from rlgui.engine.consoles import Console
from rlgui.engine.engine import Call
from rlgui.engine.session import Rows
from rlgui.errors import Cancelled, Conflict, Forbidden, NotFound
from rlgui.jobs import Job, Waiting
from rlgui.names import tidy_name
from rlgui.protocol.requests.consoles import (
    Cancel,
    EventBatch,
    Join,
    Joined,
    Leave,
    Output,
    ReadEvents,
    ReadRows,
    Serve,
    SetDevice,
    SetOperator,
    SetPace,
)
from rlgui.store.privacy.retention import retention_days

MOST_CONSOLES = 20  # for each token
_MOST_ROWS = 2000  # in one reply


def join(call: Call, request: Join) -> Joined:
    caller, consoles = call.caller, call.engine.consoles
    if (
        not caller.owner
        and sum(each.caller == caller for each in consoles.values()) >= MOST_CONSOLES
    ):
        raise Conflict(f"A token may have {MOST_CONSOLES} consoles open.")
    if request.command and not caller.owner:
        raise Forbidden("Only a command on the service's own machine takes rows.")
    console = Console(caller, request.command)
    consoles[console.id] = console
    call.engine.cameras.is_watching |= not request.command
    days = retention_days(call.workspace)
    return Joined(console.id, console.operator, caller.role, days, call.engine.port)


def read_events(call: Call, request: ReadEvents) -> Job[EventBatch]:
    end = time.monotonic() + request.wait
    while True:
        call.console.read_at = time.monotonic()
        batch = call.console.events_after(request.after)
        if batch.events or time.monotonic() >= end:
            return batch
        yield Waiting("")


def leave(call: Call, request: Leave) -> None:
    call.engine.dismiss(call.console)


def cancel(call: Call, request: Cancel) -> bool:
    shown = call.engine.tasks.shown_to(call.console.id)
    if not (shown and shown.cancellable):
        return False
    call.engine.tasks.cancel(lambda task: task is shown, Cancelled("It was cancelled."))
    return True


def set_device(call: Call, request: SetDevice) -> Job[None]:
    return call.sessions.move_to(request.device)


def set_pace(call: Call, request: SetPace) -> None:
    call.console.pace = request
    call.console.apply_pace()


def set_operator(call: Call, request: SetOperator) -> None:
    call.console.operator = tidy_name(request.name) or call.console.operator


def serve(call: Call, request: Serve) -> None:
    call.engine.port = call.engine.serve(request.port)


def read_rows(call: Call, request: ReadRows) -> Output:
    console, rows = call.console, Rows()
    if (session := console.session) is None:
        raise NotFound("The session was deleted meanwhile.")
    if request.finish and session.watchers == [console]:
        session.play(False)
    while page := next(console.pages, None):
        if len(rows := rows + page) >= _MOST_ROWS:
            return Output(rows, more=True)
    ended = request.finish or session.status().stream == "ended"
    return Output(rows, more=False, finished=session.finished() if ended else None)
