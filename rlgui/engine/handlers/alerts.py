"""Gives each of a console's calls about the whole workspace to its part."""

from typing import Any

from rlgui.engine.handlers.people import PeopleDesk
from rlgui.engine.handlers.privacy import Deleting
from rlgui.engine.pacing import Every
from rlgui.engine.sessions import Sessions
from rlgui.errors import Conflict, RlguiError
from rlgui.jobs import Job, aside
from rlgui.names import counted, tidy_name
from rlgui.protocol import events
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Request
from rlgui.protocol.requests.alerts import ListAlerts, NoteAlert, ShowAlert
from rlgui.protocol.requests.people import Done, ExportPeople, ImportPeople
from rlgui.protocol.requests.sessions import (
    BackUp,
    CompareSessions,
    DeleteSession,
    RelinkSession,
    RenameSession,
    Restore,
)
from rlgui.protocol.requests.shifts import HandOver, ReportShift
from rlgui.protocol.verify.flags import Alarm
from rlgui.store import backup
from rlgui.store.desk import alerts as logged
from rlgui.store.desk.actions import last_handover, log_action

_LOOK_SECONDS = 0.5


class Desk:
    def __init__(self, open_sessions: Sessions, deleting: Deleting) -> None:
        self._sessions, self._workspace = open_sessions, open_sessions.workspace
        self._deleting, self._people = deleting, PeopleDesk(open_sessions, deleting)
        self._shown: events.DeskShown | None = None
        self._look = Every(_LOOK_SECONDS)

    def shown(self) -> events.DeskShown:
        if self._look() or self._shown is None:
            workspace = self._workspace
            self._shown = events.DeskShown(logged.count_open(workspace), last_handover(workspace))
        return self._shown

    def handle(self, call: Request[Any], operator: str) -> Job[Any]:
        workspace = self._workspace
        self._sessions.commit()
        match call:
            case ListAlerts(closed_too):
                return logged.latest_alerts(workspace, closed_too)
            case ShowAlert(alert):
                return logged.read_case(workspace, logged.get_alert(workspace, alert))
            case NoteAlert():
                self._note(call, operator)
            case HandOver(successor, text):
                if not (successor := tidy_name(successor)):
                    raise RlguiError("Give the name of whoever takes over.")
                log_action(
                    workspace, operator, ActionKind.HAND_OVER, text=text, successor=successor
                )
            case ReportShift():
                from rlgui.store.export.shift_page import report_shift

                return report_shift(workspace, call)
            case CompareSessions(ids):
                from rlgui.store.verify.evaluation import compare

                return (yield from compare(workspace, ids))
            case BackUp(path):
                count = yield from aside(backup.back_up(workspace.path, path))
                return Done(f"Backed up {counted(count, 'event')} to {path}")
            case Restore(path, folder):
                count = yield from aside(backup.restore(path, folder))
                return Done(f"Restored {counted(count, 'event')} into {folder}")
            case RenameSession() | RelinkSession() | DeleteSession():
                from rlgui.engine.handlers.sessions import change_session

                return (yield from change_session(self._sessions, self._deleting, call, operator))
            case ImportPeople() | ExportPeople():
                from rlgui.engine.people_transfer import transfer

                return (yield from transfer(self._sessions, call, operator))
            case _:
                return (yield from self._people.handle(call, operator))
        self._shown = None
        return None

    def _note(self, call: NoteAlert, operator: str) -> None:
        alert = logged.get_alert(self._workspace, call.alert)
        if call.close and alert.closed_at:
            raise Conflict(f"'{alert.closed_by}' has closed this alert already.")
        if call.close and alert.held and alert.alarm == Alarm.HELD:
            raise Conflict(f"'{alert.name}' is still held. Clear the hold, or wait for its end.")
        if not (call.close or call.text.strip()):
            raise RlguiError("The note is empty.")
        if alert.person is None:
            raise Conflict("This alert is about someone who has been erased.")
        kind = ActionKind.CLOSE if call.close else ActionKind.NOTE
        log_action(self._workspace, operator, kind, alert.person, call.text, alert.id)
        self._sessions.take_in()
