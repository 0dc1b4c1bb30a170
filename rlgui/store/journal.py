"""Appends to the log. Nothing is on disk until `commit`, and then all of it is."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Table, select, update

from rlgui import __version__
from rlgui.protocol.exports import SessionKind, log_time
from rlgui.protocol.records import EventKind, SessionRecord
from rlgui.store import schema
from rlgui.store.workspace import Workspace


class Journal:
    """One session's writer. It numbers rows itself, which the workspace's lock makes safe."""

    kind: SessionKind

    def __init__(self, workspace: Workspace, session_id: int | None = None) -> None:
        self._workspace = workspace
        self._pending: dict[Table, list[dict[str, Any]]] = {
            table: [] for table in schema.metadata.sorted_tables
        }
        self.session_id = session_id or workspace.next_id(schema.sessions)

    @property
    def backlog(self) -> int:
        return len(self._pending[schema.events])

    def start(
        self,
        title: str,
        simulated: bool,
        settings: dict[str, Any],
        source: dict[str, Any],
        roster_id: int | None = None,
    ) -> SessionRecord:
        began = self.session_id, self.kind, title, now(), __version__
        record = SessionRecord(*began, simulated, settings, source, roster_id)
        self._pending[schema.sessions].append(vars(record))
        return record

    def revise(self, record: SessionRecord) -> None:
        """A session can be renamed, and a live one learns what its source holds as that comes."""
        self.flush()
        mine = update(schema.sessions).where(schema.sessions.c.id == record.id)
        self._workspace.write(
            mine.values(title=record.title, simulated=record.simulated, source=record.source)
        )

    def undo(self, answer_id: int, operator: str) -> None:
        row = {"id": self.event(EventKind.UNDO), "answer_id": answer_id, "operator": operator}
        self._pending[schema.undos].append(row)

    def event(self, kind: EventKind, **detail: object) -> int:
        number = self._workspace.next_id(schema.events)
        self._add(schema.events, id=number, kind=kind.value, at=now(), detail=detail or None)
        return number

    def flush(self) -> None:
        """Let reads see what was appended."""
        for table, rows in self._pending.items():
            if rows:
                self._workspace.append(table, rows)
                rows.clear()

    def commit(self) -> None:
        self.flush()
        self._workspace.commit()

    def _add(self, table: Table, **row: object) -> None:
        self._pending[table].append({"session_id": self.session_id, **row})


def now() -> str:
    return log_time(datetime.now(UTC))


def last_detail(workspace: Workspace, session_id: int, kind: EventKind) -> dict[str, Any]:
    """Of the session's latest event of this kind, or nothing."""
    events = schema.events
    # Adding 0 has SQLite go by the kind, which is rare, and not by the session.
    which = events.c.session_id + 0 == session_id, events.c.kind == kind.value
    latest = select(events.c.detail).where(*which).order_by(events.c.id.desc()).limit(1)
    return found[0].detail if (found := workspace.read(latest)) else {}
