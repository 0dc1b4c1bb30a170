"""Handles saving a pack, a report, a clip or a still, and the preview of their redaction."""

from rlgui.engine.cases.media import encoded, passage_of
from rlgui.engine.cases.pack import gather
from rlgui.engine.cases.sighting_media import media_of, with_caption
from rlgui.engine.engine import Call
from rlgui.errors import Conflict, InputError
from rlgui.files import replacing, require_suffix
from rlgui.inputs.arguments import as_name
from rlgui.inputs.cameras.frames import as_jpeg
from rlgui.inputs.video.excerpts import frame_at
from rlgui.jobs import Job, Progress, aside
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Done
from rlgui.protocol.requests.cases import Still
from rlgui.protocol.requests.evidence import (
    Redaction,
    SaveClip,
    SavePack,
    SaveReport,
    SaveStill,
    ShowRedaction,
)
from rlgui.store.desk.actions import log_action
from rlgui.store.reid.footage_log import get_footage
from rlgui.store.sessions import get_cameras


def save_pack(call: Call, request: SavePack) -> Job[Done]:
    def job() -> Job[Done]:
        author, left_out = as_name(request.author or call.operator), set(request.left_out)
        pack = yield from gather(
            call.workspace, request.identities, request.redaction, left_out, author
        )
        return (yield from aside(pack.save(request.path)))

    return _noted(call, job(), f"Identity {', '.join(map(str, request.identities))}")


def save_report(call: Call, request: SaveReport) -> Job[Done]:
    def job() -> Job[Done]:
        pack = yield from gather(
            call.workspace, [request.identity], request.redaction, (), call.operator
        )
        return (yield from aside(pack.save_report(request.path, request.clips)))

    require_suffix(request.path, ".html")
    return _noted(call, job(), f"Identity {request.identity}")


def save_clip(call: Call, request: SaveClip) -> Job[Done]:
    def job() -> Job[Done]:
        media = media_of(call.workspace, request.session, request.sighting, request.redaction)
        yield from aside(media.save_clip(request.path))
        return Done(f"Saved the clip as {request.path}")

    require_suffix(request.path, ".mp4")
    return _noted(call, job(), f"Sighting {request.sighting}")


def save_still(call: Call, request: SaveStill) -> Job[Done]:
    workspace, seconds = call.workspace, request.seconds
    session, footage = get_footage(workspace, request.footage)
    simulated, passage = (
        get_cameras(workspace, session).simulated,
        passage_of(workspace, footage.id, seconds, seconds),
    )
    media = None
    if request.subject is not None:
        media = media_of(workspace, session, request.subject, Redaction())
        if media.footage.id != footage.id:
            raise Conflict("That sighting is in other footage.")

    def job() -> Job[Done]:
        yield Progress("Saving a still")
        if media:
            picture = media.still(seconds)[1]
        else:
            with passage.open() as video:
                if (frame := frame_at(video, seconds)) is None:
                    raise InputError(footage.source, "has no frame at that time")
                picture = with_caption(frame.picture(), footage, frame.seconds, simulated)
        with replacing(request.path) as draft:
            draft.write_bytes(as_jpeg(picture))
        return Done(f"Saved the still as {request.path}")

    require_suffix(request.path, ".jpg")
    return _noted(call, aside(job()), f"Footage {request.footage}")


def show_redaction(call: Call, request: ShowRedaction) -> Job[Still]:
    media = media_of(call.workspace, request.session, request.sighting, request.redaction)

    def job() -> Job[Still]:
        yield Progress("")
        since, until = media.span
        seconds, picture = media.still(since + request.share * (until - since))
        return Still(media.footage.id, seconds, encoded(picture), (picture.shape[1], len(picture)))

    return call.alone(aside(job()))


def _noted(call: Call, job: Job[Done], text: str) -> Job[Done]:
    done = yield from call.alone(job)
    log_action(call.workspace, call.operator, ActionKind.REPORT, text=text)
    return done
