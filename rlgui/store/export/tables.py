"""Exports one table of the log."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlgui.errors import NotFound, RlguiError
from rlgui.protocol.exports import TABLES_OF, LogTable, Selection
from rlgui.store.export import camera_rows as reid_export
from rlgui.store.export import claim_rows as verification_export
from rlgui.store.export.pages import write_page
from rlgui.store.export.report_page import session_page
from rlgui.store.export.selection import Selector
from rlgui.store.export.writers import REPORT_SUFFIX, export_format, writing
from rlgui.store.sessions import get_session, list_sessions
from rlgui.store.workspace import Workspace


def export_log(
    workspace: Workspace,
    path: Path,
    table: LogTable | None,
    session_id: int | None = None,
    selection: Selection | None = None,
) -> Iterator[float]:
    """Write one session or all, yielding the share done. Left unfinished, it writes nothing.

    Without a table, it takes the usual one for the latest session. A report is of that one too.
    """
    selection, is_report = selection or Selection(), path.suffix.lower() == REPORT_SUFFIX
    form = None if is_report else export_format(path)
    held = list_sessions(workspace) if session_id is None else [get_session(workspace, session_id)]
    if not held:
        raise NotFound(f"There is nothing to export: {workspace.path} has no sessions.")
    if form is None:
        if selection != Selection(pseudonymise=selection.pseudonymise):
            raise RlguiError("A report is of a whole session. Filter a .csv, .xlsx or .jsonl.")
        write_page(path, session_page(workspace, held[-1], selection.pseudonymise))
        return
    offered = TABLES_OF[held[-1].kind]
    table = table or offered[0]
    sessions: list[Any] = [session for session in held if table in TABLES_OF[session.kind]]
    if not sessions:
        raise RlguiError(f"Session {held[-1].id} has no {table}. It has {', '.join(offered)}.")

    columns = reid_export.COLUMNS.get(table) or verification_export.columns(table, sessions)
    select = Selector(workspace, ("session", "simulated", *columns), selection)
    with writing(path, select.columns, form) as write:
        for index, session in enumerate(sessions):
            if table in reid_export.PAGES:
                pages = reid_export.PAGES[table](workspace, session)
            else:
                pages = verification_export.pages(workspace, session, table, sessions, selection)
            for rows, done in pages:
                for row in rows:
                    if kept := select((session.id, session.simulated, *row)):
                        write(kept)
                yield (index + done) / len(sessions)
