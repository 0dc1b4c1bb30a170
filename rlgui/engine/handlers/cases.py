"""Handles a case's name and footage, and the pictures that a console shows of it."""

from dataclasses import replace

from rlgui.engine.cameras.site_linker import SiteLinker
from rlgui.engine.cases.linked import describe_case, linked
from rlgui.engine.cases.media import SHOWN_SECONDS, passage_of, paused, playing, portraits
from rlgui.engine.engine import Call
from rlgui.inputs.arguments import as_name
from rlgui.jobs import Job, aside
from rlgui.names import counted
from rlgui.protocol.exports import log_time
from rlgui.protocol.message import Done
from rlgui.protocol.records import EventKind
from rlgui.protocol.reid.case import BY_AN_OPERATOR, checked_start
from rlgui.protocol.requests.cases import (
    CaseView,
    DescribeCase,
    EditFootage,
    RemoveFootage,
    ShowCase,
    ShowFrame,
    ShowPictures,
    ShowTimeline,
    ShowVideo,
    Span,
    Still,
)
from rlgui.store.privacy.erasure import log_deletion
from rlgui.store.privacy.removal import remove_footage
from rlgui.store.privacy.retention import scrub_or_warn
from rlgui.store.reid.case_views import case_view
from rlgui.store.reid.footage_log import get_footage, list_spans
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog


def show_case(call: Call, request: ShowCase) -> CaseView | None:
    view = case_view(call.workspace, request, call.operator)
    if view is None or call.caller.owner:
        return view
    return replace(view, footage=tuple(each.without_paths() for each in view.footage))


def describe(call: Call, request: DescribeCase) -> None:
    describe_case(call.sessions, request.session, request.name, request.reference)


def edit_footage(call: Call, request: EditFootage) -> Job[None]:
    if request.began:
        checked_start(request.began)

    def work(linker: SiteLinker) -> Job[None]:
        get_footage(call.workspace, request.footage)  # it may have gone while this waited
        if request.camera is not None:
            yield from linker.rename_camera(request.footage, as_name(request.camera))
            call.sessions.read_again()
        if request.began is not None:
            linker.session.journal.footage(
                request.footage, began_at=log_time(request.began), began_from=BY_AN_OPERATOR
            )

    return linked(call, get_footage(call.workspace, request.footage)[0], work)


def remove(call: Call, request: RemoveFootage) -> Job[Done]:
    workspace = call.workspace
    session, footage = get_footage(workspace, request.footage)

    def change() -> set[int]:
        remove_footage(workspace, session, [footage.id])
        changed = log_deletion(workspace, [session], EventKind.ERASE)
        workspace.commit_deletion()
        return changed

    yield from call.sessions.rewrite(change)
    scrub_or_warn(workspace)
    sightings = counted(footage.sightings, "sighting")
    return Done(f"Removed {footage.name} from the case, with its {sightings}.")


def show_timeline(call: Call, request: ShowTimeline) -> list[Span]:
    things = SiteLog(call.workspace, request.session).dismissed()
    return list_spans(call.workspace, request.session, without=things)


def show_pictures(call: Call, request: ShowPictures) -> Job[dict[int, str]]:
    log = ReidLog(call.workspace, request.session)
    return call.alone(
        aside(portraits({at: t for at in request.sightings for t in log.tracklets(at)}))
    )


def show_video(call: Call, request: ShowVideo) -> Job[list[Still]]:
    until = request.since + SHOWN_SECONDS * request.speed
    passage = passage_of(call.workspace, request.footage, request.since, until)
    return call.alone(aside(playing(passage, request.since, request.speed)))


def show_frame(call: Call, request: ShowFrame) -> Job[Still | None]:
    passage = passage_of(call.workspace, request.footage, request.seconds, request.seconds)
    return call.alone(aside(paused(passage, request.seconds, request.step)))
