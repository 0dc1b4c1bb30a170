"""Samples can be flagged, as nonsense or as a copy."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("samples", sa.Column("flag", sa.Text()))
    op.create_index("ix_samples_flag", "samples", ["session_id", "flag"])
