"""Handles alerts."""

from rlgui.engine.engine import Call
from rlgui.errors import Conflict, RlguiError
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.requests.alerts import Alert, AlertCase, ListAlerts, NoteAlert, ShowAlert
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.desk.alerts import get_alert, latest_alerts, read_case


def list_alerts(call: Call, request: ListAlerts) -> list[Alert]:
    return latest_alerts(call.workspace, request.closed_too)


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
