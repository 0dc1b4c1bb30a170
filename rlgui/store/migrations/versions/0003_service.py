"""Claims have a sender, undos an operator, and prompts can be refused at a deadline."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "claims",
        sa.Column("id", sa.Integer(), sa.ForeignKey("samples.id"), primary_key=True),
        sa.Column("session_id", sa.Integer(), sa.ForeignKey("sessions.id"), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("key", sa.Text()),
    )
    op.create_index("ix_claims_key", "claims", ["session_id", "source", "key"], unique=True)
    op.add_column("answers", sa.Column("refuses", sa.Boolean()))
    op.add_column("undos", sa.Column("operator", sa.Text()))
