"""Shifts. One runs from a handover to the next."""

from dataclasses import dataclass
from datetime import datetime

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Name, Note, Request


@dataclass(frozen=True)
class ShiftReport:
    since: str
    until: str
    page: str  # HTML that needs no other file


class HandOver(Request[None]):
    roles = OPERATORS
    successor: Name
    text: Note = ""


class ReportShift(Request[ShiftReport]):
    """Reports on a span of time.

    Without `since`, of the shift that ran at `until`, or that runs now.
    """

    roles = OPERATORS
    since: datetime | None = None
    until: datetime | None = None
    previous: bool = False  # the shift that the latest handover ended
