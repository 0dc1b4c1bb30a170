"""Reads who has confirmed each sighting, and what an operator could undo or redo."""

from dataclasses import replace
from operator import attrgetter, itemgetter

from rlgui.names import counted
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.reid.case import Change, Confirmation
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.store.reid.journal import next_edit
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.workspace import Workspace

_CONFIRMING = Change.CONFIRM, Change.MOVE
_IN_WORDS = {
    Change.DESCRIBE: "the name and note of {identity}",
    Change.MERGE: "the merge into {identity}",
    Change.SPLIT: "splitting {sightings} off {identity}",
    Change.DISMISS: "marking {identity} as not a person",
    Change.CONFIRM: "confirming {sightings} of {identity}",
    Change.MOVE: "moving {sightings} to {identity}",
    Change.COVER: "the cover of {identity}",
    Change.SECOND_LOOK: "your second look at {identity}",
}


def read_confirmations(workspace: Workspace, session_id: int) -> dict[int, Confirmation]:
    """A confirmation holds while operators alone tie the sighting to its identity's anchor.

    A Yes confirms the two sightings that its episode compared, and not the rest of their groups.
    """
    site = SiteLog(workspace, session_id)
    edits, answers = site.edits(), ReidLog(workspace, session_id).answers()
    said = [(edit.id, edit.operator, edit.chosen) for edit in edits if edit.kind in _CONFIRMING]
    given = [
        Constraint(edit.first, edit.second, event=edit.id)
        for edit in edits
        if Change(edit.kind).says_who_is_who
    ]
    for answer in (each for each in answers if each.operator != SIMULATED_OPERATOR):
        for other, same in answer.verdicts.items():
            given.append(Constraint.on_pair(answer.query, other, same, answer.id))
            said += [(answer.id, answer.operator, (answer.query, other))] if same else []
    if not said:
        return {}
    owners, anchors = site.owners(), {row.id: row.anchor for row in site.anchors()}
    settled = Constraints(len(owners), sorted(given, key=attrgetter("event")))
    found: dict[int, Confirmation] = {}
    for _, operator, numbers in sorted(said, key=itemgetter(0)):
        for number in numbers:
            anchor = anchors.get(owners[number] or 0)
            if anchor is not None and settled.verdict(number, anchor):
                found.setdefault(number, Confirmation(operator))
    for look in (edit for edit in edits if edit.kind == Change.SECOND_LOOK):
        for number in (each for each in look.first if owners[each] == look.identity_id):
            # A disagreement is not outvoted.
            if (before := found.get(number, Confirmation())).agrees or not before.second:
                found[number] = replace(before, second=look.operator, agrees=number in look.chosen)
    return found


def edit_in_words(workspace: Workspace, session_id: int, operator: str, redo: bool) -> str:
    """Says what the operator's next undo or redo is about. It is empty if there is none."""
    if (edit := next_edit(workspace, session_id, operator, redo)) is None:
        return ""
    name = SiteLog(workspace, session_id).names().get(edit.identity_id)
    return _IN_WORDS[edit.kind].format(
        identity=name or f"Identity {edit.identity_id}",
        sightings=counted(len(edit.chosen or edit.first), "sighting"),
    )
