"""What a site loses with its erased tracklets."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, delete, exists, func, select, update

from rlgui.protocol.reid.settings import ERASED
from rlgui.store.reid.site_log import OF_TRACKLET
from rlgui.store.schema import footage, identities, regroupings, sightings, tracklets
from rlgui.store.workspace import Workspace

_NOBODY = dict.fromkeys(("anchor", "name", "note", "entry_id"))


def forget_erased(workspace: Workspace, sessions: Collection[int]) -> None:
    """An identity keeps its number and its name for as long as it has another sighting."""
    mine = sightings.c.session_id.in_(sessions)
    erased = exists().where(OF_TRACKLET, tracklets.c.camera == ERASED)
    gone = dict.fromkeys(("start", "end", "identity_id"))
    workspace.write(update(sightings).where(mine, erased).values(gone))
    # The metric was fitted to those that went, and goes too.
    workspace.write(update(sightings).where(mine).values(point=None))
    lost = identities.c.session_id.in_(sessions) & _is_erased(
        identities.c.session_id, identities.c.anchor
    )
    other = select(func.min(sightings.c.number)).where(sightings.c.identity_id == identities.c.id)
    workspace.write(update(identities).where(lost).values(anchor=other.scalar_subquery()))
    empty = identities.c.session_id.in_(sessions) & identities.c.anchor.is_(None)
    workspace.write(update(identities).where(empty).values(_NOBODY))
    about = regroupings.c.identity_id.in_(select(identities.c.id).where(empty))
    workspace.write(update(regroupings).where(about).values(_NOBODY))
    now = select(identities.c.anchor).where(identities.c.id == regroupings.c.identity_id)
    stale = _is_erased(regroupings.c.session_id, regroupings.c.anchor)
    workspace.write(update(regroupings).where(stale).values(anchor=now.scalar_subquery()))
    held = exists().where(
        sightings.c.footage_id == footage.c.id, OF_TRACKLET, tracklets.c.camera != ERASED
    )
    unused = update(footage).where(footage.c.session_id.in_(sessions), ~held)
    workspace.write(unused.values(source="", digest=None, began_at=None))


def delete_site(workspace: Workspace, session: int) -> None:
    """Its identities' rows stay, so that their numbers are never used again."""
    for table in (regroupings, sightings, footage):
        workspace.write(delete(table).where(table.c.session_id == session))
    workspace.write(update(identities).where(identities.c.session_id == session).values(_NOBODY))


def _is_erased(session: ColumnElement[int], number: ColumnElement[int]) -> ColumnElement[bool]:
    which = tracklets.c.session_id == session, tracklets.c.number == number
    return exists().where(*which, tracklets.c.camera == ERASED)
