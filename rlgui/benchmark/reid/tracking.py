"""Finding people in a video: how right, and how fast beside the stock transformers pipeline."""

from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from rlgui.arrays import Floats
from rlgui.benchmark.timing import seconds
from rlgui.benchmark.trial import Trial
from rlgui.engine.compute import all_cores
from rlgui.inputs.cameras.weights import find_detector
from rlgui.inputs.video.boxes import overlaps
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.tracks import Box, read_tracks
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

_OVERLAP, _STOCK_FRAMES = 0.5, 6


def measure(trial: Trial) -> Job[None]:
    """The true boxes lie beside the video, in the MOT form."""
    truth, detection = read_tracks(trial.data.with_suffix(".txt")).tracks, DetectorSettings()
    out, saved = trial.scratch.path / f"cut-{trial.seed}", trial.scratch.path / "tracks.txt"
    model = yield from find_detector(detection.detector)
    with all_cores(), Video(trial.data) as video:
        began, cutting = perf_counter(), Cutting(trial.data, out, save_tracks=saved)
        yield from cut_videos([cutting], detection, Device(trial.device.type), print)
        ours = perf_counter() - began
        yield Progress("Timing the stock pipeline")
        stock = _stock_seconds(model, video, trial) * video.seconds * video.rate
    trial.results.add("Tracks", trial.data.name, track_figures(read_tracks(saved).tracks, truth))
    speeds = {
        "Seconds": ours,
        "Times real time": video.seconds / ours,
        "Times the stock": stock / ours,
    }
    trial.results.add("Speed, with loading the model", trial.data.name, speeds)


def track_figures(found: dict[int, list[Box]], truth: dict[int, list[Box]]) -> dict[str, float]:
    ours, theirs = _by_frame(found), _by_frame(truth)
    matched: dict[int, Counter[int]] = defaultdict(Counter)
    together = np.zeros((len(found), len(truth)))
    for frame in ours.keys() & theirs.keys():
        tracks, people = ours[frame][:, 4].astype(int), theirs[frame][:, 4].astype(int)
        shares = overlaps(ours[frame], theirs[frame])
        together[np.ix_(tracks, people)] += shares >= _OVERLAP
        for row, column in zip(*linear_sum_assignment(-shares), strict=True):
            matched[tracks[row]][people[column]] += int(shares[row, column] >= _OVERLAP)
    hits = sum(each.total() for each in matched.values())
    counts = [sum(map(len, side.values())) for side in (found, truth)]
    return {
        "Recall": hits / counts[1],
        "Precision": hits / counts[0],
        "Purity": sum(max(each.values()) for each in matched.values()) / max(hits, 1),
        "Tracklets a person": len(found) / len(truth),
        "IDF1": 2 * together[linear_sum_assignment(-together)].sum() / sum(counts),
    }


def _by_frame(tracks: dict[int, list[Box]]) -> dict[int, Floats]:
    """Returns each box's corners, and its track's place."""
    rows = defaultdict(list)
    for at, boxes in enumerate(tracks.values()):
        for frame, left, top, width, height in boxes:
            rows[frame].append((left, top, left + width, top + height, at))
    return {frame: np.array(each) for frame, each in rows.items()}


def _stock_seconds(model: Path, video: Video, trial: Trial) -> float:
    """Times one frame, from a few: all of a video would take it hours."""
    import transformers

    stock: Any = transformers.pipeline("object-detection", str(model), device=trial.device)
    first, *rest = (Image.fromarray(f.picture()) for f in islice(video.frames(), _STOCK_FRAMES + 1))
    stock(first)
    return seconds(lambda: [stock(each) for each in rest]) / max(len(rest), 1)
