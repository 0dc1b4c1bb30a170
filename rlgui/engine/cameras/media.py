"""A sighting with what is needed to show it: its tracklet, its video, and who is beside it."""

import base64
from dataclasses import dataclass, replace

from rlgui.arrays import Pixels
from rlgui.errors import InputError
from rlgui.inputs.video.boxes import as_jpeg
from rlgui.inputs.video.scenes import TrackMetadata, read_cut
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.requests.identities import Sighting
from rlgui.store.reid.log import ReidLog
from rlgui.store.site.reading import SiteLog
from rlgui.store.workspace import Workspace


@dataclass(frozen=True)
class SightingMedia:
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
