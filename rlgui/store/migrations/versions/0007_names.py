"""Former names, suspensions that go by the name, and indexes for erasure."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("directory", sa.Column("former_names", sa.JSON()))
    op.create_index("ix_directory_name", "directory", ["name"])
    op.execute(
        "UPDATE directory SET suspended = 1"
        " WHERE name IN (SELECT name FROM directory WHERE suspended)"
    )
    for name, table, column, held in (
        ("ix_samples_truth", "samples", "truth_id", "truth_id"),
        ("ix_samples_problem", "samples", "session_id", "problem"),
        ("ix_answers_named", "answers", "named_id", "named_id"),
    ):
        op.create_index(name, table, [column], sqlite_where=sa.text(f"{held} IS NOT NULL"))
