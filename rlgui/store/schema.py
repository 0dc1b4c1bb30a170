"""The tables of the log. `events` gives the order; the tables keyed by it give the details.

Verification keeps biometric values and photos in `payloads`, `records` and `directory` alone, and
names in `people` and `directory` alone, so that a person can be erased without breaking the log.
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
    text,
)

from rlgui.protocol.verify.edits import Edit

metadata = MetaData()

Q_COLUMNS = tuple(f"q_{edit.label}" for edit in Edit)

properties = Table(
    "properties",  # of the whole workspace
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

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
    Column("gallery_id", Integer),  # NULL for cameras
    Column("deleted", Boolean),  # the row stays, so that its number is never used again
)

galleries = Table(
    "galleries",  # see rlgui.protocol.sessions.GalleryRecord
    metadata,
    Column("id", ForeignKey("sessions.id"), primary_key=True),
    Column("simulated", Boolean, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("features", JSON, nullable=False),
    Column("modality", Text),
    Column("phrase", Text),
    Column("roles", JSON, nullable=False),
    Column("gaps", Boolean, nullable=False),
)

directory = Table(
    "directory",  # an entry for each person of the workspace
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, index=True),  # NULL once erased, or merged into another
    Column("changed_at", Text, nullable=False),
    Column("everywhere", Boolean),  # the name means them in every new gallery
    Column("suspended", Boolean),
    Column("contact", Text),
    Column("notes", Text),
    Column("photo", LargeBinary),
    Column("former_names", JSON(none_as_null=True)),  # so that an erasure finds them in notes
    Column("pass_until", Text),  # their next claim before then is let in
)

actions = Table(
    "actions",  # what operators did besides answering
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("operator", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("alert_id", ForeignKey("events.id"), index=True),
    Column("entry_id", ForeignKey("directory.id"), index=True),
    Column("successor", Text),  # at a handover
    Column("text", Text),
)

people = Table(
    "people",  # a name in one gallery
    metadata,
    Column("id", Integer, primary_key=True),
    Column("gallery_id", ForeignKey("galleries.id"), nullable=False, index=True),
    Column("name", Text),  # as shown; NULL once erased
    Column("alias", Text),  # as the files have it
    Column("enrolled", Integer, nullable=False),  # samples; 0 for a name only claimed or revealed
    Column("entry_id", ForeignKey("directory.id"), index=True),  # NULL if it is nobody's name
    Column("consented_at", Text),  # to be enrolled by logging in
    Column("credential", Text),  # a keyed digest of what changes with their password
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False, index=True),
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
    Column("signal", LargeBinary),  # little-endian halves
    Column("photo", LargeBinary),  # a JPEG file
    Column("episode", Text),  # a keyed digest of its sender's name for it
    Column("course", JSON(none_as_null=True)),  # of that episode, up to this sample
    Column("credential", Text),  # of a sample towards an enrolment
    Index("ix_payloads_episode", "episode", "person_id", sqlite_where=text("episode IS NOT NULL")),
)

samples = Table(
    "samples",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("position", Integer, nullable=False),  # in the stream, from 1
    Column("row", Integer, nullable=False),  # in the file, from 1
    Column("claimed_id", ForeignKey("people.id"), index=True),  # or the likeliest person
    Column("truth_id", ForeignKey("people.id")),
    Column("decision", Text, nullable=False),
    Column("score", Double),
    Column("threshold", Double),
    Column("uncertainty", Double),
    Column("asked", Boolean, nullable=False),
    Column("problem", Text),
    Column("flag", Text),
    Column("time", Double),  # on which holds ran, in seconds since 1970; NULL where they were off
    Column("missing", Double),  # the share of its values that were filled in
    Column("shadow", Boolean),  # it was let in whatever the decision
    Column("merged_from", Integer),  # whom it claimed before a merge, as its seal has it
    Index("ix_samples_asked", "session_id", "asked"),
    Index("ix_samples_decision", "session_id", "decision"),
    Index("ix_samples_flag", "session_id", "flag"),
    Index("ix_samples_outcome", "claimed_id", "decision", "truth_id"),
    Index("ix_samples_truth", "truth_id", sqlite_where=text("truth_id IS NOT NULL")),
    Index("ix_samples_problem", "session_id", sqlite_where=text("problem IS NOT NULL")),
)

claims = Table(
    "claims",  # who sent a sample. The row goes with the sample's values
    metadata,
    Column("id", ForeignKey("samples.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False),
    Column("source", Text, nullable=False),
    Column("key", Text),
    Index("ix_claims_key", "session_id", "source", "key", unique=True),
)

replies = Table(
    "replies",  # what a claim's sender was told, each time that it changed
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),  # the first has its sample's
    Column("sample_id", ForeignKey("samples.id"), nullable=False, index=True),
    Column("told", Text, nullable=False),
)

trail = Table(
    "trail",  # of every act and every look at a person. Only `actor` and `subject` hold names
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("act", Text, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("actor", Text),
    Column("subject", Text),  # the token or the target that it is about, or what was sought
    Column("salt", Text),  # NULL once a name is erased, so that its digest cannot be tried
    Column("names_digest", Text, nullable=False),
)

seals = Table(
    "seals",  # a hash chain over the log and the trail; see rlgui.store.audit.seals
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("last_event", Integer, nullable=False),
    Column("last_act", Integer, nullable=False),
    Column("parts", JSON, nullable=False),  # a digest for each session, and one for the trail
    Column("head", Text, nullable=False),
)

targets = Table(
    "targets",  # that are told of prompts and alerts
    metadata,
    Column("name", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("signing_key", Text),  # with which a webhook's messages are signed
    Column("sent_up_to", Integer, nullable=False),  # an event. What follows it is the outbox
)

snapshots = Table(
    "snapshots",  # what a gallery's models follow from, as of its latest deletion
    metadata,
    Column("gallery_id", ForeignKey("galleries.id"), primary_key=True),
    Column("position", Integer, nullable=False),  # as in rlgui.store.checkpoints.Checkpoint
    Column("written", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("state", LargeBinary, nullable=False),
)

records = Table(
    "records",  # each person's part of a snapshot
    metadata,
    Column("person_id", ForeignKey("people.id"), primary_key=True),
    Column("gallery_id", ForeignKey("snapshots.gallery_id"), nullable=False, index=True),
    Column("state", LargeBinary, nullable=False),  # of a rlgui.verify.records.Record
)

cursors = Table(
    "cursors",
    metadata,
    Column("session_id", ForeignKey("sessions.id"), primary_key=True),
    Column("key", Text, primary_key=True),  # see rlgui.inputs.samples.stream.Cursor
    Column("row", Integer, nullable=False),
    Column("digest", Text, nullable=False),
)

answers = Table(
    "answers",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("sample_id", ForeignKey("samples.id"), index=True),  # one of these two
    Column("episode_id", ForeignKey("episodes.id"), index=True),
    Column("answer", Text, nullable=False),
    Column("operator", Text, nullable=False),
    Column("model_was_right", Boolean, key="agrees"),  # the answer, with the model
    Column("score_before", Double),
    Column("score_after", Double),
    Column("reward", Double),
    Column("loss", Double),
    Column("named_id", ForeignKey("people.id")),  # who it was instead, with a No
    Column("second_look", Boolean),  # it replaced an earlier answer, and is taken as certain
    Column("weight", Double),
    Column("suspicious", Boolean),
    Column("refuses", Boolean),  # a skip at a deadline whose rule is to reject
    Index("ix_answers_named", "named_id", sqlite_where=text("named_id IS NOT NULL")),
)

undos = Table(
    "undos",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("answer_id", ForeignKey("answers.id"), nullable=False, index=True, unique=True),
    Column("operator", Text),  # who took it back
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

tracklets = Table(
    "tracklets",
    metadata,
    Column("session_id", ForeignKey("sessions.id"), primary_key=True),
    Column("number", Integer, primary_key=True),  # from 0, in the order they came
    Column("camera", Integer, nullable=False),
    Column("folder", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("length", Integer, nullable=False),
    Column("content", JSON, nullable=False),  # the names and digests of its files
)

features = Table(
    "features",
    metadata,
    Column("encoder", Text, primary_key=True),
    Column("digest", Text, primary_key=True),  # of the frame's file
    Column("vector", LargeBinary, nullable=False),  # little-endian halves
)

calibrations = Table(
    "calibrations",
    metadata,
    Column("session_id", ForeignKey("sessions.id"), primary_key=True),
    Column("state", LargeBinary, nullable=False),
)

rankings = Table(
    "rankings",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False),
    Column("query", Integer, nullable=False),
    Column("images", Double, nullable=False),  # the mean over its episodes
    Column("doubt", Double, nullable=False),
    Column("reason", Text, nullable=False),
    Index("ix_rankings_query", "session_id", "query"),
)

episodes = Table(
    "episodes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("ranking_id", ForeignKey("rankings.id"), nullable=False),
    Column("event_id", ForeignKey("events.id"), nullable=False),  # not the ranking if prolonged
    Column("gallery", Integer, nullable=False),
    Column("rank", Integer, nullable=False),  # from 1, as first ranked
    Column("score", Double, nullable=False),
    Column("decision", Text, nullable=False),
    Column("images", Integer, nullable=False),
    Column("steps", LargeBinary, nullable=False),  # rlgui.reid.episode.STEP
    Index("ix_episodes_rank", "ranking_id", "rank"),
)

prompts = Table(
    "prompts",
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("query", Integer, nullable=False),
    Column("members", JSON),  # at a site, the sightings on either side, best pictures first
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("answer_id", ForeignKey("answers.id"), primary_key=True),
    Column("gallery", Integer, primary_key=True),
    Column("same", Boolean, nullable=False),
)

footage = Table(
    "footage",  # a video or a folder of tracklets, as it was added to a site
    metadata,
    Column("id", Integer, primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False),
    Column("camera", Text, nullable=False),
    Column("source", Text, nullable=False),  # its path; empty once it is removed or erased
    Column("digest", Text),  # of samples of the video, by which it is quickly known again
    Column("began_at", Text),
    # See rlgui.protocol.reid.case.FootageRecord.
    *(Column(name, Text) for name in ("began_from", "sha256", "detector", "unread", "added_at")),
    Column("seconds", Double),
)

identities = Table(
    "identities",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("anchor", Integer),  # the sighting with which the number goes; NULL once erased
    Column("name", Text),
    Column("note", Text),
    Column("entry_id", ForeignKey("directory.id")),
    Column("suggests", ForeignKey("identities.id")),  # the named one that the agent takes it for
    Column("cover", Integer),  # the sighting that an operator chose to show it by
)

sightings = Table(
    "sightings",  # what a site knows of a tracklet
    metadata,
    Column("session_id", ForeignKey("sessions.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("footage_id", ForeignKey("footage.id"), nullable=False),
    Column("added_at", Text, nullable=False),
    Column("start", Double),  # seconds into its video
    Column("end", Double),
    Column("replaced", Boolean),  # by cutting its footage anew
    Column("identity_id", ForeignKey("identities.id"), index=True),
    Column(
        "point", LargeBinary
    ),  # its frames' mean under the site's metric, as little-endian floats
    Column("sureness", Double),
)

regroupings = Table(
    "regroupings",  # an operator's edits of identities
    metadata,
    Column("id", ForeignKey("events.id"), primary_key=True),
    Column("session_id", ForeignKey("sessions.id"), nullable=False, index=True),
    Column("action_id", ForeignKey("actions.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("identity_id", ForeignKey("identities.id"), nullable=False),
    Column("first", JSON, nullable=False),  # sightings, as in rlgui.reid.constraints.Constraint
    Column("second", JSON, nullable=False),
    Column("undone", Boolean),
    Column("chosen", JSON),  # the sightings that the operator found to be the identity's
    Column("redoable", Boolean),  # it is undone, and its operator has made no edit since
    # The identity as an undo, or after that a redo, would make it.
    Column("cover", Integer),
    Column("anchor", Integer),
    Column("name", Text),
    Column("note", Text),
    Column("entry_id", ForeignKey("directory.id")),
)

cameras = Table(
    "cameras",  # see rlgui.protocol.reid.live.LiveCamera
    metadata,
    Column("name", Text, primary_key=True),
    Column("address", Text, nullable=False),  # without any password
    Column("session_id", ForeignKey("sessions.id"), nullable=False),
    Column("detection", JSON, nullable=False),
    Column("masks", JSON, nullable=False),
    Column("seen_at", Double),
)

gaps = Table(
    "gaps",  # see rlgui.protocol.reid.live.Gap
    metadata,
    Column("session_id", ForeignKey("sessions.id"), nullable=False),
    Column("camera", Text, nullable=False),
    Column("since", Double, nullable=False),
    Column("until", Double, nullable=False, index=True),
    Column("cause", Text, nullable=False),
)

# A row that is appended to one of these takes the place of any that has its key.
REPLACED = cursors, calibrations
