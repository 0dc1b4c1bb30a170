"""Reads the verdicts of every session in the workspace, from which identities are formed."""

from pathlib import Path

from sqlalchemy import select

from rlgui.protocol.reid.settings import ERASED
from rlgui.reid.identities import Identities, Link
from rlgui.store.reid.log import CANDIDATES, QUERIES, numbered
from rlgui.store.schema import answers, episodes, rankings, sessions, verdicts
from rlgui.store.verify.samples import STANDS
from rlgui.store.workspace import Workspace


def read_identities(workspace: Workspace, simulated: bool) -> Identities:
    """Simulated and real people are never listed together."""
    query = (
        select(*QUERIES.c["folder", "name"], *CANDIDATES.c["folder", "name"], verdicts.c.same)
        .select_from(
            verdicts.join(answers)
            .join(episodes)
            .join(rankings)
            .join(sessions, sessions.c.id == answers.c.session_id)
            .join(QUERIES, numbered(QUERIES, rankings.c.query))
            .join(CANDIDATES, numbered(CANDIDATES, verdicts.c.gallery))
        )
        .where(STANDS, sessions.c.simulated == simulated)
        .where(QUERIES.c.camera != ERASED, CANDIDATES.c.camera != ERASED)
        .order_by(answers.c.id)
    )
    rows = workspace.read(query)
    return Identities(Link(str(Path(*row[:2])), str(Path(*row[2:4])), row.same) for row in rows)
