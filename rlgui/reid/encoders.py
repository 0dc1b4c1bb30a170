"""Turns frames into features: horizontal stripes, each of unit length."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError
from rlgui.reid.episode import unit
from rlgui.reid.settings import COLOUR_ENCODER, STRIPES

# Early stages see colour and texture; the last sees only what kind of object it is.
_REDUCTIONS = range(4, 17)
_STAGES = 3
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
        self.batch_size = 16 if device.type == "cpu" else 256
        self._config, self._weights, self._device = config, weights, device

    def encode(self, frames: Pixels) -> Floats:
        network = self._network
        recipe = network.pretrained_cfg
        with torch.inference_mode():
            mean, deviation = torch.tensor([recipe["mean"], recipe["std"]], device=self._device)
            pixels = torch.tensor(frames, device=self._device) / 255
            batch = ((pixels - mean) / deviation).permute(0, 3, 1, 2)
            if recipe.get("fixed_input_size"):
                size = tuple(recipe["input_size"][1:])
                batch = torch.nn.functional.interpolate(batch, size, mode="bilinear")
            stages = [self._stripes(stage) for stage in network(batch)]
        return np.hstack(stages)

    def _stripes(self, stage: torch.Tensor) -> Floats:
        if getattr(self._network, "output_fmt", None) == "NHWC":
            stage = stage.permute(0, 3, 1, 2)
        pooled = torch.nn.functional.adaptive_avg_pool1d(stage.mean(3), STRIPES).transpose(1, 2)
        rooted = (pooled.sign() * pooled.abs().sqrt()).cpu().numpy()
        return unit(rooted).reshape(len(stage), -1)

    @cached_property
    def _network(self) -> Any:
        import timm

        name = self._config["architecture"]
        recipe = self._config.get("pretrained_cfg", {}) | {"file": str(self._weights)}
        options = {"features_only": True, **self._config.get("model_args", {})}
        try:
            if not timm.is_model(name):
                raise ValueError(f"timm has no architecture '{name}'")
            outline: Any = timm.create_model(name, **options)
            stages = [
                at
                for at, stage in enumerate(outline.feature_info.info)
                if stage["reduction"] in _REDUCTIONS
            ]
            network = timm.create_model(
                name,
                pretrained=True,
                pretrained_cfg_overlay=recipe | {"custom_load": False},
                out_indices=stages[:: -max(len(stages) // _STAGES, 1)][:_STAGES][::-1],
                **options,
            )
        # timm and safetensors raise many kinds of error for weights that do not fit.
        except Exception as error:
            cause = f"cannot be loaded as an encoder: {str(error).splitlines()[0][:200]}"
            raise InputError(self._weights, cause) from error
        return network.eval().to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
