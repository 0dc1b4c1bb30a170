"""Reads sessions, their galleries and their controls from the log."""

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, exists, func, select, true, update

from rlgui.errors import NotFound
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import EventKind
from rlgui.protocol.requests.people import GallerySummary
from rlgui.protocol.sessions import CameraRecord, GalleryRecord, SessionRecord, VerificationRecord
from rlgui.store.schema import events, galleries, people, sessions
from rlgui.store.workspace import Workspace

_GALLERY = TypeAdapter(GalleryRecord)
_VERIFICATION = TypeAdapter(VerificationRecord)
_CAMERAS = TypeAdapter(CameraRecord)
CONTROLS = TypeAdapter(Controls)


def list_sessions(workspace: Workspace, deleted_too: bool = False) -> list[SessionRecord]:
    return _read(workspace, true(), deleted_too)


def get_session(workspace: Workspace, session_id: int, deleted_too: bool = False) -> SessionRecord:
    if found := _read(workspace, sessions.c.id == session_id, deleted_too):
        return found[0]
    known = list_sessions(workspace, deleted_too)
    held = f"the latest is {known[-1].id}" if known else "the workspace has none"
    raise NotFound(f"There is no session {session_id}: {held}.")


def get_verification(
    workspace: Workspace, session_id: int, deleted_too: bool = False
) -> VerificationRecord:
    if isinstance(found := get_session(workspace, session_id, deleted_too), CameraRecord):
        raise NotFound(f"Session {session_id} matches cameras, and has no claims.")
    return found


def get_cameras(workspace: Workspace, session_id: int) -> CameraRecord:
    if isinstance(found := get_session(workspace, session_id), VerificationRecord):
        raise NotFound(f"Session {session_id} checks claims, and has no cameras.")
    return found


def list_verifications(workspace: Workspace) -> list[VerificationRecord]:
    return [each for each in list_sessions(workspace) if isinstance(each, VerificationRecord)]


def list_cameras(workspace: Workspace) -> list[CameraRecord]:
    return [each for each in list_sessions(workspace) if isinstance(each, CameraRecord)]


def get_gallery(workspace: Workspace, gallery_id: int) -> GalleryRecord:
    if not (found := workspace.read(select(galleries).where(galleries.c.id == gallery_id))):
        raise NotFound(f"Session {gallery_id} has no people of its own.")
    return _GALLERY.validate_python(found[0]._asdict())


def sessions_of(workspace: Workspace, gallery_id: int) -> list[int]:
    """Returns the sessions that use a gallery, deleted ones too."""
    query = select(sessions.c.id).where(sessions.c.gallery_id == gallery_id)
    return [row.id for row in workspace.read(query)]


def read_controls(workspace: Workspace, session_id: int) -> Controls:
    """Returns the latest value of each control that has been set in a session."""
    # Adding 0 has SQLite go by the kind, which is rare, and not by the session.
    which = events.c.session_id + 0 == session_id, events.c.kind == EventKind.CONTROLS.value
    rows = workspace.read(select(events.c.detail).where(*which).order_by(events.c.id))
    return CONTROLS.validate_python({k: v for row in rows for k, v in row.detail.items()})


def _read(
    workspace: Workspace, which: ColumnElement[bool], deleted_too: bool
) -> list[SessionRecord]:
    query = select(sessions).where(
        which, true() if deleted_too else sessions.c.deleted.is_not(True)
    )
    return [
        _CAMERAS.validate_python(row._asdict())
        if row.gallery_id is None
        else _VERIFICATION.validate_python(
            row._asdict() | {"gallery": get_gallery(workspace, row.gallery_id)}
        )
        for row in workspace.read(query.order_by(sessions.c.id))
    ]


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
