"""Pictures and video of sightings, and the case report. It reads the log, and never a model."""

import base64
from contextlib import nullcontext
from dataclasses import dataclass, replace
from html import escape
from typing import Any
from urllib.parse import quote

from rlgui.arrays import Pixels
from rlgui.engine.reid.inspection import portrait
from rlgui.errors import InputError
from rlgui.files import new_folder, require_suffix
from rlgui.inputs.video import excerpts
from rlgui.inputs.video.boxes import as_jpeg
from rlgui.inputs.video.scenes import Cut, read_cut
from rlgui.jobs import Job, Progress, aside, reported_as
from rlgui.names import counted
from rlgui.protocol.desk.actions import ActionKind
from rlgui.protocol.desk.people import Done
from rlgui.protocol.message import Request
from rlgui.protocol.reid import site
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.site import IdentityPage, Sighting, Still, clock
from rlgui.store.desk.actions import log_action
from rlgui.store.export.pages import moment, page, paragraph, write_page
from rlgui.store.journal import now
from rlgui.store.reid.log import ReidLog
from rlgui.store.reports import get_session
from rlgui.store.site.reading import SiteLog, site_of
from rlgui.store.workspace import Workspace

_SHOWN_SECONDS, _SHOWN_STEP, _SHOWN_SIDE = 2.0, 0.08, 720
_REPORT_SIDE, _MOST_PICTURED = 420, 300
_CAUTION = (
    "The sightings were grouped by a model, from clothing and build, and by operators' answers. "
    "Check each picture before you rely on it."
)


@dataclass(frozen=True)
class _Exhibit:
    seen: Sighting
    tracklet: Tracklet
    others: list[Tracklet] | None  # beside it, if all else is to be blurred

    def cuts(self) -> tuple[Cut, list[Cut] | None]:
        if self.seen.start is None or not (cut := read_cut(self.tracklet.path)) or not cut.path:
            raise InputError(self.tracklet.path, "was not cut from a video, or has been moved")
        others = [found for each in self.others or () if (found := read_cut(each.path))]
        return replace(cut, video=self.seen.source), None if self.others is None else others


def show(workspace: Workspace, call: Request[Any], operator: str) -> Job[Any]:
    match call:
        case site.ShowPictures(session, numbers):
            log = ReidLog(workspace, session)
            return (
                yield from aside(_portraits({at: t for at in numbers for t in log.tracklets(at)}))
            )
        case site.ShowVideo(session, number, since):
            return (yield from aside(_stills(_exhibit(workspace, session, number, False), since)))
        case site.SaveClip(session, number, path, blur):
            require_suffix(path, ".mp4")
            yield from aside(
                excerpts.save_clip(path, *_exhibit(workspace, session, number, blur).cuts())
            )
            done, what = Done(f"Saved the clip as {path}"), f"Sighting {number}"
        case site.SaveReport(identity, path, blur):
            require_suffix(path, ".html")
            session = site_of(workspace, identity)
            about, exhibits = SiteLog(workspace, session).page(identity), list[_Exhibit]()
            for seen in about.sightings:
                yield Progress("Gathering the sightings", len(exhibits) / len(about.sightings))
                exhibits.append(_exhibit(workspace, session, seen.number, blur))
            simulated = get_session(workspace, session).simulated
            done, what = (
                (yield from aside(_report(call, about, exhibits, simulated))),
                f"Identity {identity}",
            )
    log_action(workspace, operator, ActionKind.REPORT, text=what)
    return done


def _exhibit(workspace: Workspace, session: int, number: int, blur: bool) -> _Exhibit:
    log, known = ReidLog(workspace, session), SiteLog(workspace, session)
    seen = known.sighting(number)
    beside = (each for each in known.beside(seen) if each.identity != seen.identity)
    others = [log.tracklets(each.number)[0] for each in beside] if blur else None
    return _Exhibit(seen, log.tracklets(number)[0], others)


def _encoded(picture: Pixels) -> str:
    return base64.b64encode(as_jpeg(picture)).decode()


