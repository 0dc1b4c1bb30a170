"""One agent decides in cameras, and a named identity takes no sighting without a Yes."""

import json

import sqlalchemy as sa
from alembic import context, op

from rlgui.store.packing import pack, unpack

revision = "0010"
down_revision = "0009"

_NEW_AGENT = (
    "Session {} began with an earlier agent. Its results, its metric and its answers stand. "
    "New results come from an agent that weighs each pair against the other tracklets."
)
_NAMED = "SELECT id FROM identities WHERE name NOT NULL OR entry_id NOT NULL"


def upgrade() -> None:
    op.execute("ALTER TABLE identities ADD COLUMN suggests INTEGER REFERENCES identities (id)")
    op.add_column("prompts", sa.Column("members", sa.JSON()))
    run = op.get_bind().exec_driver_sql
    held = "SELECT id, settings, state FROM sessions JOIN calibrations ON session_id = id"
    for session, settings, state in run(held).all():
        if json.loads(settings)["profile"] == "default":
            context.config.attributes["warn"](_NEW_AGENT.format(session), session=session)
            run(
                "UPDATE calibrations SET state = ? WHERE session_id = ?", (_retired(state), session)
            )
    # Whatever bears a name now keeps it.
    for (identity,) in run(_NAMED).all():
        theirs = run("SELECT number FROM sightings WHERE identity_id = ?", (identity,)).scalars()
        described = "UPDATE regroupings SET first = ? WHERE identity_id = ? AND kind = 'describe'"
        run(described, (json.dumps(list(theirs)), identity))


def _retired(packed: bytes) -> bytes:
    """The earlier agent's weights fit no network now. They are kept, and not used."""
    try:
        state = unpack(packed)
    except ValueError:  # the session says so when it is opened
        return packed
    if "weights" in state:
        state |= {"weights": {}, "retired_weights": state["weights"]}
    return pack(state)
