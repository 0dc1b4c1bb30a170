"""Reads who has confirmed each sighting, and what an operator could undo or redo."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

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
    Change.CONFIRM: "confirming {sightings} of {identity}",
    Change.MOVE: "moving {sightings} to {identity}",
    Change.COVER: "the cover of {identity}",
    Change.SECOND_LOOK: "your second look at {identity}",
}


class _Said(NamedTuple):
    event: int
    operator: str
    chosen: Sequence[int]  # the sightings that the operator looked at
    tied: Sequence[int]  # those, and the ones that they were found to match
    moves: bool


def read_confirmations(workspace: Workspace, session_id: int) -> dict[int, Confirmation]:
    """A confirmation holds while operators alone tie the sighting to its identity's anchor.

    A Yes confirms the two sightings that its episode compared, and not the rest of their groups.
    """
    site = SiteLog(workspace, session_id)
    edits, answers = site.edits(), ReidLog(workspace, session_id).answers()
    said = [
        _Said(edit.id, edit.operator, edit.chosen, edit.first, edit.kind == Change.MOVE)
        for edit in edits
        if edit.kind in (Change.CONFIRM, Change.MOVE)
    ]
    given = [
        Constraint(edit.first, edit.second, event=edit.id)
        for edit in edits
        if Change(edit.kind).says_who_is_who
    ]
    for answer in (each for each in answers if each.operator != SIMULATED_OPERATOR):
        for other, same in answer.verdicts.items():
            given.append(Constraint.on_pair(answer.query, other, same, answer.id))
            pair = answer.query, other
            said += [_Said(answer.id, answer.operator, pair, pair, False)] if same else []
    if not said:
        return {}
    owners, anchors = site.owners(), {row.id: row.anchor for row in site.anchors()}
    settled = Constraints(len(owners), sorted(given, key=attrgetter("event")))
    found: dict[int, Confirmation] = {}
    for each in sorted(said):
        together = Counter(settled.units[list(each.tied)].tolist())
        for number in each.chosen:
            anchor = anchors.get(owners[number] or 0)
            # One that has since been parted from all that it was tied to is someone else now.
            holds = len(each.tied) == 1 or together[settled.units[number]] > 1
            if each.moves:
                found.pop(number, None)
            if holds and anchor is not None and settled.verdict(number, anchor):
                found.setdefault(number, Confirmation(each.operator))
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
