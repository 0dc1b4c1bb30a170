"""Footage has its provenance, identities a cover, and edits can confirm and be redone."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for name in ("began_from", "sha256", "detector", "unread", "added_at"):
        op.add_column("footage", sa.Column(name, sa.Text()))
    op.add_column("footage", sa.Column("seconds", sa.Double()))
    op.add_column("sightings", sa.Column("sureness", sa.Double()))
    for table in ("identities", "regroupings"):
        op.add_column(table, sa.Column("cover", sa.Integer()))
    op.add_column("regroupings", sa.Column("chosen", sa.JSON()))
    op.add_column("regroupings", sa.Column("redoable", sa.Boolean()))
    op.execute(
        """
        UPDATE footage SET
            added_at = coalesce(
                (SELECT max(added_at) FROM sightings WHERE footage_id = footage.id),
                (SELECT max(at) FROM events WHERE session_id = footage.session_id)
            ),
            began_from = CASE WHEN began_at IS NOT NULL THEN 'the video or an operator' END
        """
    )
