"""Sites: footage from any number of cameras, its sightings, and their identities."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _refers(name: str, table: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), sa.ForeignKey(f"{table}.id"), **options)


def _description() -> list[sa.Column[Any]]:
    return [
        sa.Column("anchor", sa.Integer()),
        sa.Column("name", sa.Text()),
        sa.Column("note", sa.Text()),
        _refers("entry_id", "directory"),
    ]


def upgrade() -> None:
    op.create_table(
        "footage",
        sa.Column("id", sa.Integer(), primary_key=True),
        _refers("session_id", "sessions", nullable=False),
        sa.Column("camera", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text()),
        sa.Column("began_at", sa.Text()),
    )
    op.create_table(
        "identities",
        sa.Column("id", sa.Integer(), primary_key=True),
        _refers("session_id", "sessions", nullable=False, index=True),
        *_description(),
    )
    op.create_table(
        "sightings",
        _refers("session_id", "sessions", primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        _refers("footage_id", "footage", nullable=False),
        sa.Column("added_at", sa.Text(), nullable=False),
        sa.Column("start", sa.Double()),
        sa.Column("end", sa.Double()),
        sa.Column("replaced", sa.Boolean()),
        _refers("identity_id", "identities", index=True),
        sa.Column("point", sa.LargeBinary()),
    )
    op.create_table(
        "regroupings",
        _refers("id", "events", primary_key=True),
        _refers("session_id", "sessions", nullable=False, index=True),
        _refers("action_id", "actions", nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        _refers("identity_id", "identities", nullable=False),
        sa.Column("first", sa.JSON(), nullable=False),
        sa.Column("second", sa.JSON(), nullable=False),
        sa.Column("undone", sa.Boolean()),
        *_description(),
    )
