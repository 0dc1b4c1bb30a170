"""The tables of the log. `events` gives the order; the tables keyed by it give the details.

Biometric values are in `payloads` alone, and names in `people` alone, so that a person can be
erased without breaking the log.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from rlgui.verify.edits import Edit

metadata = MetaData()

Q_COLUMNS = tuple(f"q_{edit.label}" for edit in Edit)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("started_at", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("source", JSON, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("name", Text),  # as shown; NULL once erased
    Column("alias", Text),  # as the files have it
    Column("enrolled", Integer, nullable=False),  # samples; 0 for a name only claimed or revealed
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("at", Text, nullable=False),
    Column("detail", JSON(none_as_null=True)),
)

payloads = Table(
    "payloads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("event_id", ForeignKey("events.id"), nullable=False, index=True),
    Column("person_id", ForeignKey("people.id"), index=True),
    Column("features", LargeBinary),  # little-endian doubles, a sample after another
    Column("context", JSON(none_as_null=True)),
)

samples = Table(
    "samples",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("position", Integer, nullable=False),  # in the stream, from 1
    Column("row", Integer, nullable=False),  # in the file, from 1
    Column("claimed_id", ForeignKey("people.id"), index=True),
    Column("truth_id", ForeignKey("people.id")),
    Column("decision", Text, nullable=False),
    Column("score", Double),
    Column("threshold", Double),
    Column("uncertainty", Double),
    Column("asked", Boolean, nullable=False),
    Column("problem", Text),
    Index("ix_samples_asked", "session_id", "asked"),
)

answers = Table(
    "answers",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("sample_id", ForeignKey("samples.id"), nullable=False, index=True),
    Column("answer", Text, nullable=False),
    Column("operator", Text, nullable=False),
    Column("model_was_right", Boolean),
    Column("score_before", Double),
    Column("score_after", Double),
    Column("reward", Double),
    Column("loss", Double),
)

undos = Table(
    "undos",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("answer_id", ForeignKey("answers.id"), nullable=False, index=True, unique=True),
)

edits = Table(
    "edits",
    metadata,
    Column("answer_id", ForeignKey("answers.id"), primary_key=True),
    Column("tree", Integer, primary_key=True),
    Column("node", Integer, nullable=False),
    Column("action", Text, nullable=False),
    Column("edit", Text, nullable=False),
    Column("reward", Double, nullable=False),
    *(Column(name, Double) for name in Q_COLUMNS),
)
