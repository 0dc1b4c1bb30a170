"""Makes the pictures that a console shows of a case, from the log and the footage."""

import base64
from dataclasses import dataclass
from pathlib import Path

from rlgui.arrays import Pixels
from rlgui.engine.cameras.inspection import portrait
from rlgui.inputs.cameras.frames import as_jpeg, shrunk
from rlgui.inputs.video import excerpts
from rlgui.inputs.video.reading import Frame, Video
from rlgui.inputs.video.recording import open_footage
from rlgui.inputs.video.scenes import read_cut
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.case import FootageRecord, Sighting
from rlgui.protocol.requests.cases import Boxed, Still
from rlgui.store.reid.footage_log import digest_of_footage, get_footage
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.workspace import Workspace

SHOWN_SECONDS = 2.0  # of playing, in one reply
_SHOWN_STEP, _SHOWN_SIDE = 0.08, 960
_AROUND = 20.0  # seconds within which a frame that is asked for is likely to lie


@dataclass(frozen=True)
class Passage:
    """It is a part of some footage, with who is in it. Any thread may read it."""

    footage: FootageRecord
    digest: str | None
    people: list[tuple[Sighting, str, Path]]  # each with its identity's title, and its folder

    def open(self) -> Video:
        return open_footage(Path(self.footage.source), self.digest)

    def stills(self, frames: list[Frame], side: int) -> Job[list[Still]]:
        cuts, stills = [(seen, title, read_cut(path)) for seen, title, path in self.people], []
        for frame in frames:
            yield Progress("")
            boxes = tuple(
                Boxed(seen.number, seen.identity, title, tuple(box.tolist()))
                for seen, title, cut in cuts
                if cut and (box := cut.box_at(frame.seconds)) is not None
            )
            height, width = (picture := frame.picture()).shape[:2]
            jpeg = encoded(shrunk(picture, side))
            stills.append(Still(self.footage.id, frame.seconds, jpeg, (width, height), boxes))
        return stills


def passage_of(workspace: Workspace, footage_id: int, since: float, until: float) -> Passage:
    session, footage = get_footage(workspace, footage_id)
    site, log = SiteLog(workspace, session), ReidLog(workspace, session)
    seen = site.during(footage_id, since - _AROUND, until + _AROUND)
    known = site.identities([each.identity for each in seen])
    people = [
        (each, known[each.identity].title, log.tracklets(each.number)[0].path) for each in seen
    ]
    return Passage(footage, digest_of_footage(workspace, footage_id), people)


def playing(passage: Passage, since: float, speed: float) -> Job[list[Still]]:
    step, frames = _SHOWN_STEP * speed, []
    with passage.open() as video:
        for frame in excerpts.frames_between(video, since, float("inf"), step):
            yield Progress("")
            frames.append(frame)
            if frame.seconds >= since + SHOWN_SECONDS * speed:
                break
        return (yield from passage.stills(frames, _SHOWN_SIDE))


def paused(passage: Passage, seconds: float, step: int) -> Job[Still | None]:
    with passage.open() as video:
        frame = excerpts.frame_at(video, seconds, step)
        return (yield from passage.stills([frame], 10**5))[0] if frame else None


def encoded(picture: Pixels) -> str:
    return base64.b64encode(as_jpeg(picture)).decode()


def portraits(tracklets: dict[int, Tracklet]) -> Job[dict[int, str]]:
    found = {}
    for number, tracklet in tracklets.items():
        yield Progress("")
        if (picture := portrait(tracklet)) is not None:
            found[number] = encoded(picture)
    return found
