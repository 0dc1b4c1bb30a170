"""Renames, relinks and deletes sessions."""

from dataclasses import asdict, replace
from pathlib import Path

from rlgui.engine.handlers.privacy import Deleting
from rlgui.engine.sessions import Sessions
from rlgui.errors import Conflict, InputError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.samples.feed_rows import renamed_cursors
from rlgui.inputs.samples.opening import reopen_stream
from rlgui.jobs import Job
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.requests.people import Done
from rlgui.protocol.requests.sessions import DeleteSession, RelinkSession, RenameSession
from rlgui.protocol.sources import FILE_KINDS, SourceSpec
from rlgui.store.desk.actions import log_action
from rlgui.store.journal import Journal
from rlgui.store.privacy.deletion import delete_session
from rlgui.store.privacy.mentions import ORIGIN_DIGEST
from rlgui.store.privacy.retention import scrub_or_warn
from rlgui.store.sessions import get_session
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.verify.samples import SampleLog


def change_session(
    sessions: Sessions,
    deleting: Deleting,
    call: RenameSession | RelinkSession | DeleteSession,
    operator: str,
) -> Job[Done | None]:
    workspace = sessions.workspace
    record = get_session(workspace, call.session)

    def delete(with_people: bool) -> set[int]:
        session = get_session(workspace, record.id)
        sessions.drop(session.id)
        log_action(workspace, operator, ActionKind.DELETE, text=f"Session {session.id}")
        return delete_session(workspace, session, with_people)

    match call:
        case RenameSession(_, title):
            Journal(workspace, record.id).revise(replace(record, title=as_name(title)))
            sessions.take_in()
        case RelinkSession(_, path):
            return (yield from sessions.turns.alone(object(), _relink(sessions, record, path)))
        case DeleteSession(_, with_people):
            yield from deleting.rewrite(lambda: delete(with_people))
            scrub_or_warn(workspace)
    return None


def _relink(sessions: Sessions, record: SessionRecord, path: Path) -> Job[Done]:
    from rlgui.engine.verify.factory import resume_stream
    from rlgui.engine.verify.running import RunningVerification

    workspace, source = sessions.workspace, record.source
    if source.get("origin", {}).get("kind") not in FILE_KINDS:
        raise Conflict(f"Session {record.id} does not read a file or a folder of samples.")
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    old = SourceSpec.from_dict(source["origin"])
    new = replace(old, location=str(path.absolute()))
    stream = yield from reopen_stream(new, record.settings["seed"], tuple(source["features"]))
    if stream.digest != source["digest"]:
        raise InputError(path, f"is not the table that session {record.id} began with")
    running = yield from sessions.get(record.id)
    assert isinstance(running, RunningVerification)
    sessions.commit()
    journal, record = VerificationJournal(workspace, record.id), running.record
    if new.kind == "feed" and path.is_file():
        cursors = SampleLog(workspace, record.id).cursors()
        journal.note_cursors(renamed_cursors(path, Path(old.location).name, new.roles, cursors))
    source = {name: held for name, held in record.source.items() if name != ORIGIN_DIGEST}
    title = new.title if record.title == old.title else record.title
    journal.revise(replace(record, title=title, source=source | {"origin": asdict(new)}))
    sessions.take_in()
    playing, running.playing = running.playing, False
    yield from resume_stream(running.session)
    running.play(playing)
    return Done(
        f"Session {record.id} goes on in {path}, after its {running.session.tally.seen:,} samples."
    )
