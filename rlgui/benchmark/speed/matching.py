"""Encoding beside eager timm, and the time that one query takes in a large gallery."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import timm
import torch

from rlgui.arrays import Floats, Ints, Pixels
from rlgui.benchmark.reid.footage import EncodedSet
from rlgui.benchmark.timing import least_seconds, seconds
from rlgui.benchmark.trial import Trial
from rlgui.engine.cameras.training import read_examples
from rlgui.engine.compute import all_cores
from rlgui.inputs.cameras.weights import find_network
from rlgui.jobs import Job, Progress, finish
from rlgui.protocol.reid.settings import DEFAULT_ENCODER, FRAMES, GALLERY, QUERY, ReidSettings
from rlgui.reid.calibration import calibrate, reading_orders
from rlgui.reid.encoders import NetworkEncoder, stripes
from rlgui.reid.episode import unit
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.model import new_agent
from rlgui.reid.networks import as_input, early_stages

_FRAMES_EACH, _TIMED_FRAMES = 4, 128
_GALLERY, _QUERIES, _WIDTH = 10_000, 100, 256


def measure(trial: Trial) -> Job[None]:
    yield from _encoding(trial)
    yield from _gallery(trial)


def _encoding(trial: Trial) -> Job[None]:
    footage = EncodedSet(trial)
    tested = yield from read_examples(footage.tracklets[: len(footage.cameras)], footage.cameras)
    frames = np.concatenate([np.resize(own, (_FRAMES_EACH, *own.shape[1:])) for own in tested[0]])
    config, weights = yield from find_network(trial.encoder or DEFAULT_ENCODER)
    ours = NetworkEncoder(config, weights, trial.device)
    recipe = config.get("pretrained_cfg", {}) | {"file": str(weights)}
    plain: Any = timm.create_model(
        config["architecture"], True, pretrained_cfg_overlay=recipe, features_only=True
    )
    plain.eval().to(trial.device)

    def eager(batch: Pixels) -> Floats:
        with torch.inference_mode():
            stages = plain(as_input(batch, plain.pretrained_cfg, trial.device).contiguous())
            return np.hstack([stripes(stages[at]) for at in early_stages(plain)])

    def in_batches(encode: Callable[[Pixels], Floats], some: Pixels) -> Floats:
        size = ours.batch_size
        return np.vstack([encode(some[at : at + size]) for at in range(0, len(some), size)])

    yield Progress("Encoding")
    encoders, timed = {"Eager timm": eager, "rlgui": ours.encode}, frames[:_TIMED_FRAMES]
    with all_cores():
        found = [in_batches(encode, frames) for encode in encoders.values()]
        taken = least_seconds(
            *(partial(in_batches, each, timed) for each in encoders.values()), rounds=3
        )
    for name, features, own in zip(encoders, found, taken, strict=True):
        pooled = features.reshape(-1, _FRAMES_EACH, features.shape[1]).mean(1)
        query, gallery = (
            unit(side - side.mean(0)) for side in np.split(pooled, [len(footage.queries)])
        )
        orders = enumerate(len(query) + np.argsort(-query @ gallery.T))
        figures = {"ms a frame": 1e3 * own / len(timed), "Times as fast": taken[0] / own}
        figures["Rank-1, with no metric"] = footage.retrieval(orders)["Rank-1"]
        trial.results.add("Encoding", name, figures)


def _gallery(trial: Trial) -> Job[None]:
    rng, settings = np.random.default_rng(trial.seed), ReidSettings(seed=trial.seed)
    size = trial.claims or _GALLERY
    looks = rng.standard_normal((size, _WIDTH), np.float32)
    seen = np.vstack([looks[:_QUERIES], looks]) + rng.normal(0, 0.8, (_QUERIES + size, _WIDTH))
    cameras = np.repeat([QUERY, GALLERY], [_QUERIES, size])

    def fetch(tracklets: Ints, frames: Ints) -> Job[Floats]:
        yield Progress("Drawing a gallery")
        return (seen[tracklets] + rng.normal(size=(len(frames), _WIDTH))).astype(np.float32)

    orders = reading_orders([FRAMES] * len(cameras), settings)
    calibration = yield from calibrate(orders, cameras, fetch, settings, None)
    space = calibration.space
    bank = FramePoints(orders, cameras, space, fetch)
    yield from bank.read(np.arange(len(cameras)), FRAMES)
    agent = new_agent(settings, len(space.within), calibration.weights, trial.device)
    matcher = TrackletMatcher(bank, space.whitening(), agent)
    effort = settings.effort
    yield Progress("Matching")
    taken = np.median([seconds(partial(finish, matcher.rank(at, effort))) for at in range(7)])
    figures = {"rlgui, s": float(taken)}
    trial.results.add("One query (simulated data)", f"{size:,} encoded tracklets", figures)
