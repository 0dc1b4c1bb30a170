"""Handles the inbox: alerts, and the list of all open prompts."""

from functools import partial

from rlgui.engine.engine import Call
from rlgui.errors import Conflict, RlguiError
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.records import SampleFilter
from rlgui.protocol.requests.alerts import (
    MOST_PROMPTS,
    Alert,
    AlertCase,
    ListAlerts,
    ListPrompts,
    NoteAlert,
    Prompt,
    ShowAlert,
)
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.conditions import FILTERS
from rlgui.store.desk.alerts import get_alert, latest_alerts, read_case
from rlgui.store.sessions import get_session
from rlgui.store.verify.samples import SampleLog


def list_alerts(call: Call, request: ListAlerts) -> list[Alert]:
    return latest_alerts(call.workspace, request.closed_too)


def list_prompts(call: Call, request: ListPrompts) -> list[Prompt]:
    prompts = []
    for at, count in call.engine.waiting_by_session().items():
        if count:
            record, opened = get_session(call.workspace, at), call.sessions.open.get(at)
            prompt = partial(Prompt, at, record.title, record.simulated)
            if record.gallery_id is None:
                prompts.append(prompt(None, count=count))
                continue
            waiting = SampleLog(call.workspace, at).newest(
                MOST_PROMPTS, FILTERS[SampleFilter.WAITING]
            )
            prompts += [
                prompt(each, bool(opened and opened.is_awaited(each.id))) for each in waiting
            ]
    return prompts


def show_alert(call: Call, request: ShowAlert) -> AlertCase:
    return read_case(call.workspace, get_alert(call.workspace, request.alert))


def note_alert(call: Call, request: NoteAlert) -> None:
    alert = get_alert(call.workspace, request.alert)
    if request.close and alert.closed_at:
        raise Conflict(f"'{alert.closed_by}' has closed this alert already.")
    if request.close and alert.held and alert.alarm == Alarm.HELD:
        raise Conflict(f"'{alert.name}' is still held. Clear the hold, or wait for its end.")
    if not (request.close or request.text.strip()):
        raise RlguiError("The note is empty.")
    if alert.person is None:
        raise Conflict("This alert is about someone who has been erased.")
    call.note(
        ActionKind.CLOSE if request.close else ActionKind.NOTE, alert.person, request.text, alert.id
    )
