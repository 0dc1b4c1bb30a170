"""An operator's edits of identities. Each is logged as a constraint, and can be undone."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from rlgui.engine.cameras.naming import seen_together
from rlgui.engine.cameras.site_linker import SiteLinker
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
from rlgui.store.directory import Directory
from rlgui.store.reid.site_log import site_of
from rlgui.store.sessions import list_galleries


def edit(linker: SiteLinker, request: IdentityEdit | UndoEdit, operator: str) -> Job[int]:
    """Returns the identity that the edited one is part of afterwards."""
    if isinstance(request, UndoEdit):
        identity = linker.session.journal.undo_edit(operator)
    else:
        _log(linker, request, operator)
        identity = request.identity
    linker.session.journal.commit()
    linker.outdated = True
    yield from linker.link()
    if isinstance(request, SplitIdentity):
        _tell_where_they_went(linker, request.sightings)
    anchor = next((row.anchor for row in linker.site.anchors() if row.id == identity), None)
    return identity if anchor is None else linker.site.rows("identity_id")[anchor][0] or identity


def _tell_where_they_went(linker: SiteLinker, split: Sequence[int]) -> None:
    owner = linker.site.sighting(split[0]).identity
    now = linker.site.identities([owner])[owner]
    if now.suggested or now.sightings > len(set(split)):
        linker.session.warn(f"What was split off looks like others, and is now in {now.title}.")


def _log(linker: SiteLinker, request: IdentityEdit, operator: str) -> None:
    journal, identity = linker.session.journal, request.identity
    members = _members(linker, identity)
    match request:
        case DescribeIdentity(_, name, note, person):
            _check_tie(linker, person)
            told: dict[str, Any] = {
                "name": tidy_name(name) or None,
                "note": note.strip() or None,
                "entry_id": person,
            }
            journal.edit(operator, Change.DESCRIBE, identity, (members, ()), **told)
        case MergeIdentities(_, others):
            members += [at for other in set(others) - {identity} for at in _members(linker, other)]
            if linker.site.dismissed() & set(members):
                raise Conflict("One of these is marked as not a person.")
            pages = [linker.site.page(each).sightings for each in {identity, *others}]
            clashes = (seen_together(*pair) for pair in combinations(pages, 2))
            if clash := next(filter(None, clashes), None):
                linker.session.warn(f"{clash} Undo takes this merge back.")
            journal.edit(operator, Change.MERGE, identity, (members, ()))
        case SplitIdentity(_, chosen):
            shown = {each.number for each in linker.site.page(identity).sightings}
            if not set(chosen) < shown:
                raise Conflict("Choose some of this identity's sightings, and not all of them.")
            rest = [at for at in members if at not in chosen]
            anchor = next(row.anchor for row in linker.site.anchors() if row.id == identity)
            moved = {"anchor": max(rest, key=linker.merit)} if anchor in chosen else {}
            journal.edit(operator, Change.SPLIT, identity, (sorted(set(chosen)), rest), **moved)
        case DismissIdentity(_, True):
            journal.edit(operator, Change.DISMISS, identity, (members, ()))
        case DismissIdentity():
            for each in linker.site.edits():
                if each.kind == Change.DISMISS and set(each.first) & set(members):
                    journal.undo_edit(operator, each.id)


def _members(linker: SiteLinker, identity: int) -> list[int]:
    if site_of(linker.session.workspace, identity) != linker.session.record.id:
        raise Conflict(f"Identity {identity} belongs to other cameras.")
    return [
        at for at, (theirs,) in enumerate(linker.site.rows("identity_id")) if theirs == identity
    ]


def _check_tie(linker: SiteLinker, person: int | None) -> None:
    if person is not None:
        directory = Directory(linker.session.workspace)
        rosters = list_galleries(linker.session.workspace)
        theirs = directory.persons(directory.get(person).id)
        if any(rosters[at].simulated != linker.session.record.simulated for at in theirs):
            raise Conflict("Simulated people and real ones cannot be tied together.")
