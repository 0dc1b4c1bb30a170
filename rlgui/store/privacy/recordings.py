"""Deletes what live cameras have kept: the segments that show someone, and what has grown old."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, exists, func, select

from rlgui.inputs.video.segments import RECORDING_SUFFIX, segments_of
from rlgui.protocol.exports import log_time
from rlgui.protocol.reid.settings import ERASED
from rlgui.store.reid.site_log import OF_TRACKLET
from rlgui.store.schema import cameras, footage, gaps, identities, sightings, tracklets
from rlgui.store.workspace import LIVE, SPOOL, Workspace

_RECORDED = footage.c.source.startswith(f"{LIVE}/") & footage.c.source.endswith(RECORDING_SUFFIX)
# Someone is in the picture for a moment before they are found, and after they are lost.
_MARGIN_SECONDS = 2.0


def has_live_data(workspace: Workspace) -> bool:
    kept = exists(cameras.select()) | exists(gaps.select()) | exists().where(_RECORDED)
    return workspace.read(select(kept))[0][0] or any((workspace.path / LIVE).glob("*/*"))


def segments_showing(workspace: Workspace, places: Collection[tuple[int, int]]) -> set[Path]:
    """Each place is a case and a sighting's number in it."""
    wanted, spans = set(places), defaultdict(list)
    query = select(*sightings.c["session_id", "number", "start", "end"], footage.c.source)
    theirs = (
        sightings.c.session_id.in_({case for case, _ in wanted}),
        sightings.c.start.is_not(None),
    )
    for row in workspace.read(query.join(footage).where(*theirs, _RECORDED)):
        if (row.session_id, row.number) in wanted:
            spans[row.source].append((row.start - _MARGIN_SECONDS, row.end + _MARGIN_SECONDS))
    return {
        segment.path
        for recording, times in spans.items()
        for segment in segments_of(workspace.located(recording))
        if any(segment.overlaps(*span) for span in times)
    }


def count_spooled(workspace: Workspace) -> int:
    return len(list((workspace.path / LIVE).glob(f"*/{SPOOL}/*/[!.]*")))


def delete_segments(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()


def delete_recordings(workspace: Workspace, footage_ids: Collection[int]) -> None:
    query = select(footage.c.source).where(footage.c.id.in_(footage_ids), _RECORDED)
    for (recording,) in workspace.read(query):
        delete_segments(each.path for each in segments_of(workspace.located(recording)))


def delete_live_data(workspace: Workspace, case: int) -> None:
    workspace.write(delete(gaps).where(gaps.c.session_id == case))
    shutil.rmtree(workspace.live_folder(case), ignore_errors=True)


def unnamed_before(workspace: Workspace, cutoff: datetime) -> list[tuple[int, int]]:
    """Returns the places of the older live sightings to which no operator has given a name."""
    query = select(*sightings.c["session_id", "number"]).select_from(
        sightings.join(footage)
        .join(tracklets, OF_TRACKLET)
        .outerjoin(identities, identities.c.id == sightings.c.identity_id)
    )
    unnamed = func.coalesce(func.nullif(identities.c.name, ""), identities.c.entry_id).is_(None)
    old = sightings.c.added_at < log_time(cutoff), tracklets.c.camera != ERASED
    return [
        (case, number) for case, number in workspace.read(query.where(_RECORDED, unnamed, *old))
    ]


def expire_recordings(workspace: Workspace, cutoff: datetime) -> None:
    """The older segments go, whoever is in them, and so do gaps and what lies in the spool."""

    def old(pattern: str) -> list[Path]:
        found = []
        for path in (workspace.path / LIVE).glob(pattern):
            with suppress(FileNotFoundError):
                found += [path] if path.stat().st_mtime < cutoff.timestamp() else []
        return found

    delete_segments(old(f"*/*{RECORDING_SUFFIX}/*"))
    for spooled in old(f"*/{SPOOL}/*/*"):
        shutil.rmtree(spooled, ignore_errors=True)
    workspace.write(delete(gaps).where(gaps.c.until < cutoff.timestamp()))
