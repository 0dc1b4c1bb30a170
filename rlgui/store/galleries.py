"""Lists the rosters in which people are enrolled."""

from sqlalchemy import func, select

from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.requests.people import GallerySummary
from rlgui.protocol.verify.features import kind_of
from rlgui.store.schema import people
from rlgui.store.sessions import list_sessions
from rlgui.store.workspace import Workspace


def list_galleries(workspace: Workspace) -> dict[int, GallerySummary]:
    """Those with nobody enrolled too, unless they are deleted and have lost their features."""
    enrolled = select(people.c.session_id, func.count()).where(people.c.enrolled > 0)
    sizes = {row[0]: row[1] for row in workspace.read(enrolled.group_by(people.c.session_id))}
    return {
        each.id: GallerySummary(
            each.id,
            each.title,
            kind_of(each.source["features"]),
            sizes.get(each.id, 0),
            each.simulated,
        )
        for each in list_sessions(workspace, deleted_too=True)
        if each.kind == SessionKind.VERIFY and each.roster_id is None and each.source["features"]
    }


def enrolled_rosters(workspace: Workspace) -> list[SessionRecord]:
    """The session that began each."""
    enrolled = {at for at, each in list_galleries(workspace).items() if each.people}
    return [each for each in list_sessions(workspace, deleted_too=True) if each.id in enrolled]
