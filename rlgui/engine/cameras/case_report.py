"""Writes the report on one identity, with pictures and clips."""

from contextlib import nullcontext
from html import escape
from urllib.parse import quote

from rlgui.arrays import Pixels
from rlgui.engine.cameras.inspection import portrait
from rlgui.engine.cameras.media import SightingMedia, encoded
from rlgui.errors import InputError
from rlgui.files import new_folder
from rlgui.inputs.video import excerpts
from rlgui.inputs.video.scenes import TrackMetadata
from rlgui.jobs import Job, Progress, reported_as
from rlgui.names import counted
from rlgui.protocol.requests.identities import IdentityPage, SaveReport, Sighting, clock
from rlgui.protocol.requests.people import Done
from rlgui.store.export.pages import moment, page, paragraph, write_page
from rlgui.store.journal import now

_REPORT_SIDE, _MOST_PICTURED = 420, 300
_CAUTION = (
    "The sightings were grouped by a model, from clothing and build, and by operators' answers. "
    "Check each picture before you rely on it."
)


def write_report(
    call: SaveReport, about: IdentityPage, media_list: list[SightingMedia], simulated: bool
) -> Job[Done]:
    identity, rows, problems = about.identity, [], dict[str, None]()
    clips = call.path.with_name(f"{call.path.stem} clips")
    with new_folder(clips) if call.clips else nullcontext() as folder:
        for at, media in enumerate(media_list, 1):
            progress, seen = Progress("Making the report", at / len(media_list)), media.seen
            yield progress
            cells = [escape(text) for text in (str(at), seen.when, _lasting(seen), seen.camera)]
            pictured = at <= _MOST_PICTURED
            crop = (
                portrait(media.tracklet) if pictured and not (call.blur and media.others) else None
            )
            shown = _image(crop, 120) if crop is not None else ""
            try:
                if seen.start is not None and pictured:
                    shown += " " + _image(_scene(*media.cuts()), 200)
                if seen.start is not None and folder:
                    saving = excerpts.save_clip(folder / f"{at:03}.mp4", *media.cuts())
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


def _scene(cut: TrackMetadata, others: list[TrackMetadata] | None) -> Pixels:
    times = sorted(cut.times.values()) or [cut.path[0][0]]
    for seconds, picture in excerpts.pictures(cut, times[len(times) // 2], float("inf")):
        return excerpts.shrunk(excerpts.marked(picture, seconds, cut, others), _REPORT_SIDE)
    raise InputError(cut.video, "ends before this sighting")


def _image(picture: Pixels, height: int) -> str:
    return f'<img alt="" height="{height}" src="data:image/jpeg;base64,{encoded(picture)}">'
