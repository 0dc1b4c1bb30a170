"""Writes a site's footage, sightings, identities and edits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Table, bindparam, select, update

from rlgui.errors import Conflict
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.records import EventKind
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.requests.identities import Change
from rlgui.store.desk.actions import log_action
from rlgui.store.journal import now
from rlgui.store.reid.journal import ReidJournal
from rlgui.store.schema import actions, footage, identities, regroupings, sightings, tracklets

_DESCRIPTION = "anchor", "name", "note", "entry_id"


class SiteJournal(ReidJournal):
    def footage(self, number: int | None, **details: Any) -> int:
        """A new one, or with its number one that was added before."""
        self.event(EventKind.FOOTAGE)
        if number is None:
            self._add(footage, id=(number := self._workspace.next_id(footage)), **details)
        else:
            self._workspace.write(update(footage).where(footage.c.id == number).values(details))
        return number

    def sighting(
        self, number: int, footage_id: int, start: float | None, end: float | None
    ) -> None:
        self._add(
            sightings, number=number, footage_id=footage_id, start=start, end=end, added_at=now()
        )

    def change(self, changes: dict[int, dict[str, Any]], table: Table = sightings) -> None:
        """The same columns of some sightings, or of their tracklets."""
        which = table.c.session_id == self.session_id, table.c.number == bindparam("which")
        if rows := [{"which": number, **values} for number, values in changes.items()]:
            self._workspace.write(update(table).where(*which), rows)

    def moved(self, moves: dict[int, tuple[Tracklet, int]]) -> None:
        """Where the same frames lie now, and in which camera."""
        changes = {
            number: {
                "folder": self._workspace.stored(Path(each.folder)),
                "name": each.name,
                "camera": camera,
                "content": self._content(each),
            }
            for number, (each, camera) in moves.items()
        }
        self.change(changes, tracklets)

    def identity(self, anchor: int) -> int:
        self._add(identities, id=(number := self._workspace.next_id(identities)), anchor=anchor)
        return number

    def edit(
        self,
        operator: str,
        kind: Change,
        identity: int,
        constraint: tuple[Sequence[int], Sequence[int]] = ((), ()),
        **description: Any,
    ) -> None:
        """`description` has what changes about the identity itself."""
        theirs = identities.c.id == identity
        [before] = self._workspace.read(select(*identities.c[_DESCRIPTION]).where(theirs))
        action = log_action(
            self._workspace, operator, ActionKind.REGROUP, text=f"{kind} {identity}"
        )
        about: dict[str, Any] = {"action_id": action, "kind": kind.value, "identity_id": identity}
        about |= {"first": list(constraint[0]), "second": list(constraint[1]), **before._asdict()}
        self._add(regroupings, id=self.event(EventKind.REGROUP), **about)
        if description:
            self._workspace.write(update(identities).where(theirs).values(description))

    def undo_edit(self, operator: str, edit: int | None = None) -> int:
        """That one, or else the operator's own latest. Returns its identity."""
        which = actions.c.operator == operator if edit is None else regroupings.c.id == edit
        mine = regroupings.c.session_id == self.session_id, regroupings.c.undone.is_not(True)
        query = select(regroupings).join(actions, actions.c.id == regroupings.c.action_id)
        found = self._workspace.read(
            query.where(*mine, which).order_by(regroupings.c.id.desc()).limit(1)
        )
        if not found:
            raise Conflict("You have no edit to undo.")
        row, restored = found[0], {Change.DESCRIBE: _DESCRIPTION[1:], Change.SPLIT: ["anchor"]}
        if before := {name: row._mapping[name] for name in restored.get(row.kind, ())}:
            self._workspace.write(
                update(identities).where(identities.c.id == row.identity_id).values(before)
            )
        self._workspace.write(
            update(regroupings).where(regroupings.c.id == row.id).values(undone=True)
        )
        log_action(
            self._workspace, operator, ActionKind.REGROUP, text=f"undo {row.kind} {row.identity_id}"
        )
        return int(row.identity_id)