def _portraits(tracklets: dict[int, Tracklet]) -> Job[dict[int, str]]:
    found = {}
    for number, tracklet in tracklets.items():
        yield Progress("")
        if (picture := portrait(tracklet)) is not None:
            found[number] = _encoded(picture)
    return found


def _stills(exhibit: _Exhibit, since: float) -> Job[list[Still]]:
    cut, stills = exhibit.cuts()[0], list[Still]()
    for seconds, picture in excerpts.pictures(cut, since, float("inf"), _SHOWN_STEP):
        yield Progress("")
        box, sides = cut.box_at(seconds), picture.shape[1::-1] * 2
        shares = None if box is None else tuple((box / sides).tolist())
        stills.append(Still(seconds, _encoded(excerpts.shrunk(picture, _SHOWN_SIDE)), shares))
        if seconds >= since + _SHOWN_SECONDS:
            break
    return stills


def _report(
    call: site.SaveReport, about: IdentityPage, exhibits: list[_Exhibit], simulated: bool
) -> Job[Done]:
    identity, rows, problems = about.identity, [], dict[str, None]()
    clips = call.path.with_name(f"{call.path.stem} clips")
    with new_folder(clips) if call.clips else nullcontext() as folder:
        for at, exhibit in enumerate(exhibits, 1):
            progress, seen = Progress("Making the report", at / len(exhibits)), exhibit.seen
            yield progress
            cells = [escape(text) for text in (str(at), seen.when, _lasting(seen), seen.camera)]
            pictured = at <= _MOST_PICTURED
            crop = (
                portrait(exhibit.tracklet)
                if pictured and not (call.blur and exhibit.others)
                else None
            )
            shown = _image(crop, 120) if crop is not None else ""
            try:
                if seen.start is not None and pictured:
                    shown += " " + _image(_scene(*exhibit.cuts()), 200)
                if seen.start is not None and folder:
                    saving = excerpts.save_clip(folder / f"{at:03}.mp4", *exhibit.cuts())
                    yield from reported_as(progress, saving)
                    cells[0] = f'<a href="{quote(clips.name)}/{at:03}.mp4">{at}</a>'
            except InputError as error:
                problems[str(error)] = None
            rows.append("".join(f"<td>{cell}</td>" for cell in (*cells, shown)))
        header = "".join(f"<th>{name}</th>" for name in ("No.", "When", "For", "Camera", "Picture"))
        parts = [
            "<p><mark>Simulated people</mark></p>" * simulated,
            paragraph(
                f"Identity {identity.id}: {counted(len(rows), 'sighting')}, "
                f"in {', '.join(identity.cameras)}."
            ),
            paragraph(identity.note),
            paragraph(
                f"Made {moment(now(), '%Y-%m-%d %H:%M %Z')}, in which zone the times are. "
                + _CAUTION
            ),
            paragraph(
                f"Only the first {_MOST_PICTURED} have pictures." * (len(rows) > _MOST_PICTURED)
            ),
            "<table>" + "\n".join(f"<tr>{row}</tr>" for row in (header, *rows)) + "</table>",
        ]
        write_page(call.path, page(f"Case report: {identity.title}", parts))
    return Done(f"Saved the report as {call.path}", tuple(problems))


def _lasting(seen: Sighting) -> str:
    return "" if seen.start is None or seen.end is None else clock(round(seen.end - seen.start))


def _scene(cut: Cut, others: list[Cut] | None) -> Pixels:
    times = sorted(cut.times.values()) or [cut.path[0][0]]
    for seconds, picture in excerpts.pictures(cut, times[len(times) // 2], float("inf")):
        return excerpts.shrunk(excerpts.marked(picture, seconds, cut, others), _REPORT_SIDE)
    raise InputError(cut.video, "ends before this sighting")


def _image(picture: Pixels, height: int) -> str:
    return f'<img alt="" height="{height}" src="data:image/jpeg;base64,{_encoded(picture)}">'
