"""Reads the verdicts of every session in the workspace, from which identities are formed."""

from typing import Any

from sqlalchemy import select

from rlgui.protocol.reid.cameras import content_key
from rlgui.reid.identities import Identities, Link, Seen
from rlgui.store.conditions import STANDS
from rlgui.store.reid.log import CANDIDATES, QUERIES, numbered
from rlgui.store.schema import answers, episodes, rankings, sessions, verdicts
from rlgui.store.workspace import Workspace

# In an erased tracklet's content, in place of its key. It says nothing of the frames.
STAND_IN = "stand_in"


def key_of(content: dict[str, Any]) -> str | None:
    """None for one that the first release erased."""
    held = content["digests"], content.get("array_digest")
    return content_key(*held) if any(held) else content.get(STAND_IN)


def read_links(workspace: Workspace, simulated: bool, without: int | None = None) -> list[Link]:
    """Oldest first, and without one session's. Simulated and real people are never mixed."""
    sides = (
        column for side in (QUERIES, CANDIDATES) for column in side.c["folder", "name", "content"]
    )
    query = (
        select(*sides, verdicts.c.same, answers.c.id)
        .select_from(
            verdicts.join(answers)
            .join(episodes)
            .join(rankings)
            .join(sessions, sessions.c.id == answers.c.session_id)
            .join(QUERIES, numbered(QUERIES, rankings.c.query))
            .join(CANDIDATES, numbered(CANDIDATES, verdicts.c.gallery))
        )
        .where(STANDS, sessions.c.simulated == simulated, sessions.c.id != (without or 0))
        .order_by(answers.c.id)
    )
    found, seen = [], {}
    for row in workspace.read(query):
        keys = []
        for folder, name, content in (row[:3], row[3:6]):
            if key := key_of(content):
                seen[key] = Seen(key, folder and str(workspace.located(folder) / name))
                keys.append(key)
        found += [(keys, row[6], row[7])] * (len(set(keys)) == 2)
    return [Link(seen[first], seen[second], *said) for (first, second), *said in found]


def read_identities(workspace: Workspace, simulated: bool) -> Identities:
    return Identities(read_links(workspace, simulated))
