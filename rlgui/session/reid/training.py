"""Trains a model from a folder of labelled tracklets, and saves it."""

from pathlib import Path

import numpy as np
import torch

from rlgui.errors import InputError
from rlgui.jobs import Job
from rlgui.reid.bank import reading_order
from rlgui.reid.calibration import first_frames
from rlgui.reid.settings import ReidSettings
from rlgui.reid.training import LEAST_PEOPLE, train
from rlgui.session.reid.features import Features
from rlgui.sources.folders import Scan
from rlgui.store.reid.model_files import Provenance, check_destination, save_model

# These bound the memory that training takes, to about 2 GB with the default encoder.
TRACKLETS_PER_PERSON = 6
MAX_TRACKLETS = 2000


def train_model(
    folder: Path, out: Path, encoder: str | None, settings: ReidSettings, device: torch.device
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
    ][:MAX_TRACKLETS]
    people, tracklets = np.array([each[0] for each in spread]), [each[1] for each in spread]
    warnings = scan.warnings()
    if (total := sum(map(len, found))) > len(tracklets):
        warnings.append(
            f"{folder}: {len(tracklets):,} of {total:,} tracklets were used; training takes at "
            f"most {TRACKLETS_PER_PERSON} a person and {MAX_TRACKLETS:,} in all"
        )

    features = yield from Features.open(tracklets, encoder, device)
    orders = [reading_order(tracklet.length) for tracklet in tracklets]
    frames = yield from first_frames(np.arange(len(tracklets)), orders, features.fetch)
    model = yield from train(frames, people, settings, device)
    counts = len(np.unique(people)), len(tracklets)
    provenance = Provenance(features.name, features.identity, *counts, scan.simulated)
    save_model(out, model, provenance)
    return provenance, warnings
