"""Turns videos and folders into tracklets that are ready to join a site. It logs nothing."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from rlgui.engine.compute import all_cores
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.folders import SIMULATED_MARKER, Scan
from rlgui.inputs.cameras.frames import digest_of
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.reading import Video, is_video
from rlgui.inputs.video.scenes import read_cut
from rlgui.jobs import Job, Progress
from rlgui.names import tidy_name
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import log_time
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.footage import Footage, Source


@dataclass(frozen=True)
class Batch:
    """One source's tracklets."""

    camera: str
    source: Path
    tracklets: list[Tracklet]
    spans: list[tuple[float | None, float | None]]  # of each, in its video
    digest: str | None = None  # of the video
    began: str | None = None


@dataclass(frozen=True)
class Intake:
    batches: list[Batch]
    simulated: bool
    warnings: list[str]


def take_in(footage: Footage, cuts: Path, device: Device) -> Job[Intake]:
    """A video is cut into a folder under `cuts`, unless that has been done before."""
    sources = _named(footage.sources)
    folders, cuttings = {}, []
    for source in sources:
        yield Progress(f"Opening {source.path.name}")
        folders[source] = source.path
        if is_video(source.path):
            folders[source] = out = _folder_for(source, footage, cuts)
            if not out.is_dir():
                cuttings.append(Cutting(source.path, out, source.tracks, footage.tracks_form))
    if len(set(folders.values())) < len(folders):
        raise RlguiError("The same footage is given twice.")
    with all_cores():
        _, warnings = yield from cut_videos(cuttings, footage.detection, device)
    scan, batches = Scan(), []
    for source, folder in folders.items():
        empty = folder != source.path and not any(folder.iterdir())
        batches.append(_batch(source, [] if empty else (yield from scan.camera(folder))))
        scan.simulated |= folder != source.path and source.path.with_name(SIMULATED_MARKER).exists()
    if not any(batch.tracklets for batch in batches):
        raise RlguiError("Nobody was found in this footage.")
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


def _folder_for(source: Source, footage: Footage, cuts: Path) -> Path:
    with Video(source.path) as video:
        digest = video.digest()
    tracks = source.tracks and source.tracks.is_file() and source.tracks.stat().st_mtime_ns
    form = source.tracks and footage.tracks_form
    method = digest, replace(footage.detection, cluster=None), source.tracks, tracks, form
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
    if len(videos) != 1:
        # Times in several videos cannot be compared.
        return Batch(source.camera or "", source.path, tracklets, [(None, None)] * len(spans))
    [(path, digest)], began = videos, source.began
    video = source.path if is_video(source.path) else Path(path)
    if began is None and video.exists():
        with Video(video) as opened:
            began = opened.began
    return Batch(
        source.camera or "", video, tracklets, spans, digest, log_time(began) if began else None
    )
