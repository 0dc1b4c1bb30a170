"""An operator's edits of identities. Each is logged as a ruling, and can be undone."""

from typing import Any

from rlgui.engine.cameras.site import SiteSession
from rlgui.errors import Conflict
from rlgui.jobs import Job
from rlgui.names import tidy_name
from rlgui.protocol.requests.identities import (
    Change,
    DescribeIdentity,
    DismissIdentity,
    IdentityEdit,
    MergeIdentities,
    SplitIdentity,
    UndoEdit,
)
from rlgui.store.desk.directory import Directory
from rlgui.store.galleries import list_galleries
from rlgui.store.site.reading import site_of


def edit(session: SiteSession, call: IdentityEdit | UndoEdit, operator: str) -> Job[int]:
    """Returns the identity that the edited one is part of afterwards."""
    if isinstance(call, UndoEdit):
        identity = session.journal.undo_edit(operator)
    else:
        _log(session, call, operator)
        identity = call.identity
    session.journal.commit()
    session.outdated = True
    yield from session.link()
    anchor = next((row.anchor for row in session.site.anchors() if row.id == identity), None)
    return identity if anchor is None else session.site.rows("identity_id")[anchor][0] or identity


def _log(session: SiteSession, call: IdentityEdit, operator: str) -> None:
    journal, identity = session.journal, call.identity
    members = _members(session, identity)
    match call:
        case DescribeIdentity(_, name, note, person):
            _check_tie(session, person)
            told: dict[str, Any] = {
                "name": tidy_name(name) or None,
                "note": note.strip() or None,
                "entry_id": person,
            }
            journal.edit(operator, Change.DESCRIBE, identity, **told)
        case MergeIdentities(_, others):
            members += [at for other in set(others) - {identity} for at in _members(session, other)]
            if session.site.dismissed() & set(members):
                raise Conflict("One of these is marked as not a person.")
            journal.edit(operator, Change.MERGE, identity, (members, ()))
        case SplitIdentity(_, chosen):
            shown = {each.number for each in session.site.page(identity).sightings}
            if not set(chosen) < shown:
                raise Conflict("Choose some of this identity's sightings, and not all of them.")
            rest = [at for at in members if at not in chosen]
            anchor = next(row.anchor for row in session.site.anchors() if row.id == identity)
            moved = {"anchor": max(rest, key=session.centrality)} if anchor in chosen else {}
            journal.edit(operator, Change.SPLIT, identity, (sorted(set(chosen)), rest), **moved)
        case DismissIdentity(_, True):
            journal.edit(operator, Change.DISMISS, identity, (members, ()))
        case DismissIdentity():
            for each in session.site.edits():
                if each.kind == Change.DISMISS and set(each.first) & set(members):
                    journal.undo_edit(operator, each.id)


def _members(session: SiteSession, identity: int) -> list[int]:
    if site_of(session.workspace, identity) != session.record.id:
        raise Conflict(f"Identity {identity} belongs to other cameras.")
    return [
        at for at, (theirs,) in enumerate(session.site.rows("identity_id")) if theirs == identity
    ]


def _check_tie(session: SiteSession, person: int | None) -> None:
    if person is not None:
        directory, rosters = Directory(session.workspace), list_galleries(session.workspace)
        theirs = directory.persons(directory.get(person).id)
        if any(rosters[at].simulated != session.record.simulated for at in theirs):
            raise Conflict("Simulated people and real ones cannot be tied together.")
