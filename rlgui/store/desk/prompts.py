"""Reads the open prompts of all verification sessions, whether or not they are open."""

from sqlalchemy import func, select

from rlgui.protocol.records import SampleFilter
from rlgui.store.conditions import FILTERS, WITH_PAYLOAD
from rlgui.store.schema import samples, sessions
from rlgui.store.workspace import Workspace


def count_waiting(workspace: Workspace) -> dict[int, int]:
    # Naming the sessions has SQLite go by the index of those that were asked about.
    which = samples.c.session_id.in_(select(sessions.c.id)), FILTERS[SampleFilter.WAITING]
    query = select(samples.c.session_id, func.count()).select_from(WITH_PAYLOAD).where(*which)
    return {row[0]: row[1] for row in workspace.read(query.group_by(samples.c.session_id))}
