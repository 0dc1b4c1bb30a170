"""What the row of a deleted session goes on saying about its samples, and for how long."""

from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import select, update

from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.sources import SourceSpec
from rlgui.store.schema import people, sessions
from rlgui.store.sessions import list_sessions
from rlgui.store.workspace import Workspace

_NO_ORIGIN = SourceSpec("program", "deleted")


def bare_source(session: SessionRecord) -> dict[str, Any]:
    """Only what its people need in other sessions."""
    if session.kind == SessionKind.REID:
        return {"warnings": []}
    was = SourceSpec.from_dict(session.source["origin"])
    origin = was if was.kind == "typing" else replace(_NO_ORIGIN, roles=was.roles)
    kept = {name: session.source.get(name) for name in ("features", "gaps")}
    return {"origin": asdict(origin), "context": [], **kept}


def forget_unneeded_sources(workspace: Workspace) -> bool:
    """A typed phrase goes, and the features that spell it, once no people need them.

    Says whether there were any.
    """
    nothing = {"origin": asdict(_NO_ORIGIN), "context": [], "features": [], "gaps": False}
    named = select(people.c.session_id).where(people.c.name.is_not(None)).distinct()
    needed = {row.session_id for row in workspace.read(named)}
    for session in list_sessions(workspace):
        needed |= {session.id, session.roster}
    unneeded = [
        session.id
        for session in list_sessions(workspace, deleted_too=True)
        if session.id not in needed and session.source.get("features")
    ]
    workspace.write(update(sessions).where(sessions.c.id.in_(unneeded)).values(source=nothing))
    return bool(unneeded)
