"""Handles looking at a site's identities, editing them, and searching among them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rlgui.engine.cameras.edits import edit
from rlgui.engine.cameras.media import SightingMedia, media_of, portraits, stills, write_case_report
from rlgui.engine.cameras.search import find
from rlgui.engine.cameras.site_linker import SiteLinker, linker_of
from rlgui.engine.engine import Call
from rlgui.engine.tasks import SITES
from rlgui.errors import NotFound
from rlgui.files import require_suffix
from rlgui.inputs.video import excerpts
from rlgui.jobs import Job, Progress, Result, aside
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Done
from rlgui.protocol.requests.identities import (
    FindIdentity,
    IdentityEdit,
    IdentityPage,
    Lookalikes,
    SaveClip,
    SaveReport,
    ShowIdentity,
    ShowPictures,
    ShowSite,
    ShowVideo,
    SiteView,
    Still,
    UndoEdit,
)
from rlgui.store.desk.actions import log_action
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog, find_site, site_of
from rlgui.store.sessions import get_session


def show_site(call: Call, request: ShowSite) -> SiteView | None:
    if not (site := find_site(call.workspace, request.session)):
        return None
    return SiteLog(call.workspace, site.id).view(site.simulated, request.words, request.dismissed)


def show_identity(call: Call, request: ShowIdentity) -> IdentityPage | None:
    with suppress(NotFound):
        return SiteLog(call.workspace, site_of(call.workspace, request.identity)).page(
            request.identity
        )
    return None


def edit_identity(call: Call, request: IdentityEdit) -> Job[int]:
    site = site_of(call.workspace, request.identity)
    return _linked(call, site, partial(edit, request=request, operator=call.operator))


def undo_edit(call: Call, request: UndoEdit) -> Job[int]:
    return _linked(
        call,
        _the_site(call, request.session),
        partial(edit, request=request, operator=call.operator),
    )


def find_identity(call: Call, request: FindIdentity) -> Job[Lookalikes]:
    return _linked(call, _the_site(call, request.session), partial(find, request=request))


def show_pictures(call: Call, request: ShowPictures) -> Job[dict[int, str]]:
    log = ReidLog(call.workspace, request.session)
    return call.alone(
        aside(portraits({at: t for at in request.sightings for t in log.tracklets(at)}))
    )


def show_video(call: Call, request: ShowVideo) -> Job[list[Still]]:
    media = media_of(call.workspace, request.session, request.sighting, blur=False)
    return call.alone(aside(stills(media, request.since)))


def save_clip(call: Call, request: SaveClip) -> Job[Done]:
    def job() -> Job[None]:
        media = media_of(call.workspace, request.session, request.sighting, request.blur)
        yield from aside(excerpts.save_clip(request.path, *media.cuts()))

    require_suffix(request.path, ".mp4")
    yield from call.alone(job())
    log_action(
        call.workspace, call.operator, ActionKind.REPORT, text=f"Sighting {request.sighting}"
    )
    return Done(f"Saved the clip as {request.path}")


def save_report(call: Call, request: SaveReport) -> Job[Done]:
    def job() -> Job[Done]:
        site = get_session(call.workspace, site_of(call.workspace, request.identity))
        about = SiteLog(call.workspace, site.id).page(request.identity)
        media = list[SightingMedia]()
        for seen in about.sightings:
            yield Progress("Gathering the sightings", len(media) / len(about.sightings))
            media.append(media_of(call.workspace, site.id, seen.number, request.blur))
        return (yield from aside(write_case_report(request, about, media, site.simulated)))

    require_suffix(request.path, ".html")
    done = yield from call.alone(job())
    log_action(
        call.workspace, call.operator, ActionKind.REPORT, text=f"Identity {request.identity}"
    )
    return done


def _linked(call: Call, site: int, work: Callable[[SiteLinker], Job[Result]]) -> Job[Result]:
    """Does some work on a site whose identities are up to date."""

    def job() -> Job[Result]:
        linker = linker_of((yield from call.sessions.get(site)))
        yield from linker.link()
        try:
            return (yield from work(linker))
        finally:
            linker.ask()

    return call.alone(job(), SITES)


def _the_site(call: Call, session: int | None) -> int:
    found = find_site(call.workspace, session)
    if found is None or session not in (None, found.id):
        which = "This workspace" if session is None else f"Session {session}"
        raise NotFound(f"{which} has no linked cameras. 'rlgui reid link' adds some.")
    return found.id
