"""Alerts. Each is a small case: who, where, the attempts, and what was done."""

from dataclasses import dataclass

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.message import Id, Note, Request
from rlgui.protocol.records import SampleRecord
from rlgui.protocol.verify.flags import Alarm

MOST_ALERTS = 500


@dataclass(frozen=True)
class Alert:
    id: int
    at: str
    alarm: Alarm
    person: int | None  # None once erased
    name: str
    place: str
    session: int
    session_title: str
    simulated: bool
    suspended: bool
    held: bool
    held_until: str | None  # None for a hold that lasts until it is cleared
    closed_at: str | None
    closed_by: str | None


@dataclass(frozen=True)
class AlertCase:
    id: int
    attempts: tuple[SampleRecord, ...]  # newest first
    actions: tuple[OperatorAction, ...]


class ListAlerts(Request[list[Alert]]):
    """Returns the latest, newest first."""

    roles = OPERATORS
    closed_too: bool = False


class ShowAlert(Request[AlertCase]):
    roles = OPERATORS
    alert: Id


class NoteAlert(Request[None]):
    roles = OPERATORS
    alert: Id
    text: Note
    close: bool = False
