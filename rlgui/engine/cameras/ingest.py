"""Turns videos and folders into tracklets, and adds them to a site."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from rlgui.engine.cameras.features import Features
from rlgui.engine.compute import all_cores
from rlgui.errors import InputError, RlguiError
from rlgui.files import sha256_of
from rlgui.inputs.cameras.folders import SIMULATED_MARKER, Scan
from rlgui.inputs.cameras.frames import digest_of
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.detecting import detector_version, settle
from rlgui.inputs.video.reading import Video, is_video
from rlgui.inputs.video.scenes import read_cut
from rlgui.inputs.video.start_time import Start
from rlgui.jobs import Job, Progress
from rlgui.names import tidy_name
from rlgui.notices import Warn
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import log_time
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.case import BY_AN_OPERATOR, checked_start
from rlgui.protocol.reid.footage import Footage, Source
from rlgui.store.journal import now
from rlgui.store.reid.journal import CameraJournal
from rlgui.store.reid.site_log import SiteLog

MAX_SIGHTINGS = 100_000
MAX_CAMERAS = 200
_UNREAD = ".unread"
_PROVENANCE = "camera", "digest", "sha256", "seconds", "detector", "unread"


@dataclass(frozen=True)
class Batch:
    """A batch holds one source's tracklets."""

    camera: str
    source: Path
    tracklets: list[Tracklet]
    spans: list[tuple[float | None, float | None]]  # of each, in its video
    digest: str | None = None  # of the video
    began: str | None = None
    # These are as in `FootageRecord`.
    began_from: str | None = None
    sha256: str | None = None
    seconds: float | None = None
    detector: str | None = None
    unread: str | None = None
    continues: bool = False  # its recording, whose earlier tracklets stay

    @property
    def path(self) -> str:
        """Returns its source as the log has it. A recording's is from the workspace."""
        return self.source.as_posix() if self.continues else str(self.source)


@dataclass(frozen=True)
class Intake:
    batches: list[Batch]
    simulated: bool
    warnings: list[str]


def take_in(footage: Footage, cuts: Path, device: Device, warn: Warn) -> Job[Intake]:
    """A video is cut into a folder under `cuts`, unless that has been done before."""
    sources = _named(footage.sources)
    folders, cuttings = {}, []
    for source in sources:
        yield Progress(f"Opening {source.path.name}")
        folders[source] = source.path
        if is_video(source.path):
            folders[source] = out = _folder_for(source, footage, cuts, device)
            if not out.is_dir():
                cuttings.append(
                    Cutting(
                        source.path,
                        out,
                        source.tracks,
                        footage.tracks_form,
                        unread=out.with_name(_UNREAD),
                    )
                )
    if len(set(folders.values())) < len(folders):
        raise RlguiError("The same footage is given twice.")
    with all_cores():
        _, warnings = yield from cut_videos(cuttings, footage.detection, device, warn)
    scan, batches = Scan(), []
    for source, folder in folders.items():
        empty = folder != source.path and not any(folder.iterdir())
        if empty and folder not in {each.out for each in cuttings}:
            warnings.append(f"{source.path}: nobody was found in it")
        batch = _batch(source, [] if empty else (yield from scan.camera(folder)))
        yield Progress(f"Taking the digest of {source.path.name}")
        if batch.source.exists():
            batch = replace(batch, sha256=sha256_of(batch.source))
        if folder != source.path:
            note = folder.with_name(_UNREAD)
            unread = note.read_text(encoding="utf-8") if note.exists() else None
            batch = replace(batch, detector=_finder(source, footage, device), unread=unread)
        batches.append(batch)
        scan.simulated |= folder != source.path and source.path.with_name(SIMULATED_MARKER).exists()
    return Intake(batches, scan.simulated, warnings + scan.warnings())


def _named(sources: tuple[Source, ...]) -> list[Source]:
    def name(source: Source) -> str:
        path = source.path.resolve()
        return tidy_name(source.camera or (path.name if path.is_dir() else path.stem))

    unnamed = Counter(name(each) for each in sources if not each.camera)
    for each in sources:
        if not name(each) or (not each.camera and unnamed[name(each)] > 1):
            cause = "its name does not tell its camera from the others; name each with --camera"
            raise InputError(each.path, cause)
    return [replace(each, camera=name(each)) for each in sources]


def _folder_for(source: Source, footage: Footage, cuts: Path, device: Device) -> Path:
    with Video(source.path) as video:
        # Cuts that are stored under the bare digest hold only for a plain video.
        digest = video.digest() + ("" if video.is_plain else " indexed")
    tracks = source.tracks and source.tracks.is_file() and source.tracks.stat().st_mtime_ns
    form = source.tracks and footage.tracks_form
    detection = settle(footage.detection, device)
    method = digest, replace(detection, cluster=None), source.tracks, tracks, form
    holder = cuts / digest_of(ascii(method).encode())[:12]
    # Its name is shown beside its tracklets'. The camera may have had another when it was cut.
    earlier = (each for each in holder.glob("*") if each.name[0] != ".")
    return next(earlier, holder / (re.sub(r"[^\w -]", "_", source.camera or "")[:60].strip()))


