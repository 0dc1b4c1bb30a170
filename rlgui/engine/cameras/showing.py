"""Answers for pictures, video and reports of sightings. It reads the log, and never a model."""

from typing import Any

from rlgui.engine.cameras.case_report import write_report
from rlgui.engine.cameras.inspection import portrait
from rlgui.engine.cameras.media import SightingMedia, encoded, media_of
from rlgui.files import require_suffix
from rlgui.inputs.video import excerpts
from rlgui.jobs import Job, Progress, aside
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Request
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.requests.identities import SaveClip, SaveReport, ShowPictures, ShowVideo, Still
from rlgui.protocol.requests.people import Done
from rlgui.store.desk.actions import log_action
from rlgui.store.reid.log import ReidLog
from rlgui.store.sessions import get_session
from rlgui.store.site.reading import SiteLog, site_of
from rlgui.store.workspace import Workspace

_SHOWN_SECONDS, _SHOWN_STEP, _SHOWN_SIDE = 2.0, 0.08, 720


def show(workspace: Workspace, call: Request[Any], operator: str) -> Job[Any]:
    match call:
        case ShowPictures(session, numbers):
            log = ReidLog(workspace, session)
            return (
                yield from aside(_portraits({at: t for at in numbers for t in log.tracklets(at)}))
            )
        case ShowVideo(session, number, since):
            return (yield from aside(_stills(media_of(workspace, session, number, False), since)))
        case SaveClip(session, number, path, blur):
            require_suffix(path, ".mp4")
            yield from aside(
                excerpts.save_clip(path, *media_of(workspace, session, number, blur).cuts())
            )
            done, what = Done(f"Saved the clip as {path}"), f"Sighting {number}"
        case SaveReport(identity, path, blur):
            require_suffix(path, ".html")
            session = site_of(workspace, identity)
            about, media_list = SiteLog(workspace, session).page(identity), list[SightingMedia]()
            for seen in about.sightings:
                yield Progress("Gathering the sightings", len(media_list) / len(about.sightings))
                media_list.append(media_of(workspace, session, seen.number, blur))
            simulated = get_session(workspace, session).simulated
            done, what = (
                (yield from aside(write_report(call, about, media_list, simulated))),
                f"Identity {identity}",
            )
    log_action(workspace, operator, ActionKind.REPORT, text=what)
    return done


def _portraits(tracklets: dict[int, Tracklet]) -> Job[dict[int, str]]:
    found = {}
    for number, tracklet in tracklets.items():
        yield Progress("")
        if (picture := portrait(tracklet)) is not None:
            found[number] = encoded(picture)
    return found


def _stills(media: SightingMedia, since: float) -> Job[list[Still]]:
    cut, stills = media.cuts()[0], list[Still]()
    for seconds, picture in excerpts.pictures(cut, since, float("inf"), _SHOWN_STEP):
        yield Progress("")
        box, sides = cut.box_at(seconds), picture.shape[1::-1] * 2
        shares = None if box is None else tuple((box / sides).tolist())
        stills.append(Still(seconds, encoded(excerpts.shrunk(picture, _SHOWN_SIDE)), shares))
        if seconds >= since + _SHOWN_SECONDS:
            break
    return stills
