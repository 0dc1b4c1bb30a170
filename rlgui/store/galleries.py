"""Lists the galleries in which people are enrolled, and clears those that nobody needs."""

from sqlalchemy import exists, func, select, update

from rlgui.protocol.requests.people import GallerySummary
from rlgui.protocol.sessions import GalleryRecord
from rlgui.store.schema import galleries, people, sessions
from rlgui.store.sessions import get_gallery
from rlgui.store.workspace import Workspace


def list_galleries(workspace: Workspace) -> dict[int, GallerySummary]:
    """Those with nobody enrolled are listed too, unless they have been cleared."""
    enrolled = select(func.count()).where(
        people.c.gallery_id == galleries.c.id, people.c.enrolled > 0
    )
    query = select(galleries, sessions.c.title, enrolled.scalar_subquery().label("people"))
    return {
        row.id: GallerySummary(
            row.id, row.title, row.modality or "samples", row.people, row.simulated
        )
        for row in workspace.read(query.join_from(galleries, sessions))
        if row.features
    }


def enrolled_galleries(workspace: Workspace) -> list[GalleryRecord]:
    listed = list_galleries(workspace).values()
    return [get_gallery(workspace, each.id) for each in listed if each.people]


def clear_unused_galleries(workspace: Workspace) -> bool:
    """A typed phrase goes, and the features that spell it. Returns whether there were any."""
    named = exists().where(people.c.gallery_id == galleries.c.id, people.c.name.is_not(None))
    used = exists().where(sessions.c.gallery_id == galleries.c.id, sessions.c.deleted.is_not(True))
    rows = workspace.read(select(*galleries.c["id", "features"]).where(~named, ~used))
    unused = update(galleries).where(galleries.c.id.in_([row.id for row in rows if row.features]))
    workspace.write(unused.values(features=[], phrase=None, roles={}))
    return any(row.features for row in rows)
