"""Galleries get a table, all controls one kind of event, and older records what they lacked."""

import json
import re
import shutil
from secrets import token_hex
from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0009"
down_revision = "0008"

# Each kind of event, and the control that its whole detail was. The others' details are named.
_CONTROLS = {"deadline": "deadline", "hold_rule": "hold", "episode_rule": "episodes"}


def upgrade() -> None:
    op.create_table(
        "galleries",
        sa.Column("id", sa.Integer(), sa.ForeignKey("sessions.id"), primary_key=True),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("features", sa.JSON(), nullable=False),
        sa.Column("modality", sa.Text()),
        sa.Column("phrase", sa.Text()),
        sa.Column("roles", sa.JSON(), nullable=False),
        sa.Column("gaps", sa.Boolean(), nullable=False),
    )
    _run("ALTER TABLE sessions RENAME COLUMN roster_id TO gallery_id")
    for session in _run("SELECT * FROM sessions WHERE kind = 'verify'").all():
        _verification(session)
    _run("PRAGMA defer_foreign_keys=ON")
    _run("ALTER TABLE snapshots RENAME COLUMN roster_id TO gallery_id")
    _run("ALTER TABLE records RENAME COLUMN roster_id TO gallery_id")
    _refer_to_galleries("people", "session_id")
    _refer_to_galleries("snapshots", "roster_id")
    _refer_to_galleries("records", "roster_id")
    for kind, name in _CONTROLS.items():
        _run("UPDATE events SET detail = json_object(?, json(detail)) WHERE kind = ?", name, kind)
    for kind in (*_CONTROLS, "budget", "effort", "strictness", "copies"):
        _run("UPDATE events SET kind = 'controls' WHERE kind = ?", kind)
    # The first release left nothing in place of an erased tracklet's key.
    _run(
        "UPDATE tracklets SET content = json_insert(content, '$.stand_in', ? || rowid)"
        " WHERE camera = -1",
        token_hex(),
    )
    _clear_unlocked_drafts()


def _run(statement: str, *values: object) -> Any:
    return op.get_bind().exec_driver_sql(statement, values)


def _verification(session: Any) -> None:
    settings = json.dumps({"copies": "flag", "model_version": 1} | json.loads(session.settings))
    source = json.loads(session.source)
    features, gaps = source.pop("features"), bool(source.pop("gaps", False))
    origin = source["origin"]
    if session.gallery_id is None:
        phrase = origin["location"] if origin["kind"] == "typing" else None
        row = session.id, session.simulated, settings, json.dumps(features), _modality(features)
        roles = json.dumps(origin["roles"])
        _run("INSERT INTO galleries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row, phrase, roles, gaps)
    if session.deleted:
        source = {"origin": {"kind": "program", "location": "deleted"}}
    changed = "settings = ?, source = ?, gallery_id = coalesce(gallery_id, id)"
    _run(f"UPDATE sessions SET {changed} WHERE id = ?", settings, json.dumps(source), session.id)


def _modality(features: list[str]) -> str | None:
    if "stride_seconds" in features:
        return "gait"
    for name, start in (("text", "text "), ("typing", r"(H|DD|UD)\.|(hold|flight|interval) ")):
        if features and all(re.match(start, each) for each in features):
            return name
    return None


def _refer_to_galleries(table: str, column: str) -> None:
    """SQLite cannot change what a column refers to, so the table is made again."""
    made = _run("SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL", table).all()
    _run(f"CREATE TEMP TABLE copied AS SELECT * FROM {table}")
    _run(f"DROP TABLE {table}")
    for (statement,) in made:
        renamed = statement.replace(column, "gallery_id")
        _run(renamed.replace("REFERENCES sessions", "REFERENCES galleries"))
    _run(f"INSERT INTO {table} SELECT * FROM copied")
    _run("DROP TABLE copied")


def _clear_unlocked_drafts() -> None:
    """The first release's can be told from a user's files only in the workspace's own folders."""
    if folder := context.config.attributes["folder"]:
        for place in ("sets", "footage/*", "models/[0-9]*"):
            for draft in list(folder.glob(f"{place}/.*.????????.draft")):
                (shutil.rmtree if draft.is_dir() else type(draft).unlink)(draft)
