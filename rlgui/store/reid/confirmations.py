"""Reads who has confirmed each sighting, and what an operator could undo or redo."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from rlgui.names import counted
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.reid.case import Change, Confirmation
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.store.reid.journal import next_edit
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.workspace import Workspace

_IN_WORDS = {
    Change.DESCRIBE: "the name and note of {identity}",
    Change.MERGE: "the merge into {identity}",
    Change.SPLIT: "splitting {sightings} off {identity}",
    Change.DISMISS: "marking {identity} as not a person",
    Change.RESTORE: "marking {identity} as a person",
    Change.CONFIRM: "confirming {sightings} of {identity}",
    Change.MOVE: "moving {sightings} to {identity}",
    Change.COVER: "the cover of {identity}",
    Change.SECOND_LOOK: "your second look at {identity}",
}


class _Said(NamedTuple):
    event: int
    operator: str
    constraint: Constraint
    confirmed: Sequence[int] = ()  # the sightings that the operator looked at and kept
    taken_away: Sequence[int] = ()  # from the identity that they were in
    asked_about: Sequence[int] = ()  # all that the two sides of a prompt held


def read_confirmations(workspace: Workspace, session_id: int) -> dict[int, Confirmation]:
    """A confirmation holds while its own operator ties the sighting to its identity's anchor.

    So someone else's merge does not carry it over to another identity.
    """
    site = SiteLog(workspace, session_id)
    edits = site.edits()
    said = sorted(_all_said(edits, ReidLog(workspace, session_id)), key=attrgetter("event"))
    if not any(each.confirmed for each in said):
        return {}
    owners, anchors = site.owners(), {row.id: row.anchor for row in site.anchors()}
    settled = {
        operator: Constraints(len(owners), (s.constraint for s in said if s.operator == operator))
        for operator in {each.operator for each in said if each.confirmed}
    }
    found: dict[int, Confirmation] = {}
    for each in said:
        for number in each.taken_away:
            found.pop(number, None)
        for number in each.confirmed:
            anchor = anchors.get(owners[number] or 0)
            if anchor is not None and (
                anchor in each.asked_about or settled[each.operator].verdict(number, anchor)
            ):
                found.setdefault(number, Confirmation(each.operator))
    for look in (edit for edit in edits if edit.kind == Change.SECOND_LOOK):
        holder = owners[anchors[look.identity_id]] if look.identity_id in anchors else None
        others = sum(owners[each] not in (None, holder) for each in look.second)
        for number in (each for each in look.first if holder and owners[each] == holder):
            agrees, before = number in look.chosen, found.get(number, Confirmation())
            # A disagreement is not outvoted, and it alone goes along in a merge.
            if (before.agrees or not before.second) and (holder == look.identity_id or not agrees):
                found[number] = Confirmation(before.first, look.operator, agrees, others)
    return found


def _all_said(edits: Sequence[Any], log: ReidLog) -> Iterator[_Said]:
    """A Yes confirms the two sightings that its episode compared, and not their whole groups."""
    for edit in (each for each in edits if Change(each.kind).says_who_is_who):
        taken = {Change.MOVE: edit.chosen, Change.SPLIT: edit.first}.get(edit.kind, ())
        constraint = Constraint(edit.first, edit.second)
        yield _Said(edit.id, edit.operator, constraint, edit.chosen or (), taken)
    sides = log.confirmed_sides()
    for answer in (each for each in log.answers() if each.operator != SIMULATED_OPERATOR):
        asked_about = [number for side in sides.get(answer.id, ()) for number in side]
        for other, same in answer.verdicts.items():
            pair = Constraint.on_pair(answer.query, other, same)
            confirmed = pair.first if same else ()
            yield _Said(answer.id, answer.operator, pair, confirmed, asked_about=asked_about)


def edit_in_words(workspace: Workspace, session_id: int, operator: str, redo: bool) -> str:
    """Says what the operator's next undo or redo is about. It is empty if there is none."""
    if (edit := next_edit(workspace, session_id, operator, redo)) is None:
        return ""
    name = SiteLog(workspace, session_id).names().get(edit.identity_id)
    return _IN_WORDS[edit.kind].format(
        identity=name or f"Identity {edit.identity_id}",
        sightings=counted(len(edit.chosen or edit.first), "sighting"),
    )