def _batch(source: Source, tracklets: list[Tracklet]) -> Batch:
    spans: list[tuple[float | None, float | None]] = []
    videos = set()
    for cut in (read_cut(each.path) if each.files else None for each in tracklets):
        spans.append((cut.path[0][0], cut.path[-1][0]) if cut and cut.path else (None, None))
        videos |= {(cut.video, cut.digest)} if cut and cut.path else set()
    if is_video(source.path):
        path, digest = source.path, None
    elif len(videos) == 1:
        [(name, digest)] = videos
        path = Path(name)
    else:
        # Times in several videos cannot be compared.
        return Batch(source.camera or "", source.path, tracklets, [(None, None)] * len(spans))
    start, seconds = None, None
    if path.exists():
        with Video(path) as video:
            start, seconds, digest = video.start, video.seconds, digest or video.digest()
    # The console offers the video's own start, to the second, and that may come back unchanged.
    if source.began and not (start and abs(source.began - start.moment) < timedelta(seconds=1)):
        start = Start(checked_start(source.began), BY_AN_OPERATOR)
    began, origin = (log_time(start.moment), start.origin) if start else (None, None)
    return Batch(
        source.camera or "", path, tracklets, spans, digest, began, origin, seconds=seconds
    )


def _finder(source: Source, footage: Footage, device: Device) -> str:
    if source.tracks:
        return f"the tracks in {source.tracks.name}"
    return detector_version(settle(footage.detection, device))


def add_batches(
    batches: list[Batch],
    features: Features,
    cameras: dict[str, int],
    site: SiteLog,
    journal: CameraJournal,
) -> list[list[int]]:
    """A tracklet that the site has already is known by its content.

    Returns the numbers of each one's tracklets. A refusal adds nothing. `cameras` is as
    `SiteLog.camera_numbers` gives it, and gains those that are new.
    """
    known = {each.key: at for at, each in enumerate(features.tracklets) if each.folder != "."}
    earlier, held = site.footage(), len(features.tracklets)
    batches = [_as_before(batch, earlier) for batch in batches]
    for batch in batches:
        cameras.setdefault(batch.camera, max(cameras.values(), default=-1) + 1)
    new = [each for batch in batches for each in batch.tracklets if each.key not in known]
    for refusal in _refusals(new, len(known), len(cameras), features):
        raise RlguiError(refusal)
    # A recording that goes on replaces nothing, so the rest of a large case need not be read.
    rows = () if all(batch.continues for batch in batches) else site.rows("footage_id")
    owners, numbers = {at: owner for at, (owner,) in enumerate(rows)}, []
    for batch in batches:
        same = (f for f in earlier if (f.digest or f.source) == (batch.digest or batch.path))
        before = next(same, None)
        footage = journal.footage(before.id if before else None, **_provenance(batch, before))
        camera, moves, theirs = cameras[batch.camera], {}, []
        for tracklet, span in zip(batch.tracklets, batch.spans, strict=True):
            if (number := known.setdefault(tracklet.key, len(features.tracklets))) < held:
                moves[number], features.tracklets[number] = (tracklet, camera), tracklet
            elif number == len(features.tracklets):
                journal.tracklets([tracklet], np.array([camera]), number)
                journal.sighting(number, footage, *span)
                features.tracklets.append(tracklet)
            theirs.append(number)
        journal.moved(moves)
        journal.change({at: {"footage_id": footage, "replaced": None} for at in moves})
        gone = (at for at, owner in owners.items() if owner == footage and at not in moves)
        journal.change({at: {"replaced": True} for at in (() if batch.continues else gone)})
        owners |= dict.fromkeys(moves, footage)
        numbers.append(theirs)
    journal.commit()
    return numbers


def _provenance(batch: Batch, before: Any) -> dict[str, Any]:
    """Footage that is added again keeps a start that was set for it, unless it is given another."""
    about = {name: getattr(batch, name) for name in _PROVENANCE}
    about |= {"source": batch.path, "added_at": now()}
    if batch.continues and before:
        about["seconds"] = max(before.seconds, batch.seconds or 0)
    was_set = before and (before.began_from == BY_AN_OPERATOR or not batch.began)
    if batch.began_from == BY_AN_OPERATOR or not was_set:
        about |= {"began_at": batch.began, "began_from": batch.began_from}
    return about


def _as_before(batch: Batch, earlier: Sequence[Any]) -> Batch:
    """A copy of a video keeps the camera that it had, unless it is given another name.

    So does a recording that goes on.
    """
    if batch.continues:
        return replace(
            batch, camera=next((f.camera for f in earlier if f.source == batch.path), batch.camera)
        )
    before = next((each for each in earlier if each.digest and each.digest == batch.digest), None)
    unnamed = batch.camera in map(tidy_name, (batch.source.stem, batch.source.name))
    return replace(batch, camera=before.camera) if before and unnamed else batch


def _refusals(new: list[Tracklet], known: int, cameras: int, features: Features) -> Iterator[str]:
    yield from filter(None, map(features.refusal, new))
    if known + len(new) > MAX_SIGHTINGS or cameras > MAX_CAMERAS:
        yield (
            f"A case holds at most {MAX_SIGHTINGS:,} tracklets, from {MAX_CAMERAS} cameras. "
            "Start another with --fresh."
        )
