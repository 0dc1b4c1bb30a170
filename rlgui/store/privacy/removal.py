"""Takes footage out of its case, with all that was cut from it."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import select, update

from rlgui.protocol.reid.settings import ERASED
from rlgui.store.audit.trail import blank_searches
from rlgui.store.journal import Journal
from rlgui.store.privacy import copies, erasure
from rlgui.store.privacy.recordings import delete_recordings
from rlgui.store.reid.footage_log import list_footage
from rlgui.store.reid.site_log import OF_TRACKLET, SiteLog
from rlgui.store.schema import footage, sightings, tracklets
from rlgui.store.sessions import get_cameras
from rlgui.store.workspace import Workspace


def remove_footage(workspace: Workspace, session_id: int, gone: Collection[int]) -> None:
    """Another case that has the same footage keeps it. The caller logs and commits the deletion."""
    record, site = get_cameras(workspace, session_id), SiteLog(workspace, session_id)
    title, cameras = site.usual_title(), {each.camera for each in site.footage()}
    delete_recordings(workspace, gone)
    query = select(sightings.c.number).join(tracklets, OF_TRACKLET)
    theirs = workspace.read(
        query.where(sightings.c.footage_id.in_(gone), tracklets.c.camera != ERASED)
    )
    erasure.erase_tracklets(workspace, [(session_id, row.number) for row in theirs])
    nothing = copies.NO_FOOTAGE | {"camera": ""}
    workspace.write(update(footage).where(footage.c.id.in_(gone)).values(nothing))
    copies.delete_unused_features(workspace)
    copies.clear_empty_cuts(workspace)
    for camera in cameras - {each.camera for each in site.footage()}:
        blank_searches(workspace, session_id, f"camera {camera}")
    total = sum(each.sightings for each in list_footage(workspace, session_id))
    Journal(workspace, session_id).revise(
        replace(
            record,
            title=site.usual_title() if record.title == title else record.title,
            source=replace(record.source, total=total, warnings=()),
        )
    )
