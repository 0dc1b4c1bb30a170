"""An operator's edits of identities. Each is logged as a constraint, and can be undone."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from rlgui.engine.cameras.clashes import seen_together
from rlgui.engine.cameras.numbering import is_described
from rlgui.engine.cameras.site_linker import SiteLinker
from rlgui.errors import Conflict
from rlgui.jobs import Job
from rlgui.names import tidy_name
from rlgui.protocol.reid.case import Change
from rlgui.protocol.requests.identities import (
    ChooseCover,
    ConfirmSightings,
    DescribeIdentity,
    DismissIdentity,
    IdentityEdit,
    MergeIdentities,
    SplitIdentity,
    UndoEdit,
)
from rlgui.store.directory import Directory
from rlgui.store.reid.confirmations import read_confirmations
from rlgui.store.reid.journal import next_edit
from rlgui.store.reid.site_log import site_of
from rlgui.store.sessions import list_galleries


def edit(linker: SiteLinker, request: IdentityEdit | UndoEdit, operator: str) -> Job[int]:
    """Returns the identity to look at afterwards."""
    if isinstance(request, UndoEdit):
        return (yield from _reverse(linker, request.redo, operator))
    _log(linker, request, operator)
    yield from _link_anew(linker)
    if isinstance(request, SplitIdentity):
        _tell_where_they_went(linker, request.sightings)
    return _holder(linker, request.identity)


def _reverse(linker: SiteLinker, redo: bool, operator: str) -> Job[int]:
    """For a move, the identity to look at is the one that the sightings were taken from."""
    session, before = linker.session, linker.site.owners()
    if not (last := next_edit(session.workspace, session.record.id, operator, redo)):
        raise Conflict(f"You have no edit to {'redo' if redo else 'undo'}.")
    later = (e for e in linker.site.edits() if e.id > last.id and e.identity_id == last.identity_id)
    if other := next(
        (
            each.operator
            for each in later
            if each.kind == last.kind and each.kind in (Change.DESCRIBE, Change.COVER)
        ),
        None,
    ):
        raise Conflict(f"{other} has changed the same thing since, so edit it anew instead.")
    session.journal.reverse(last, operator)
    yield from _link_anew(linker)
    unmoved = before if redo else linker.site.owners()
    source = unmoved[last.chosen[0]] if last.kind == Change.MOVE else None
    return _holder(linker, source or last.identity_id)


def _link_anew(linker: SiteLinker) -> Job[None]:
    linker.session.journal.commit()
    linker.outdated = True
    yield from linker.link()
    linker.ask()


def _holder(linker: SiteLinker, identity: int) -> int:
    """Returns the identity that this one is part of by now."""
    anchor = next((row.anchor for row in linker.site.anchors() if row.id == identity), None)
    return identity if anchor is None else linker.site.owners()[anchor] or identity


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
            pages = [linker.site.members(each) for each in {identity, *others}]
            clashes = (seen_together(*pair) for pair in combinations(pages, 2))
            if clash := next(filter(None, clashes), None):
                linker.session.warn(f"{clash} Undo takes this merge back.")
            journal.edit(operator, Change.MERGE, identity, (members, ()))
        case SplitIdentity(_, chosen):
            shown = {each.number for each in linker.site.members(identity)}
            if not set(chosen) < shown:
                raise Conflict("Choose some of this identity's sightings, and not all of them.")
            rest = [at for at in members if at not in chosen]
            anchor = next(row.anchor for row in linker.site.anchors() if row.id == identity)
            moved = {"anchor": _best(linker, rest)} if anchor in chosen else {}
            journal.edit(operator, Change.SPLIT, identity, (sorted(set(chosen)), rest), (), **moved)
        case ConfirmSightings(_, chosen):
            _confirm(linker, identity, sorted(set(chosen)), operator)
        case ChooseCover(_, cover):
            if cover not in members:
                raise Conflict("Choose one of this identity's own sightings.")
            journal.edit(operator, Change.COVER, identity, cover=cover)
        case DismissIdentity(_, True):
            journal.edit(operator, Change.DISMISS, identity, (members, ()))
        case DismissIdentity():
            journal.edit(operator, Change.RESTORE, identity, (members, ()))


def _confirm(linker: SiteLinker, identity: int, chosen: list[int], operator: str) -> None:
    """What is moved is someone else than what it leaves, unless that was suggested for them."""
    site, journal = linker.site, linker.session.journal
    if len(seen := site.numbered(chosen)) < len(chosen):
        raise Conflict("One of these sightings is not in this case any more.")
    anchors, owners = {row.id: row for row in site.anchors()}, site.owners()
    if site.dismissed() & {anchors[identity].anchor, *chosen}:
        raise Conflict("One of these is marked as not a person.")
    moved = [each for each in seen if each.identity != identity]
    sources = [anchors[at] for at in {each.identity for each in moved}]
    rests = {
        source: [at for at, owner in enumerate(owners) if owner == source.id and at not in chosen]
        for source in sources
    }
    if any(is_described(source) and not rest for source, rest in rests.items()):
        raise Conflict("That would leave a name or a note with no sighting. Merge the two instead.")
    if clash := seen_together(moved, site.members(identity)):
        linker.session.warn(f"{clash} Undo takes this back.")
    for source, rest in rests.items():
        if rest and source.anchor in chosen:
            journal.move_anchor(source.id, _best(linker, rest))
    left = [at for source, rest in rests.items() if source.suggests != identity for at in rest]
    kind = Change.CONFIRM if all(each.suggests == identity for each in sources) else Change.MOVE
    # The person on the cover is whom the operator had in view.
    together = [site.identities([identity])[identity].cover, *chosen, anchors[identity].anchor]
    journal.edit(operator, kind, identity, (list(dict.fromkeys(together)), left), chosen)


def _best(linker: SiteLinker, sightings: list[int]) -> int:
    """Returns the one that should bear its identity's number: a confirmed one, if there is any."""
    confirmed = read_confirmations(linker.session.workspace, linker.session.record.id)
    return max(sightings, key=lambda at: (at in confirmed, linker.merit(at)))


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
