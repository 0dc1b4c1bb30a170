"""Trains a model from a folder of labelled tracklets, and saves it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from rlgui.arrays import Ints, Pixels
from rlgui.engine.cameras.features import ARRAYS, Features
from rlgui.engine.compute import all_cores
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.cameras.frames import read_frame, resized
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.settings import (
    COLOUR_ENCODER,
    DEFAULT_ENCODER,
    FRAME_HEIGHT,
    FRAME_WIDTH,
    FRAMES,
    ReidSettings,
)
from rlgui.reid.calibration import first_frames
from rlgui.reid.frame_points import reading_order
from rlgui.reid.training.backbone import Backbone
from rlgui.reid.training.model import LEAST_PEOPLE, train
from rlgui.reid.training.tuning import Examples, join_training, train_on_frames
from rlgui.store.reid.model_files import Provenance, check_destination, save_encoder, save_model

# These bound the memory that training takes, to about 2 GB with the default encoder.
TRACKLETS_PER_PERSON = 6
MOST_TRAINED = 2000


class Tuning(NamedTuple):
    """Steps of gradient descent for the encoder: by itself, and then with the agent."""

    alone: int
    end_to_end: int


def train_model(
    folder: Path,
    out: Path,
    encoder: str | None,
    settings: ReidSettings,
    device: torch.device,
    tuning: Tuning | None = None,
) -> Job[tuple[Provenance, list[str]]]:
    """Returns what the model was made from, and warnings. Left unfinished, it writes nothing."""
    check_destination(out)
    scan = Scan()
    found = yield from scan.people(folder)
    if (paired := sum(len(person) > 1 for person in found)) < LEAST_PEOPLE:
        needs = f"needs {LEAST_PEOPLE} people with two or more tracklets each, and has {paired}"
        raise InputError(folder, f"{needs}. The layout is <person>/<tracklet>/<frames>.")

    spread = [
        (number, person[at])
        for number, person in enumerate(sorted(found, key=lambda person: len(person) < 2))
        for at in np.sort(reading_order(len(person))[:TRACKLETS_PER_PERSON])
    ][:MOST_TRAINED]
    people, tracklets = np.array([each[0] for each in spread]), [each[1] for each in spread]
    warnings = scan.warnings()
    if (total := sum(map(len, found))) > len(tracklets):
        warnings.append(
            f"{folder}: {len(tracklets):,} of {total:,} tracklets were used; training takes at "
            f"most {TRACKLETS_PER_PERSON} a person and {MOST_TRAINED:,} in all"
        )

    counts = len(np.unique(people)), len(tracklets)
    if tuning:
        backbone = yield from open_backbone(encoder, device)
        examples = yield from read_examples(tracklets, people)
        with all_cores():
            model = yield from train_on_frames(backbone, examples, settings, tuning.alone)
            if tuning.end_to_end:
                model = yield from join_training(backbone, examples, model, tuning.end_to_end)
        name = save_encoder(out, backbone.config, backbone.weights())
        identity = (yield from Features.open(tracklets, str(out / name), device)).identity
        provenance = Provenance(name, identity, *counts, scan.simulated)
        save_model(out, model, provenance)
        return provenance, warnings
    features = yield from Features.open(tracklets, encoder, device)
    orders = [reading_order(tracklet.length) for tracklet in tracklets]
    frames = yield from first_frames(np.arange(len(tracklets)), orders, features.fetch)
    model = yield from train(frames, people, settings, device)
    provenance = Provenance(features.name, features.identity, *counts, scan.simulated)
    save_model(out, model, provenance)
    return provenance, warnings


def open_backbone(name: str | None, device: torch.device) -> Job[Backbone]:
    from rlgui.inputs.cameras.weights import find_network

    if name in (ARRAYS, COLOUR_ENCODER):
        raise RlguiError(f"The encoder '{name}' is not a network, so it cannot be fine-tuned.")
    config, weights = yield from find_network(name or DEFAULT_ENCODER)
    return Backbone(config, weights, device)


def read_examples(tracklets: list[Tracklet], people: Ints) -> Job[Examples]:
    frames: list[Pixels] = []
    for tracklet in tracklets:
        yield Progress("Reading frames", len(frames) / len(tracklets))
        if not tracklet.files:
            raise InputError(tracklet.array_path, "has no frames beside it to fine-tune on")
        paths = [tracklet.path / tracklet.files[at] for at in reading_order(tracklet.length)]
        images = (read_frame(path)[0] for path in paths[:FRAMES])
        frames.append(np.array([resized(image, FRAME_HEIGHT, FRAME_WIDTH) for image in images]))
    return Examples(frames, people)
