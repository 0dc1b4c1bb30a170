"""Gives the features of frames: from the user's arrays, from the cache, or from the encoder."""

from collections import defaultdict
from pathlib import Path
from typing import Self

import numpy as np
import torch

from rlgui.arrays import Floats, Ints, Pixels
from rlgui.engine.compute import all_cores
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.frames import read_array, read_frame, resized
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.cameras import Tracklet, absolute_model
from rlgui.protocol.reid.settings import COLOUR_ENCODER, DEFAULT_ENCODER
from rlgui.reid.encoders import ColourEncoder, Encoder, NetworkEncoder, OnnxEncoder
from rlgui.store.reid.cache import PRECISION, FeatureCache
from rlgui.store.workspace import Workspace

ARRAYS = "arrays"

_LOOKED_UP_AT_ONCE = 500


class Features:
    def __init__(
        self,
        tracklets: list[Tracklet],
        encoder: tuple[str, str],
        device: torch.device,
        workspace: Workspace | None,
    ) -> None:
        """`encoder` is its name and identity. Without a workspace, nothing is cached."""
        self.tracklets = tracklets
        self.name, self.identity = encoder
        self.encoded = 0
        self._device = device
        self._cache = workspace and FeatureCache(workspace, self.identity)
        self._encoder: Encoder | None = None

    @classmethod
    def open(
        cls,
        tracklets: list[Tracklet],
        name: str | None,
        device: torch.device,
        workspace: Workspace | None = None,
    ) -> Job[Self]:
        """Opens the encoder.

        Without a name: the tracklets' arrays if they have any, and else the default network.
        """
        name = name or (ARRAYS if any(each.array_digest for each in tracklets) else DEFAULT_ENCODER)
        if name == ARRAYS:
            return cls(tracklets, (ARRAYS, f"{ARRAYS}@{_array_width(tracklets)}"), device, None)
        if bare := next((each for each in tracklets if not each.files), None):
            raise InputError(bare.array_path, f"has no frames beside it for the encoder '{name}'")
        encoder = yield from _load(name, device)
        features = cls(tracklets, (absolute_model(name), encoder.identity), device, workspace)
        features._encoder = encoder
        return features

    def refusal(self, tracklet: Tracklet) -> str | None:
        """Why a newcomer cannot have features like the others'."""
        if self.name != ARRAYS:
            return None if tracklet.files else f"{tracklet.array_path}: has no frames beside it"
        width = self._array_width
        return (
            None
            if tracklet.array_width == width
            else f"{tracklet.array_path}: needs {width:,} features"
        )

    @property
    def _array_width(self) -> int:
        return int(self.identity.removeprefix(f"{ARRAYS}@"))

    def move_to(self, device: torch.device) -> None:
        self._device, self._encoder = device, None

    def fetch(self, tracklets: Ints, frames: Ints) -> Job[Floats]:
        wanted = list(zip(tracklets.tolist(), frames.tolist(), strict=True))
        if self.name == ARRAYS:
            return (yield from self._from_arrays(wanted))
        digests = [self.tracklets[tracklet].digests[frame] for tracklet, frame in wanted]
        found: dict[str, Floats] = {}
        for start in range(0, len(digests), _LOOKED_UP_AT_ONCE):
            yield Progress("Reading features", start / len(digests))
            if self._cache:
                found |= self._cache.get(digests[start : start + _LOOKED_UP_AT_ONCE])
        missing = {
            digest: self.tracklets[tracklet].path / self.tracklets[tracklet].files[frame]
            for digest, (tracklet, frame) in zip(digests, wanted, strict=True)
            if digest not in found
        }
        if missing:
            found |= yield from self._encode(list(missing.items()))
        return np.array([found[digest] for digest in digests], np.float32)

    def of_picture(self, picture: Pixels) -> Job[Floats]:
        """It is not cached."""
        if self.name == ARRAYS:
            raise RlguiError(
                "These tracklets came as your own features, so no photo can be sought."
            )
        return np.asarray(_encoded((yield from self._loaded()), [picture]), np.float32)

    def _loaded(self) -> Job[Encoder]:
        encoder = self._encoder or (yield from _load(self.name, self._device))
        if encoder.identity != self.identity:
            raise RlguiError(f"The encoder '{self.name}' has changed since this session began.")
        self._encoder = encoder
        return encoder

    def _encode(self, files: list[tuple[str, Path]]) -> Job[dict[str, Floats]]:
        encoder = yield from self._loaded()
        found: dict[str, Floats] = {}
        for start in range(0, len(files), encoder.batch_size):
            yield Progress("Encoding frames", start / len(files))
            batch = dict(files[start : start + encoder.batch_size])
            images = [read_frame(path, digest)[0] for digest, path in batch.items()]
            vectors = dict(zip(batch, _encoded(encoder, images), strict=True))
            if self._cache:
                self._cache.put(vectors)
            self.encoded += len(batch)
            found |= vectors
        return found

    def _from_arrays(self, wanted: list[tuple[int, int]]) -> Job[Floats]:
        places = defaultdict(list)
        for row, (number, frame) in enumerate(wanted):
            places[number].append((row, frame))
        features = np.zeros((len(wanted), self._array_width), np.float32)
        for done, (number, pairs) in enumerate(places.items()):
            yield Progress("Reading features", done / len(places))
            tracklet, (rows, frames) = self.tracklets[number], np.transpose(pairs)
            features[rows] = read_array(tracklet.array_path, tracklet.array_digest)[0][frames]
        return features


def _encoded(encoder: Encoder, images: list[Pixels]) -> Floats:
    frames = np.array([resized(image, *encoder.size) for image in images])
    with all_cores():
        # Rounded at once, so that a run is the same with the cache as without.
        return encoder.encode(frames).astype(PRECISION)


def _load(name: str, device: torch.device) -> Job[Encoder]:
    if name == COLOUR_ENCODER:
        return ColourEncoder()
    if Path(name).suffix.lower() == ".onnx":
        if not Path(name).is_file():
            raise InputError(name, "there is no such file")
        return OnnxEncoder(Path(name))
    # The hub's client is slow to import, and only a network needs it.
    from rlgui.inputs.cameras.weights import find_network

    config, weights = yield from find_network(name)
    return NetworkEncoder(config, weights, device)


def _array_width(tracklets: list[Tracklet]) -> int:
    first = next((each for each in tracklets if each.array_digest), tracklets[0])
    for tracklet in tracklets:
        if not tracklet.array_digest:
            cause = "is missing; with your own features, every tracklet needs its array"
            raise InputError(tracklet.array_path, cause)
        if tracklet.array_width != first.array_width:
            widths = f"{tracklet.array_width:,} features, but {first.array_path} has"
            raise InputError(tracklet.array_path, f"has {widths} {first.array_width:,}")
    return first.array_width
