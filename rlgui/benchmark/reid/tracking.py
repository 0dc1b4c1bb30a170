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
from rlgui.inputs.cameras.frames import resized
from rlgui.inputs.cameras.weights import find_detector
from rlgui.inputs.video.boxes import overlaps
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.detecting import settle, slot_of
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.tracks import Box, read_tracks
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

_OVERLAP, _STOCK_FRAMES, _BARE_FRAMES = 0.5, 6, 100


def measure(trial: Trial) -> Job[None]:
    """Rates the tracks by the true boxes that lie beside the video, in the MOT form.

    The peer for speed is the bare detector, on as many frames as the search looks at.
    """
    device, truth = Device(trial.device.type), read_tracks(trial.data.with_suffix(".txt")).tracks
    detection = settle(DetectorSettings(trial.detector), device)
    out, saved = trial.scratch.path / f"cut-{trial.seed}", trial.scratch.path / "tracks.txt"
    model = yield from find_detector(detection.detector)
    with all_cores(), Video(trial.data) as video:
        began, cutting = perf_counter(), Cutting(trial.data, out, save_tracks=saved)
        yield from cut_videos([cutting], detection, device, print)
        ours = perf_counter() - began
        yield Progress("Timing the bare detector")
        looks = len({slot_of(frame.seconds, detection.looks) for frame in video.frames()})
        each = (
            _bare_seconds(model, video) if model.is_file() else _stock_seconds(model, video, trial)
        )
    trial.results.add("Tracks", trial.data.name, track_figures(read_tracks(saved).tracks, truth))
    speeds = {"Seconds": ours, "The bare detector": each * looks, "Ratio": ours / each / looks}
    trial.results.add("Speed, with loading the model", trial.data.name, speeds)


def people_of_tracks(
    found: dict[int, list[Box]], truth: dict[int, list[Box]]
) -> dict[int, Counter[int]]:
    """Counts for each track how many of its boxes show each person."""
    ours, theirs, tracks, people = _by_frame(found), _by_frame(truth), list(found), list(truth)
    matched: dict[int, Counter[int]] = defaultdict(Counter)
    for frame in ours.keys() & theirs.keys():
        shares = overlaps(ours[frame], theirs[frame])
        for row, column in zip(*linear_sum_assignment(-shares), strict=True):
            if shares[row, column] >= _OVERLAP:
                matched[tracks[int(ours[frame][row, 4])]][
                    people[int(theirs[frame][column, 4])]
                ] += 1
    return matched


def track_figures(found: dict[int, list[Box]], truth: dict[int, list[Box]]) -> dict[str, float]:
    ours, theirs = _by_frame(found), _by_frame(truth)
    matched = people_of_tracks(found, truth)
    together = np.zeros((len(found), len(truth)))
    for frame in ours.keys() & theirs.keys():
        tracks, people = ours[frame][:, 4].astype(int), theirs[frame][:, 4].astype(int)
        shares = overlaps(ours[frame], theirs[frame])
        together[np.ix_(tracks, people)] += shares >= _OVERLAP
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


def _bare_seconds(model: Path, video: Video) -> float:
    """Times onnxruntime alone on one frame, from a few that are ready for it."""
    import onnxruntime

    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    [given] = session.get_inputs()
    pictures = (
        resized(f.picture(), *given.shape[2:]) for f in islice(video.frames(), _BARE_FRAMES)
    )
    batches = [
        {given.name: each.transpose(2, 0, 1)[None].astype(np.float32, "C")} for each in pictures
    ]
    session.run(None, batches[0])
    return seconds(lambda: [session.run(None, each) for each in batches]) / len(batches)


def _stock_seconds(model: Path, video: Video, trial: Trial) -> float:
    """Times one frame, from a few: all of a video would take it hours."""
    import transformers

    stock: Any = transformers.pipeline("object-detection", str(model), device=trial.device)
    first, *rest = (Image.fromarray(f.picture()) for f in islice(video.frames(), _STOCK_FRAMES + 1))
    stock(first)
    return seconds(lambda: [stock(each) for each in rest]) / max(len(rest), 1)
