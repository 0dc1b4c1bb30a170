"""Reads and checks two cameras' folders, and calibrates on them. It adds nothing to the log."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from rlgui.arrays import Ints
from rlgui.engine.cameras.features import ARRAYS, Features
from rlgui.engine.pacing import Every
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.cameras.frames import digest_of
from rlgui.inputs.cameras.simulated import CAMERAS, draw_cameras
from rlgui.inputs.cameras.watched import WatchedCamera
from rlgui.inputs.datasets.camera_sets import GALLERY_FOLDER, QUERY_FOLDER, lay_out, read_camera_set
from rlgui.inputs.quiet_period import QuietPeriod
from rlgui.jobs import Job, Progress, Waiting, labelled
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.cameras import Benchmark, Cameras, Tracklet
from rlgui.protocol.reid.settings import (
    COLOUR_ENCODER,
    GALLERY,
    QUERY,
    ReidSettings,
    check_strictness,
)
from rlgui.reid.calibration import CameraCalibration, calibrate, reading_orders
from rlgui.reid.space import FEW_TRACKLETS
from rlgui.store.reid.model_files import load_model
from rlgui.store.workspace import Workspace

MAX_PAIRS = 100_000_000
LEAST_TRACKLETS = 4


@dataclass(frozen=True)
class Prepared:
    title: str
    simulated: bool
    model: Path | None
    settings: ReidSettings
    features: Features
    cameras: Ints
    calibration: CameraCalibration
    warnings: list[str]
    watched: tuple[str, ...]  # both folders, or none


def prepare(
    workspace: Workspace, source: Cameras, settings: ReidSettings, device: torch.device
) -> Job[Prepared]:
    """With a model, the profile is the model's."""
    model, made = load_model(source.model) if source.model else (None, None)
    if model:
        chosen = "budget", "seed", "effort", "all_frames", "strictness"
        settings = replace(model.settings, **{name: getattr(settings, name) for name in chosen})
    elif settings.profile == Profile.PAPER:
        raise RlguiError("The paper profile needs a model: 'rlgui reid train --profile paper'.")
    check_strictness(settings.profile, settings.strictness)

    if source.query and source.gallery:
        folders, name = (source.query, source.gallery), source.encoder
        title = source.title or " → ".join(folder.resolve().name for folder in folders)
    else:
        demo = workspace.path / "demo"
        yield from labelled("Drawing the demo", draw_cameras(demo))
        folders, name, title = (demo / CAMERAS[0], demo / CAMERAS[1]), COLOUR_ENCODER, "Camera demo"
    scan = Scan()
    if source.follow:
        queries, gallery, warnings = yield from _first_tracklets(folders, scan)
    else:
        queries = yield from scan.camera(folders[0])
        gallery = yield from scan.camera(folders[1])
        warnings = scan.warnings()
    warnings[:0] = _check(folders, (queries, gallery), model is not None)

    tracklets = queries + gallery
    # A model of arrays names no encoder, and one of images is best told that arrays will not do.
    if made and made.encoder != ARRAYS and all(each.files for each in tracklets):
        name = name or made.encoder
    features = yield from Features.open(tracklets, name, device, workspace)
    if made and source.model and features.identity != made.encoder_identity:
        cause = (
            f"was made with the encoder {made.encoder_identity}, and these features are from "
            f"{features.identity}. Use '{made.encoder}', or train a model with this encoder."
        )
        raise InputError(source.model, cause)

    cameras = np.repeat([QUERY, GALLERY], [len(queries), len(gallery)])
    orders = reading_orders([each.length for each in tracklets], settings)
    calibration = yield from calibrate(orders, cameras, features.fetch, settings, model)
    if model and not model.weights:
        warnings.append(
            f"{source.model}: its metric is used with today's agent. Train it again to refine that."
        )
    if made and made.simulated and not scan.simulated:
        warnings.append(f"{source.model}: was trained on simulated people")
    return Prepared(
        title,
        scan.simulated,
        source.model,
        settings,
        features,
        cameras,
        calibration,
        warnings,
        watched_folders(source),
    )


def watched_folders(source: Cameras) -> tuple[str, ...]:
    return tuple(str(f.resolve()) for f in (source.query, source.gallery) if f and source.follow)


def first_split(workspace: Workspace, benchmark: Benchmark) -> Job[Cameras]:
    """Returns the test people of a public data set, laid out in the workspace."""
    yield Progress(f"Reading {benchmark.folder.name}")
    held = read_camera_set(benchmark.folder)
    out = workspace.path / "sets" / f"{held.name}-{digest_of(bytes(held.folder.resolve()))[:6]}"
    if not out.is_dir():
        yield from lay_out(held.split(), out)
    return Cameras(out / QUERY_FOLDER, out / GALLERY_FOLDER, title=held.name)


def _first_tracklets(
    folders: tuple[Path, Path], scan: Scan
) -> Job[tuple[list[Tracklet], list[Tracklet], list[str]]]:
    """Waits until there are enough to calibrate on."""
    cameras = [WatchedCamera(folder) for folder in folders]
    seen: list[list[Tracklet]] = [[], []]
    due, began = Every(0.25), QuietPeriod()
    # What is there at the start settles together, and is all worth waiting for.
    while not (all(seen) and sum(map(len, seen)) >= LEAST_TRACKLETS and began.settled(1.2)):
        yield Waiting(f"Waiting for {LEAST_TRACKLETS} whole tracklets", 0)
        for camera, tracklets in zip(cameras, seen, strict=True) if due() else ():
            tracklets += yield from camera.look()
    scan.simulated = any(camera.simulated for camera in cameras)
    return seen[0], seen[1], [warning for camera in cameras for warning in camera.warnings]


def _check(
    folders: tuple[Path, Path], seen: tuple[list[Tracklet], list[Tracklet]], has_model: bool
) -> list[str]:
    if folders[0].samefile(folders[1]):
        raise InputError(folders[0], "is both the query and the gallery; give two cameras")
    counts = [len(tracklets) for tracklets in seen]
    if counts[0] * counts[1] > MAX_PAIRS:
        pairs = f"{counts[0]:,} queries and {counts[1]:,} gallery tracklets"
        raise InputError(folders[0], f"{pairs} are over the limit of {MAX_PAIRS:,} pairs")
    if sum(counts) < LEAST_TRACKLETS and not has_model:
        raise RlguiError(
            f"{folders[0]} and {folders[1]} hold {sum(counts)} tracklets. Calibrating on the "
            f"footage needs {LEAST_TRACKLETS}; with fewer, give a trained model."
        )
    return [
        f"{folder}: with under {FEW_TRACKLETS} tracklets, this camera's look cannot be told from "
        f"its people's, so expect more errors{'' if has_model else '; a trained model helps'}"
        for folder, count in zip(folders, counts, strict=True)
        if count < FEW_TRACKLETS
    ]
