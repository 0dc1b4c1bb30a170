"""Writes the report on one identity, with pictures and clips."""

from contextlib import nullcontext
from typing import Any

from rlgui.engine.cameras.inspection import portrait
from rlgui.engine.cameras.media import SightingMedia, encoded, scene
from rlgui.errors import InputError
from rlgui.files import new_folder
from rlgui.inputs.video import excerpts
from rlgui.jobs import Job, Progress, reported_as
from rlgui.protocol.message import Done
from rlgui.protocol.requests.identities import Identity, SaveReport
from rlgui.store.export.pages import render, write_page
from rlgui.store.journal import now

_MOST_PICTURED = 300


def write_case_report(
    request: SaveReport, identity: Identity, sightings: list[SightingMedia], simulated: bool
) -> Job[Done]:
    rows, problems = [], dict[str, None]()
    clips = request.path.with_name(f"{request.path.stem} clips")
    with new_folder(clips) if request.clips else nullcontext() as folder:
        for at, media in enumerate(sightings, 1):
            yield (progress := Progress("Making the report", at / len(sightings)))
            pictured, filmed = at <= _MOST_PICTURED, media.seen.start is not None
            rows.append(row := dict[str, Any](seen=media.seen, crop=None, scene=None, clip=None))
            if pictured and not (request.blur and media.others):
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
            identity=identity,
            rows=rows,
            simulated=simulated,
            now=now(),
            most=_MOST_PICTURED,
        )
        write_page(request.path, page)
    return Done(f"Saved the report as {request.path}", tuple(problems))
