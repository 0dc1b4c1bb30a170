"""People's records apart from the samples behind them, claims' own times, and safe defaults."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("samples", sa.Column("time", sa.Double()))
    op.add_column("samples", sa.Column("missing", sa.Double()))
    op.create_table(
        "snapshots",
        sa.Column("roster_id", sa.Integer(), sa.ForeignKey("sessions.id"), primary_key=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("written", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("state", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "records",
        sa.Column("person_id", sa.Integer(), sa.ForeignKey("people.id"), primary_key=True),
        sa.Column(
            "roster_id",
            sa.Integer(),
            sa.ForeignKey("snapshots.roster_id"),
            nullable=False,
            index=True,
        ),
        sa.Column("state", sa.LargeBinary(), nullable=False),
    )
    _log_safe_defaults()


def _log_safe_defaults() -> None:
    """A setting that still has the old default, and was never changed, gets the new one."""
    log = op.get_bind()
    sessions = (
        "SELECT id, settings, started_at FROM sessions WHERE kind = 'verify' AND deleted IS NOT 1"
    )
    for session, settings, started_at in log.exec_driver_sql(sessions).all():
        changes: dict[str, dict[str, object]] = {}
        if json.loads(settings).get("copies", "flag") == "flag" and not _set(session, "copies"):
            changes["copies"] = {"copies": "reject"}
        rules = _set(session, "episode_rule")
        if rules and all(rule["stopping"] == "rule" for rule in rules):
            changes["episode_rule"] = rules[-1] | {"stopping": "dqn"}
        # Dated as its last event, so that an idle session does not seem to have been used.
        last = "SELECT at FROM events WHERE session_id = ? ORDER BY id DESC LIMIT 1"
        at = log.exec_driver_sql(last, (session,)).scalar() or started_at
        for kind, detail in changes.items():
            log.exec_driver_sql(
                "INSERT INTO events (session_id, kind, at, detail) VALUES (?, ?, ?, ?)",
                (session, kind, at, json.dumps(detail)),
            )


def _set(session: int, kind: str) -> list[dict[str, object]]:
    query = "SELECT detail FROM events WHERE kind = ? AND session_id + 0 = ? ORDER BY id"
    return [json.loads(row[0]) for row in op.get_bind().exec_driver_sql(query, (kind, session))]
