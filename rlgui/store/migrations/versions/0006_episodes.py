"""Episodes of verification. They are kept with the samples' values, and so are erased with them."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("payloads", sa.Column("episode", sa.Text()))
    op.add_column("payloads", sa.Column("course", sa.JSON()))
    some = sa.text("episode IS NOT NULL")
    op.create_index("ix_payloads_episode", "payloads", ["episode", "person_id"], sqlite_where=some)
