"""People belong to the workspace, claims have photos, and operators' actions are logged."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "directory",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text()),
        sa.Column("changed_at", sa.Text(), nullable=False),
        sa.Column("everywhere", sa.Boolean()),
        sa.Column("suspended", sa.Boolean()),
        sa.Column("contact", sa.Text()),
        sa.Column("notes", sa.Text()),
        sa.Column("photo", sa.LargeBinary()),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("operator", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("alert_id", sa.Integer(), sa.ForeignKey("events.id"), index=True),
        sa.Column("entry_id", sa.Integer(), sa.ForeignKey("directory.id"), index=True),
        sa.Column("successor", sa.Text()),
        sa.Column("text", sa.Text()),
    )
    op.add_column("sessions", sa.Column("roster_id", sa.Integer()))
    op.add_column("sessions", sa.Column("deleted", sa.Boolean()))
    op.add_column("payloads", sa.Column("photo", sa.LargeBinary()))
    op.create_index("ix_events_kind", "events", ["kind"])
    # Alembic would rebuild the table for a column that refers to another.
    op.execute("ALTER TABLE people ADD COLUMN entry_id INTEGER REFERENCES directory (id)")
    op.create_index("ix_people_entry_id", "people", ["entry_id"])
    # An entry each: two sessions' p1 need not be one person.
    op.execute(
        "INSERT INTO directory (id, name, changed_at) SELECT people.id, name, started_at "
        "FROM people JOIN sessions ON sessions.id = session_id WHERE name IS NOT NULL"
    )
    op.execute("UPDATE people SET entry_id = id WHERE name IS NOT NULL")
