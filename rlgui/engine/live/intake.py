"""Adds the tracklets that are ready in the spool to their cases."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.ingest import MAX_SIGHTINGS, Batch
from rlgui.engine.cameras.site_linker import SiteLinker, linker_of
from rlgui.engine.live.keeper import CameraKeeper
from rlgui.engine.live.setup import start_live_case
from rlgui.engine.live.spool import Arrival, Spooled
from rlgui.engine.sessions import Sessions
from rlgui.engine.tasks import SITES
from rlgui.errors import NotFound
from rlgui.jobs import Job, Progress
from rlgui.protocol.exports import log_time
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.store.reid import live_log
from rlgui.store.reid.cache import FeatureCache
from rlgui.store.workspace import Workspace

_AT_ONCE = 500
FULL_CASE = MAX_SIGHTINGS - 10 * _AT_ONCE


class Arrived(NamedTuple):
    spooled: Spooled
    arrival: Arrival
    tracklet: Tracklet  # at the place where it is to lie


def take_in(sessions: Sessions, keeper: CameraKeeper, ready: list[Path], linked: bool) -> Job[None]:
    """`ready` is as `live_log.ready_tracklets` gives it. Unless `linked`, that comes later."""
    for case, paths in groupby(ready, live_log.case_of):
        spooled = [Spooled(path) for path in paths][:_AT_ONCE]
        yield from sessions.turns.alone(SITES, _take_in(sessions, keeper, case, spooled, linked))


def _take_in(
    sessions: Sessions, keeper: CameraKeeper, case: int, ready: list[Spooled], linked: bool
) -> Job[None]:
    workspace = sessions.workspace
    try:
        linker = linker_of((yield from sessions.get(case)))
    except NotFound:
        # The watcher was still writing when the case was deleted.
        shutil.rmtree(workspace.live_folder(case), ignore_errors=True)
        return
    cache, arrived = FeatureCache(workspace, linker.session.features.identity), dict[str, Arrived]()
    for spooled in ready:
        yield Progress("")
        each = _read(workspace, case, spooled, linker, cache)
        # A camera whose picture has frozen gives the same pictures twice.
        if not each or arrived.setdefault(each.tracklet.key, each) is not each:
            spooled.delete()
    yield from linker.add_live(_batches(arrived.values()))
    # Only now that the log has them, and before anything else can look for them.
    for each in arrived.values():
        each.tracklet.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        each.spooled.crops.rename(each.tracklet.path)
        each.spooled.delete()
    if linker.session.record.source.total >= FULL_CASE and live_log.live_cameras_of(
        workspace, case
    ):
        _go_on_in_a_new_case(sessions, keeper, linker)
    if linked:
        yield from linker.link()
        linker.ask()


def _read(
    workspace: Workspace, case: int, spooled: Spooled, linker: SiteLinker, cache: FeatureCache
) -> Arrived | None:
    """Returns None for one that a power cut has damaged, or whose pictures the case has already."""
    try:
        arrival = spooled.arrival()
        if not (arrival.tracklet and spooled.crops.is_dir()):
            return None
        vectors = spooled.features(arrival.tracklet)
    except (OSError, ValueError, EOFError):
        return None
    camera = re.sub(r"[^\w -]", "_", arrival.camera)[:60].strip()
    folder = workspace.located("footage") / f"live-{case}" / camera
    tracklet = replace(arrival.tracklet, folder=str(folder), name=spooled.path.name)
    if (known := linker.tracklet_with(tracklet.key)) and known != tracklet:
        return None
    cache.put(vectors)
    return Arrived(spooled, arrival, tracklet)


def _batches(arrived: Iterable[Arrived]) -> list[Batch]:
    batches, recording = [], attrgetter("arrival.recording")
    for path, group in groupby(sorted(arrived, key=recording), recording):
        theirs = list(group)
        about = theirs[0].arrival
        batches.append(
            Batch(
                camera=about.camera,
                source=Path(path),
                tracklets=[each.tracklet for each in theirs],
                spans=[each.arrival.span for each in theirs],
                began=log_time(datetime.fromtimestamp(about.began, UTC)),
                began_from=about.began_from,
                seconds=max(each.arrival.span[1] for each in theirs) + 1,
                detector=about.detector,
                continues=True,
            )
        )
    return batches


def _go_on_in_a_new_case(sessions: Sessions, keeper: CameraKeeper, full: SiteLinker) -> None:
    old, workspace = full.session, sessions.workspace
    features = Features([], old.record.source.encoder, sessions.device, workspace)
    new = start_live_case(sessions, features, old.settings)
    live_log.move_cameras(workspace, old.record.id, new)
    keeper.read_again()
    text = (
        f"Case {old.record.id} is full, so its cameras go on in case {new}. Name people anew there."
    )
    keeper.alerts.tell(new, text)
    workspace.notices.add(text)
