"""Finds the verification session that a restart should go on with."""

from rlgui.sources.origin import Origin
from rlgui.store import reports
from rlgui.store.choices import SessionKind
from rlgui.store.workspace import Workspace


def earlier_session(workspace: Workspace, origin: Origin) -> int | None:
    """The latest session on this origin, if it is one that a restart should go on with."""
    if not origin.follow and origin.kind not in ("program", "typing"):
        return None
    for record in reversed(reports.list_sessions(workspace)):
        if (
            record.kind == SessionKind.VERIFY
            and Origin.from_dict(record.source["origin"]) == origin
        ):
            return record.id
    return None
