"""Finds the verification session that a restart should go on with, and its place in the stream."""

from dataclasses import replace
from pathlib import Path

from rlgui.errors import ArgumentError, InputError
from rlgui.inputs.samples.opening import reopen_stream
from rlgui.inputs.samples.stream import Stream
from rlgui.jobs import Job
from rlgui.names import listed, tidy_name
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import ERASED_NAME, SessionRecord
from rlgui.protocol.sources import FILE_KINDS, STANDARD_INPUT, WHICHEVER_FITS, SourceSpec
from rlgui.store.privacy.mentions import ORIGIN_DIGEST, origin_digest
from rlgui.store.sessions import list_sessions
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace


def earlier_session(workspace: Workspace, origin: SourceSpec) -> int | None:
    """The latest session on this origin, if it is one that a restart should go on with."""
    if origin.kind == "program":
        return _program_session(workspace, origin)
    if origin.follow or origin.kind == "typing":
        for record in _newest_first(workspace):
            if _is_on(workspace, record, origin):
                return record.id
    return None


def resumed_stream(
    record: SessionRecord, log: SampleLog, seen: int, given: SourceSpec | None
) -> Job[Stream]:
    """Standard input, or a file whose name was erased, goes on only if it is `given` anew."""
    source, origin = record.source, given or _origin(record)
    ended = Stream()
    ended.ended = True
    piped = origin.kind == "feed" and origin.location == STANDARD_INPUT
    if seen == source["total"] or (piped and not given):
        return ended
    paths = [origin.location, *(walk.path for walk in origin.walks)]
    blanked = ORIGIN_DIGEST in source and origin.kind != "program"
    try:
        if blanked and any(ERASED_NAME in path for path in paths):
            way_on = "Follow it again to go on" if origin.follow else "Start a new session on it"
            raise InputError(record.title, f"a name was erased from its path. {way_on}.")
        stream = yield from reopen_stream(
            origin, record.settings["seed"], tuple(source["features"])
        )
        if stream.digest != source["digest"]:
            raise InputError(stream.file, "has changed since the session began")
    except InputError as error:
        ended.warnings.append(f"The stream cannot go on. {error}")
        if origin.kind in FILE_KINDS and not Path(origin.location).exists():
            ended.warnings[-1] += " If it has moved, relink it in Sessions."
        return ended
    stream.resume(seen, log.cursors())
    return stream


def _program_session(workspace: Workspace, origin: SourceSpec) -> int | None:
    """Earlier versions made a session for each order of features, so the same order goes first."""
    named = {
        record.id: _origin(record)
        for record in _newest_first(workspace)
        if _is_on(workspace, record, replace(origin, features=_origin(record).features))
    }
    if not named:
        return None
    features = {at: sorted(map(tidy_name, each.features)) for at, each in named.items()}
    wanted = sorted(map(tidy_name, origin.features))
    if fitting := [at for at in named if features[at] == wanted]:
        return max(
            fitting,
            key=lambda at: (named[at] == origin, named[at].features == origin.features, at),
        )
    had = features[latest := max(named)]
    lacks, adds = ([n for n in a if n not in b] for a, b in ((had, wanted), (wanted, had)))
    differences = [
        f"{how} {listed(names)}" for how, names in (("lack", lacks), ("add", adds)) if names
    ]
    raise ArgumentError(
        f"'{origin.location}' is session {latest} of {workspace.path}, which has other features: "
        f"these {' and '.join(differences) or 'are fewer'}. Give its features, or another name."
    )


def _is_on(workspace: Workspace, record: SessionRecord, origin: SourceSpec) -> bool:
    if digest := record.source.get(ORIGIN_DIGEST):
        return bool(digest == origin_digest(workspace, origin))
    held = _origin(record)
    if origin.people_of in (WHICHEVER_FITS, record.id, record.roster):
        # A feed that is given with no enrolment goes on, however its people were enrolled.
        held = replace(held, enrolment=None, people_of=origin.people_of)
    return held.tidied() == origin.tidied()


def _newest_first(workspace: Workspace) -> list[SessionRecord]:
    records = reversed(list_sessions(workspace))
    return [record for record in records if record.kind == SessionKind.VERIFY]


def _origin(record: SessionRecord) -> SourceSpec:
    return SourceSpec.from_dict(record.source["origin"])
