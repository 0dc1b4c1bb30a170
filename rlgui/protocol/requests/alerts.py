"""Alerts. Each is a small case: who, where, the attempts, and what was done."""

from dataclasses import dataclass

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.message import Id, Note, Request
from rlgui.protocol.records import SampleRecord
from rlgui.protocol.verify.flags import Alarm

MOST_ALERTS, MOST_PROMPTS = 500, 50  # the second, of each session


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


@dataclass(frozen=True)
class Prompt:
    """This is one open prompt about a claim, or all those of a camera session."""

    session: int
    session_title: str
    simulated: bool
    sample: SampleRecord | None
    at_the_door: bool = False  # someone is waiting for the answer
    count: int = 1


class ListPrompts(Request[list[Prompt]]):
    """Returns the latest open prompts of every session."""

    roles = OPERATORS


class ShowAlert(Request[AlertCase]):
    roles = OPERATORS
    alert: Id


class NoteAlert(Request[None]):
    roles = OPERATORS
    alert: Id
    text: Note
    close: bool = False
