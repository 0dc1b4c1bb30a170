"""Puts requests into the audit trail. Every request is noted, unless it is listed here."""

import re
import time
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from rlgui.engine.pacing import Every
from rlgui.protocol.access import OPERATORS, Caller
from rlgui.protocol.message import Request
from rlgui.protocol.requests import (
    claims,
    consoles,
    files,
    live,
    monitoring,
    people,
    searches,
    sessions,
)
from rlgui.store.audit import seals, trail
from rlgui.store.workspace import Workspace

# A claim is an event of the log. The rest change nothing that lasts, and show nobody.
_UNNOTED = (
    *(claims.SendClaim, claims.FindSessions, claims.ShowTradeOff, claims.StepOnce),
    *(consoles.Join, consoles.Leave, consoles.ReadEvents, consoles.ReadRows, consoles.Cancel),
    *(consoles.SetPace, consoles.SetOperator, files.Recognise, files.CheckSource),
    *(sessions.ListSessions, sessions.ShowTrends, sessions.Play, people.ListGalleries),
    *(monitoring.GetMetrics, live.ListCameraAlerts),
    *(sessions.DeleteSession, searches.SearchCase),  # which note themselves
)
_LOOKS = "show", "list", "get", "inspect", "watch"
_PLACES = (
    "session",
    "person",
    "claim",
    "alert",
    "identity",
    "query",
    "sighting",
    "episode",
    "footage",
)
_CHOICES = "answer", "format", "then"  # fields whose text is one of a few words
# A page that is open asks again every few seconds.
_SAME_LOOK_SECONDS, _SEAL_SECONDS = 600.0, 1.0


class Audit:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._due = workspace, Every(_SEAL_SECONDS)
        self._looks: set[tuple[object, ...]] = set()
        self._looks_since = time.monotonic()

    def note(self, request: Request[Any], reply: object, caller: Caller, actor: str) -> None:
        polls = isinstance(request, claims.GetClaim) and caller.role not in OPERATORS
        if isinstance(request, _UNNOTED) or polls or not self._workspace.on_disk:
            return
        act = re.sub("(?<=.)(?=[A-Z])", " ", type(request).__name__).lower()
        detail = _plain(request)
        if isinstance(request, claims.ShowClaim | claims.NextPrompt | claims.UndoAnswer):
            if reply is None:
                return
            detail["claim"] = getattr(reply, "sample", reply).id  # type: ignore[attr-defined]
        if act.startswith(_LOOKS) or (act == "find people" and not getattr(request, "words", "")):
            detail = {name: detail[name] for name in _PLACES if name in detail}
            if not self._is_new((actor, act, *detail.items())):
                return
        is_named = isinstance(request, monitoring.AboutTarget | live.AboutCamera)
        subject = request.name if is_named else None  # type: ignore[attr-defined]
        trail.log_act(self._workspace, actor, act, detail, subject)

    def keep_up(self, wholly: bool = False) -> None:
        if self._workspace.on_disk and (wholly or self._due()):
            trail.take_in_pending(self._workspace)
            while seals.seal(self._workspace) and wholly:
                pass

    def _is_new(self, look: tuple[object, ...]) -> bool:
        if time.monotonic() > self._looks_since + _SAME_LOOK_SECONDS:
            self._looks, self._looks_since = set(), time.monotonic()
        is_new = look not in self._looks
        self._looks.add(look)
        return is_new


def _plain(record: Any) -> dict[str, Any]:
    """Returns its numbers and choices. Names, notes, paths and samples are left out."""
    found: dict[str, Any] = {}
    for name, value in ((each.name, getattr(record, each.name)) for each in fields(record)):
        if isinstance(value, Enum):
            found[name] = value.value
        elif isinstance(value, int | float) or (isinstance(value, str) and name in _CHOICES):
            found[name] = value
        elif isinstance(value, tuple) and value and all(type(each) is int for each in value):
            found[name] = list(value)
        elif is_dataclass(value) and name != "settings" and (inner := _plain(value)):
            found[name] = inner
    return found
