"""Writes and reads the trail of acts and looks. People are in it by their numbers alone."""

import hmac
import json
import secrets
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Executable, func, select, update

from rlgui.protocol.records import ERASED_NAME
from rlgui.store.audit.pending import FOLDER, PendingAct
from rlgui.store.journal import now
from rlgui.store.schema import directory, people, samples, trail
from rlgui.store.workspace import Workspace

_ENTRY = func.coalesce(trail.c.detail["person"].as_integer(), people.c.entry_id)
SEARCH = "search case"
SEARCHES = (trail.c.act == SEARCH) & trail.c.subject.is_not(None)  # that still have their input
_PENDING = TypeAdapter(PendingAct)


class Act(NamedTuple):
    id: int
    at: str
    actor: str
    act: str
    about: str  # a person, a token or a target
    detail: dict[str, Any]

    @property
    def particulars(self) -> str:
        return ", ".join(f"{name} {json.dumps(value)}" for name, value in self.detail.items())


def log_act(
    workspace: Workspace,
    actor: str,
    act: str,
    detail: dict[str, Any],
    subject: str | None = None,
    at: str | None = None,
) -> None:
    """`detail` must hold no name and no free text, since it can never be changed."""
    salt = secrets.token_hex(16)
    row = {"id": workspace.next_id(trail), "at": at or now(), "act": act, "detail": detail}
    names = {"actor": actor, "subject": subject, "salt": salt}
    workspace.append(trail, row | names | {"names_digest": names_digest(salt, actor, subject)})


def names_digest(salt: str, actor: str | None, subject: str | None) -> str:
    return hmac.digest(salt.encode(), json.dumps([actor, subject]).encode(), "sha256").hex()


def take_in_pending(workspace: Workspace) -> None:
    for path in sorted((workspace.path / FOLDER).glob("*.json")):
        # A file that is damaged, or is another user's, must not keep the doors shut.
        with suppress(OSError, ValueError):
            act = _PENDING.validate_json(path.read_bytes())
            path.unlink()
            log_act(workspace, **vars(act))
            workspace.commit()


def read_acts(workspace: Workspace, most: int, entry: int | None = None) -> list[Act]:
    """Returns the latest, oldest first: all, or those about one person of the directory."""
    query = select(trail, func.coalesce(directory.c.name, people.c.name).label("name"))
    query = query.select_from(
        trail.outerjoin(samples, samples.c.id == trail.c.detail["claim"].as_integer())
        .outerjoin(people, people.c.id == samples.c.claimed_id)
        .outerjoin(directory, directory.c.id == _ENTRY)
    )
    query = query if entry is None else query.where(_ENTRY.is_(entry))
    return [
        Act(r.id, r.at, r.actor or ERASED_NAME, r.act, r.name or r.subject or "", r.detail)
        for r in workspace.read(query.order_by(trail.c.id.desc()).limit(most))[::-1]
    ]


def blank_names(workspace: Workspace, names: Collection[str]) -> list[Executable]:
    """Returns a statement for each column that holds one of them."""
    return [
        update(trail).where(column.in_(names)).values({column: None, trail.c.salt: None})
        for column in (trail.c.actor, trail.c.subject)
        if _any(workspace, column.in_(names))
    ]


def blank_searches(workspace: Workspace, session_id: int, ending: str = "") -> None:
    """That a case was searched stays in the trail, and what for goes, if it has that ending."""
    theirs = trail.c.detail["session"].as_integer() == session_id
    theirs &= trail.c.subject.endswith(ending, autoescape=True)
    workspace.write(update(trail).where(SEARCHES, theirs).values(subject=None, salt=None))


def expire_names(workspace: Workspace, cutoff: str) -> bool:
    """Says whether there were any."""
    old = (trail.c.at < cutoff) & func.coalesce(trail.c.actor, trail.c.subject).is_not(None)
    if found := _any(workspace, old):
        workspace.write(update(trail).where(old).values(actor=None, subject=None, salt=None))
    return found


def _any(workspace: Workspace, which: ColumnElement[bool]) -> bool:
    return bool(workspace.read(select(trail.c.id).where(which).limit(1)))
