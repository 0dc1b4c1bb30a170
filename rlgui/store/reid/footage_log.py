"""Reads a case's footage back from the log."""

from typing import cast

from sqlalchemy import ColumnElement, func, select

from rlgui.errors import NotFound
from rlgui.protocol.reid.case import FootageRecord
from rlgui.protocol.requests.cases import Span
from rlgui.store.reid.site_log import SHOWN
from rlgui.store.schema import footage, sightings
from rlgui.store.workspace import Workspace

HELD = footage.c.source != ""


def list_footage(workspace: Workspace, session_id: int) -> list[FootageRecord]:
    return _read(workspace, footage.c.session_id == session_id, session_id)


def get_footage(workspace: Workspace, footage_id: int) -> tuple[int, FootageRecord]:
    """Returns its case too."""
    which = footage.c.id == footage_id
    if not (found := workspace.read(select(footage.c.session_id).where(which, HELD))):
        raise NotFound(
            f"There is no footage {footage_id}. 'rlgui footage list' shows what there is."
        )
    return found[0].session_id, _read(workspace, which, found[0].session_id)[0]


def digest_of_footage(workspace: Workspace, footage_id: int) -> str | None:
    """Returns the quick one, as `Video.digest` gives it."""
    found = workspace.read(select(footage.c.digest).where(footage.c.id == footage_id))
    return cast(str | None, found[0].digest)


def list_spans(workspace: Workspace, session_id: int, without: set[int]) -> list[Span]:
    query = select(*sightings.c["number", "footage_id", "identity_id", "start", "end"])
    timed = sightings.c.session_id == session_id, sightings.c.start.is_not(None)
    rows = workspace.read(query.where(*timed, *SHOWN))
    return [Span._make(row[1:]) for row in rows if row.number not in without]


def _read(workspace: Workspace, which: ColumnElement[bool], session_id: int) -> list[FootageRecord]:
    counting = select(sightings.c.footage_id, func.count()).group_by(sightings.c.footage_id)
    mine = sightings.c.session_id == session_id
    counts = {row[0]: row[1] for row in workspace.read(counting.where(mine, *SHOWN))}
    return [
        FootageRecord(
            id=row.id,
            camera=row.camera,
            source=str(workspace.path / row.source),
            sha256=row.sha256,
            began=row.began_at,
            began_from=row.began_from,
            seconds=row.seconds,
            detector=row.detector,
            unread=row.unread,
            sightings=counts.get(row.id, 0),
        )
        for row in workspace.read(select(footage).where(which, HELD).order_by(footage.c.id))
    ]
