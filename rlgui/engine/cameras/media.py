"""Pictures and video of sightings. It reads the log and the footage, and never a model."""

import base64
from dataclasses import dataclass, replace

from rlgui.arrays import Pixels
from rlgui.engine.cameras.inspection import portrait
from rlgui.errors import InputError
from rlgui.inputs.video import excerpts
from rlgui.inputs.video.boxes import as_jpeg
from rlgui.inputs.video.scenes import TrackMetadata, read_cut
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.requests.identities import Sighting, Still
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.workspace import Workspace

_SHOWN_SECONDS, _SHOWN_STEP, _SHOWN_SIDE = 2.0, 0.08, 720
_REPORT_SIDE = 420


@dataclass(frozen=True)
class SightingMedia:
    """A sighting with what is needed to show it: its tracklet, and who is beside it."""

    seen: Sighting
    tracklet: Tracklet
    others: list[Tracklet] | None  # beside it, if all else is to be blurred

    def cuts(self) -> tuple[TrackMetadata, list[TrackMetadata] | None]:
        if self.seen.start is None or not (cut := read_cut(self.tracklet.path)) or not cut.path:
            raise InputError(self.tracklet.path, "was not cut from a video, or has been moved")
        others = [found for each in self.others or () if (found := read_cut(each.path))]
        return replace(cut, video=self.seen.source), None if self.others is None else others


def media_of(workspace: Workspace, session: int, number: int, blur: bool) -> SightingMedia:
    log, known = ReidLog(workspace, session), SiteLog(workspace, session)
    seen = known.sighting(number)
    beside = (each for each in known.beside(seen) if each.identity != seen.identity)
    others = [log.tracklets(each.number)[0] for each in beside] if blur else None
    return SightingMedia(seen, log.tracklets(number)[0], others)


def encoded(picture: Pixels) -> str:
    return base64.b64encode(as_jpeg(picture)).decode()


def portraits(tracklets: dict[int, Tracklet]) -> Job[dict[int, str]]:
    found = {}
    for number, tracklet in tracklets.items():
        yield Progress("")
        if (picture := portrait(tracklet)) is not None:
            found[number] = encoded(picture)
    return found


def stills(media: SightingMedia, since: float) -> Job[list[Still]]:
    cut, stills = media.cuts()[0], list[Still]()
    for seconds, picture in excerpts.pictures(cut, since, float("inf"), _SHOWN_STEP):
        yield Progress("")
        box, sides = cut.box_at(seconds), picture.shape[1::-1] * 2
        shares = None if box is None else tuple((box / sides).tolist())
        stills.append(Still(seconds, encoded(excerpts.shrunk(picture, _SHOWN_SIDE)), shares))
        if seconds >= since + _SHOWN_SECONDS:
            break
    return stills


def scene(cut: TrackMetadata, others: list[TrackMetadata] | None) -> Pixels:
    times = sorted(cut.times.values()) or [cut.path[0][0]]
    for seconds, picture in excerpts.pictures(cut, times[len(times) // 2], float("inf")):
        return excerpts.shrunk(excerpts.marked(picture, seconds, cut, others), _REPORT_SIDE)
    raise InputError(cut.video, "ends before this sighting")
