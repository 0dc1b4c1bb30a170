"""Handles what can be done to a session of either kind, and to all of them."""

from dataclasses import replace
from pathlib import Path

from rlgui.engine.engine import Call
from rlgui.errors import Conflict
from rlgui.files import draft_for
from rlgui.inputs.arguments import as_name
from rlgui.jobs import Job, Progress, aside, labelled
from rlgui.names import counted, listed
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Done
from rlgui.protocol.records import Trends
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.requests.sessions import (
    AdjustSession,
    BackUp,
    CompareSessions,
    Comparison,
    DeleteSession,
    FetchExport,
    ListSessions,
    Play,
    RelinkSession,
    RenameSession,
    Restore,
    ShowTrends,
    StartCameras,
    StartSession,
    WatchSession,
)
from rlgui.protocol.sessions import CameraRecord, SessionSummary, without_paths
from rlgui.protocol.sources import FILE_KINDS
from rlgui.store import backup
from rlgui.store.audit.seals import DELETION
from rlgui.store.audit.trail import log_act
from rlgui.store.desk.actions import log_action
from rlgui.store.export.tables import export_log
from rlgui.store.journal import Journal
from rlgui.store.privacy.deletion import delete_session
from rlgui.store.privacy.retention import scrub_or_warn
from rlgui.store.reid.live_log import live_cameras_of
from rlgui.store.sessions import get_session, get_verification, list_sessions
from rlgui.store.summaries import read_trends, summarise
from rlgui.store.verify.evaluation import compare


def start_verification(call: Call, request: StartSession) -> Job[None]:
    _cancel_preparation(call)
    session, goes_on = yield from call.sessions.start(request)
    call.console.take_up(session, goes_on)


def start_cameras(call: Call, request: StartCameras) -> Job[None]:
    if not isinstance(request.source, Footage):
        _cancel_preparation(call)
    watched = call.console.session
    yield Progress("Starting")
    from rlgui.engine.camera_intake import start_or_go_on

    session, goes_on = yield from start_or_go_on(
        call.sessions, request, watched.record.id if watched else None
    )
    call.console.take_up(session, goes_on)


def watch_session(call: Call, request: WatchSession) -> Job[None]:
    _cancel_preparation(call)
    latest = [each.id for each in list_sessions(call.workspace)[-1:]]
    for wanted in latest if request.session is None else [request.session]:
        session = yield from call.sessions.get(wanted)
        session.inherit()
        call.console.watch(session)
        if len(session.watchers) == 1:
            call.console.apply_pace()


def play(call: Call, request: Play) -> Job[None]:
    (yield from call.sessions.get(request.session)).play(request.playing)


def adjust_session(call: Call, request: AdjustSession) -> Job[None]:
    (yield from call.sessions.get(request.session)).adjust(request.controls)


def show_sessions(call: Call, request: ListSessions) -> list[SessionSummary]:
    running = [at for at, each in call.sessions.open.items() if each.running]
    return [
        replace(
            summarise(call.workspace, record),
            session=record if call.caller.owner else without_paths(record),
            running=record.id in running,
        )
        for record in list_sessions(call.workspace)
    ]


def show_trends(call: Call, request: ShowTrends) -> Trends:
    return read_trends(
        call.workspace, get_verification(call.workspace, request.session), request.last
    )


def compare_sessions(call: Call, request: CompareSessions) -> Job[Comparison]:
    return compare(call.workspace, request.sessions)


def fetch_export(call: Call, request: FetchExport) -> Job[bytes]:
    """It goes by way of a draft in the workspace, which an erasure or the next opening clears."""

    def job() -> Job[bytes]:
        with draft_for(call.workspace.path / "export") as folder:
            path = Path(folder, f"export.{request.format}")
            shares = export_log(
                call.workspace, path, request.table, request.session, request.selection
            )
            yield from labelled("Exporting", shares)
            return path.read_bytes()

    return call.alone(job())


def rename_session(call: Call, request: RenameSession) -> None:
    record = replace(get_session(call.workspace, request.session), title=as_name(request.title))
    Journal(call.workspace, record.id).revise(record)
    call.sessions.read_again()


def relink_session(call: Call, request: RelinkSession) -> Job[Done]:
    from rlgui.engine.verify.factory import relink

    record = get_session(call.workspace, request.session)
    if isinstance(record, CameraRecord) or record.source.origin.kind not in FILE_KINDS:
        raise Conflict(f"Session {record.id} does not read a file or a folder of samples.")
    session = yield from call.sessions.get(record.id)
    yield from call.alone(relink(session, request.path))
    seen = session.status().tally.seen
    return Done(f"Session {record.id} goes on in {request.path}, after its {seen:,} samples.")


def delete(call: Call, request: DeleteSession) -> Job[None]:
    def change() -> set[int]:
        record = get_session(call.workspace, request.session)
        if watched := [each.name for each in live_cameras_of(call.workspace, record.id)]:
            raise Conflict(f"Remove the live cameras of this case first: {listed(watched)}.")
        call.sessions.drop(record.id)
        call.sessions.cut_off.discard(record.id)
        log_action(call.workspace, operator, ActionKind.DELETE, text=f"Session {record.id}")
        # In the deletion's own transaction, or after a crash the seals would seem broken.
        log_act(call.workspace, operator, DELETION, {"session": record.id})
        return delete_session(call.workspace, record, request.with_people)

    operator = call.operator
    yield from call.sessions.rewrite(change)
    scrub_or_warn(call.workspace)


def back_up(call: Call, request: BackUp) -> Job[Done]:
    call.workspace.commit()
    count = yield from aside(backup.back_up(call.workspace.path, request.path, request.passphrase))
    return Done(f"Backed up {counted(count, 'event')} to {request.path}")


def restore(call: Call, request: Restore) -> Job[Done]:
    count = yield from aside(backup.restore(request.backup, request.folder, request.passphrase))
    return Done(f"Restored {counted(count, 'event')} into {request.folder}")


def _cancel_preparation(call: Call) -> None:
    """Footage can take hours, and must outlast the opening of another session."""
    call.cancel_earlier(
        lambda each: isinstance(each, StartCameras) and not isinstance(each.source, Footage)
    )
