"""Makes pictures, clips and reports of sightings, from the log and the footage."""

import base64
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from rlgui.arrays import Pixels
from rlgui.engine.cameras.inspection import portrait
from rlgui.errors import InputError
from rlgui.files import new_folder
from rlgui.inputs.video import excerpts
from rlgui.inputs.video.boxes import as_jpeg
from rlgui.inputs.video.scenes import TrackMetadata, read_cut
from rlgui.jobs import Job, Progress, reported_as
from rlgui.protocol.message import Done
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.requests.identities import IdentityPage, SaveReport, Sighting, Still
from rlgui.store.export.pages import render, write_page
from rlgui.store.journal import now
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.workspace import Workspace

_SHOWN_SECONDS, _SHOWN_STEP, _SHOWN_SIDE = 2.0, 0.08, 720
_REPORT_SIDE = 420
_MOST_PICTURED = 300


@dataclass(frozen=True)
class SightingMedia:
    """This is a sighting with what is needed to show it: its tracklet, and who is beside it."""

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


def write_case_report(
    request: SaveReport, about: IdentityPage, sightings: list[SightingMedia], simulated: bool
) -> Job[Done]:
    rows, problems = [], dict[str, None]()
    clips = request.path.with_name(f"{request.path.stem} clips")
    with new_folder(clips) if request.clips else nullcontext() as folder:
        for at, media in enumerate(sightings, 1):
            yield (progress := Progress("Making the report", at / len(sightings)))
            pictured, filmed = at <= _MOST_PICTURED, media.seen.start is not None
            rows.append(row := dict[str, Any](seen=media.seen, crop=None, scene=None, clip=None))
            # A bare crop could hold someone else's face.
            if pictured and not (request.blur and filmed):
                row["crop"] = None if (crop := portrait(media.tracklet)) is None else encoded(crop)
            try:
                if filmed and pictured:
                    row["scene"] = encoded(scene(*media.cuts()))
                if filmed and folder:
                    saving = excerpts.save_clip(folder / f"{at:03}.mp4", *media.cuts())
                    yield from reported_as(progress, saving)
                    row["clip"] = f"{clips.name}/{at:03}.mp4"
            except InputError as error:
                problems[str(error)] = None
        page = render(
            "case",
            identity=about.identity,
            suggestions=about.suggestions,
            rows=rows,
            simulated=simulated,
            now=now(),
            most=_MOST_PICTURED,
        )
        write_page(request.path, page)
    return Done(f"Saved the report as {request.path}", tuple(problems))
