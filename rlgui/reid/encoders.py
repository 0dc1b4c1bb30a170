"""Turns frames into features: horizontal stripes, or a pooled vector, of unit length."""

import hashlib
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import nn

from rlgui.arrays import Floats, Pixels
from rlgui.protocol.reid.settings import COLOUR_ENCODER, STRIPES
from rlgui.reid.episode import unit
from rlgui.reid.networks import POOLED, as_input, load_network, mixed_precision

_LEVELS = 4


class Encoder(Protocol):
    identity: str  # equal only where the features are
    batch_size: int

    def encode(self, frames: Pixels) -> Floats: ...


class ColourEncoder:
    """A colour histogram of each stripe. It needs no download, and is weak on real footage."""

    identity = COLOUR_ENCODER
    batch_size = 64

    def encode(self, frames: Pixels) -> Floats:
        levels = frames.reshape(len(frames), STRIPES, -1, 3)[:, :, ::3] // (256 // _LEVELS)
        bins = levels @ _LEVELS ** np.arange(3)
        bins += _LEVELS**3 * np.arange(len(frames) * STRIPES).reshape(-1, STRIPES, 1)
        counts = np.bincount(bins.ravel(), minlength=len(frames) * STRIPES * _LEVELS**3)
        return np.asarray(np.sqrt(counts / bins.shape[-1]).reshape(len(frames), -1), np.float32)


class NetworkEncoder:
    """A timm network, which is loaded only if some frame is not in the cache."""

    def __init__(self, config: dict[str, Any], weights: Path, device: torch.device) -> None:
        with weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        self.identity = f"{config['architecture']}@{digest[:12]}"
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
        _fold_batch_norms(network, self._device)
        return network


def stripes(stage: torch.Tensor) -> Floats:
    rows = stage.mean(3, dtype=torch.float32)
    pooled = nn.functional.adaptive_avg_pool1d(rows, STRIPES).transpose(1, 2)
    rooted = (pooled.sign() * pooled.abs().sqrt()).cpu().numpy()
    return unit(rooted).reshape(len(stage), -1)


def _fold_batch_norms(network: Any, device: torch.device) -> None:
    """Fold each into the convolution before it, which saves a pass over every activation."""
    for parent in list(network.modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            # timm's blocks name a convolution and its own norm alike: conv1 and bn1.
            paired = isinstance(parent, nn.Sequential) or second == first.replace("conv", "bn")
            if paired and type(conv) is nn.Conv2d and type(norm) is nn.BatchNorm2d:
                setattr(parent, first, nn.utils.fuse_conv_bn_eval(conv, norm))
                setattr(parent, second, nn.Identity())
    network.to(device, memory_format=torch.channels_last)
