"""Handles shifts."""

from rlgui.engine.engine import Call
from rlgui.errors import RlguiError
from rlgui.names import tidy_name
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.requests.shifts import HandOver, ReportShift, ShiftReport
from rlgui.store.desk.actions import log_action
from rlgui.store.export.shift_page import report_shift


def hand_over(call: Call, request: HandOver) -> None:
    if not (successor := tidy_name(request.successor)):
        raise RlguiError("Give the name of whoever takes over.")
    log_action(
        call.workspace, call.operator, ActionKind.HAND_OVER, text=request.text, successor=successor
    )
    call.engine.desk = None


def report(call: Call, request: ReportShift) -> ShiftReport:
    return report_shift(call.workspace, request)
