"""Appends a session's events to the log. Nothing is on disk until the workspace commits."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Executable, Table, update

from rlgui.protocol.controls import Controls
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import EventKind
from rlgui.protocol.sessions import SessionRecord
from rlgui.store import schema
from rlgui.store.workspace import Workspace


class Journal:
    """A journal writes one session's events.

    It numbers rows itself, which the workspace's lock makes safe.
    """

    def __init__(self, workspace: Workspace, session_id: int | None = None) -> None:
        """Without a number it is a new session's, and holds its rows back until `release`."""
        self._workspace = workspace
        self._held: list[tuple[Table, dict[str, Any]]] | None = None if session_id else []
        self.session_id = session_id or workspace.next_id(schema.sessions)

    def start(self, record: SessionRecord) -> None:
        row = asdict(record) | {"kind": record.kind, "gallery_id": record.gallery_id}
        gallery: Any = row.pop("gallery", None)
        self._append(schema.sessions, row)
        if record.gallery_id == record.id:
            self._append(schema.galleries, gallery)

    def release(self) -> None:
        """A new session enters the log whole, so that no refusal or crash leaves half of one."""
        held, self._held = self._held or [], None
        for table, row in held:
            self._workspace.append(table, row)

    def commit(self) -> None:
        self.release()
        self._workspace.commit()

    def revise(self, record: SessionRecord) -> None:
        """A session can be renamed, and a live one learns what its source holds as that comes."""
        self._workspace.write(revision_of(record))
        its_own = update(schema.galleries).where(schema.galleries.c.id == record.id)
        self._workspace.write(its_own.values(simulated=record.simulated))

    def controls(self, changes: Controls) -> None:
        given = {name: value for name, value in asdict(changes).items() if value is not None}
        self.event(EventKind.CONTROLS, **given)

    def undo(self, answer_id: int, operator: str) -> None:
        row = {"id": self.event(EventKind.UNDO), "answer_id": answer_id, "operator": operator}
        self._append(schema.undos, row)

    def event(self, kind: EventKind, **detail: object) -> int:
        number = self._workspace.next_id(schema.events)
        self._add(schema.events, id=number, kind=kind.value, at=now(), detail=detail or None)
        return number

    def _add(self, table: Table, **row: object) -> None:
        self._append(table, {"session_id": self.session_id, **row})

    def _append(self, table: Table, row: dict[str, Any]) -> None:
        if self._held is None:
            self._workspace.append(table, row)
        else:
            self._held.append((table, row))


def revision_of(record: SessionRecord) -> Executable:
    mine = update(schema.sessions).where(schema.sessions.c.id == record.id)
    return mine.values(title=record.title, simulated=record.simulated, source=asdict(record.source))


def now() -> str:
    return log_time(datetime.now(UTC))
