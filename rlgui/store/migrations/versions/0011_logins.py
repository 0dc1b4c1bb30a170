"""Logins enrol with consent, doors' replies are kept, and an audit trail and targets are added."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("directory", sa.Column("pass_until", sa.Text()))
    op.add_column("people", sa.Column("consented_at", sa.Text()))
    op.add_column("people", sa.Column("credential", sa.Text()))
    op.add_column("payloads", sa.Column("credential", sa.Text()))
    op.add_column("samples", sa.Column("shadow", sa.Boolean()))
    op.add_column("samples", sa.Column("merged_from", sa.Integer()))
    op.create_table(
        "replies",
        sa.Column("id", sa.Integer(), sa.ForeignKey("events.id"), primary_key=True),
        sa.Column(
            "sample_id", sa.Integer(), sa.ForeignKey("samples.id"), nullable=False, index=True
        ),
        sa.Column("told", sa.Text(), nullable=False),
    )
    op.create_table(
        "trail",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("act", sa.Text(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("actor", sa.Text()),
        sa.Column("subject", sa.Text()),
        sa.Column("salt", sa.Text()),
        sa.Column("names_digest", sa.Text(), nullable=False),
    )
    op.create_table(
        "seals",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("last_event", sa.Integer(), nullable=False),
        sa.Column("last_act", sa.Integer(), nullable=False),
        sa.Column("parts", sa.JSON(), nullable=False),
        sa.Column("head", sa.Text(), nullable=False),
    )
    op.create_table(
        "targets",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("signing_key", sa.Text()),
        sa.Column("sent_up_to", sa.Integer(), nullable=False),
    )
