"""Turns frames into features: horizontal stripes, or a pooled vector, of unit length."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError
from rlgui.protocol.reid.settings import (
    COLOUR_ENCODER,
    FRAME_HEIGHT,
    FRAME_WIDTH,
    MAX_FEATURES,
    STRIPES,
)
from rlgui.reid.episode import unit
from rlgui.reid.networks import POOLED, as_input, fold_batch_norms, load_network, mixed_precision
from rlgui.reid.onnx_network import OnnxNetwork

_LEVELS = 4
_IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


class Encoder(Protocol):
    identity: str  # equal only where the features are
    batch_size: int
    size: tuple[int, int]  # of the frames that it takes: height and width

    def encode(self, frames: Pixels) -> Floats: ...


class ColourEncoder:
    """A colour histogram of each stripe. It needs no download, and is weak on real footage."""

    identity = COLOUR_ENCODER
    batch_size = 64
    size = FRAME_HEIGHT, FRAME_WIDTH

    def encode(self, frames: Pixels) -> Floats:
        levels = frames.reshape(len(frames), STRIPES, -1, 3)[:, :, ::3] // (256 // _LEVELS)
        bins = levels @ _LEVELS ** np.arange(3)
        bins += _LEVELS**3 * np.arange(len(frames) * STRIPES).reshape(-1, STRIPES, 1)
        counts = np.bincount(bins.ravel(), minlength=len(frames) * STRIPES * _LEVELS**3)
        return np.asarray(np.sqrt(counts / bins.shape[-1]).reshape(len(frames), -1), np.float32)


class NetworkEncoder:
    """This is a timm network, which is loaded only if some frame is not in the cache."""

    size = FRAME_HEIGHT, FRAME_WIDTH

    def __init__(self, config: dict[str, Any], weights: Path, device: torch.device) -> None:
        self.identity = f"{config['architecture']}@{_digest(weights)}"
        self.batch_size = 32 if device.type == "cpu" else 256
        self._config, self._weights, self._device = config, weights, device

    def encode(self, frames: Pixels) -> Floats:
        network = self._network
        with torch.inference_mode():
            batch = as_input(frames, network.pretrained_cfg, self._device)
            with mixed_precision(self._device):
                output = network(batch)
            if self._config.get(POOLED):
                return unit(output.float().cpu().numpy())
            if getattr(network, "output_fmt", None) == "NHWC":
                output = [stage.permute(0, 3, 1, 2) for stage in output]
            return np.hstack([stripes(stage) for stage in output])

    @cached_property
    def _network(self) -> Any:
        network = load_network(self._config, self._weights, self._device)
        fold_batch_norms(network)
        return network.to(memory_format=torch.channels_last)


class OnnxEncoder:
    """This is a network that was trained to tell people apart, such as OSNet."""

    batch_size = 16

    def __init__(self, path: Path) -> None:
        self._network = OnnxNetwork(path, "an encoder", (256, 128))
        self.identity, self.size = f"onnx@{_digest(path)}", self._network.size

    def encode(self, frames: Pixels) -> Floats:
        batch = as_input(frames, _IMAGENET, torch.device("cpu")).numpy()
        vectors = self._network.run(batch).reshape(len(frames), -1)
        if vectors.shape[1] > MAX_FEATURES or not np.isfinite(vectors).all():
            cause = f"does not give a vector of at most {MAX_FEATURES:,} numbers for each picture"
            raise InputError(self._network.path, cause)
        return unit(vectors)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def stripes(stage: torch.Tensor) -> Floats:
    rows = stage.mean(3, dtype=torch.float32)
    # Adaptive pooling, by hand: MPS has it only for sizes that divide.
    height = rows.shape[2]
    bands = ((at * height // STRIPES, -(-(at + 1) * height // STRIPES)) for at in range(STRIPES))
    pooled = torch.stack([rows[..., top:bottom].mean(2) for top, bottom in bands], 1)
    rooted = (pooled.sign() * pooled.abs().sqrt()).cpu().numpy()
    return unit(rooted).reshape(len(stage), -1)
