"""Loads a timm network from its files, and feeds it frames."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import nn

from rlgui.arrays import Pixels
from rlgui.errors import InputError, first_line

# In an encoder's configuration: its features are the last pooling layer's, as in the paper.
POOLED = "rlgui_pooled"
# Early stages see colour and texture; the last sees only what kind of object it is.
_REDUCTIONS = range(4, 17)
_STAGES = 3
# Their convolutions have no padding, and would shrink a crop to nothing before the last stage.
_UNPADDED = "inception_v", "inception_resnet"


def load_network(config: dict[str, Any], weights: Path, device: torch.device) -> Any:
    """It gives the pooled features if `config` says so, and otherwise a few early stages."""
    import timm

    name, options = config["architecture"], dict(config.get("model_args", {}))
    recipe = config.get("pretrained_cfg", {}) | {"file": str(weights), "custom_load": False}
    try:
        if not timm.is_model(name):
            raise ValueError(f"timm has no architecture '{name}'")
        if config.get(POOLED):
            options["num_classes"] = 0
        else:
            options["features_only"] = True
            options["out_indices"] = early_stages(timm.create_model(name, **options))
        network: Any = timm.create_model(
            name, pretrained=True, pretrained_cfg_overlay=recipe, **options
        )
    # timm and safetensors raise many kinds of error for weights that do not fit.
    except Exception as error:
        cause = f"cannot be loaded as an encoder: {first_line(error)[:200]}"
        raise InputError(weights, cause) from error
    if config.get(POOLED) and name.startswith(_UNPADDED):
        network.register_forward_pre_hook(_enlarged)
    # On MPS that layout gives wrong gradients (pytorch issue 175189).
    layout = torch.contiguous_format if device.type == "mps" else torch.channels_last
    return network.eval().to(device, memory_format=layout)


def _enlarged(_network: nn.Module, given: tuple[torch.Tensor]) -> torch.Tensor:
    return nn.functional.interpolate(given[0], scale_factor=1.5, mode="bilinear")


def as_input(frames: Pixels, recipe: dict[str, Any], device: torch.device) -> torch.Tensor:
    """`recipe` is the network's `pretrained_cfg`. The frames cross to the device as bytes."""
    mean, deviation = torch.tensor([recipe["mean"], recipe["std"]], device=device)
    batch = torch.tensor(frames, device=device).permute(0, 3, 1, 2).float()
    batch = batch.sub_(255 * mean[:, None, None]).div_(255 * deviation[:, None, None])
    if recipe.get("fixed_input_size"):
        size = tuple(recipe["input_size"][1:])
        batch = torch.nn.functional.interpolate(batch, size, mode="bilinear")
    return batch.contiguous() if device.type == "mps" else batch


def has_bfloat16(device: torch.device) -> bool:
    """Says whether the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> torch.autocast:
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, has_bfloat16(device))


def fold_batch_norms(network: nn.Module) -> None:
    """Fold each into the convolution before it, which saves a pass over every activation."""
    for parent in list(network.modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            # timm's blocks name a convolution and its own norm alike: conv1 and bn1.
            paired = isinstance(parent, nn.Sequential) or second == first.replace("conv", "bn")
            frozen = type(norm).__name__.endswith("FrozenBatchNorm2d")
            if paired and type(conv) is nn.Conv2d and (frozen or type(norm) is nn.BatchNorm2d):
                if frozen:
                    vars(norm).setdefault("eps", 1e-5)
                setattr(parent, first, nn.utils.fuse_conv_bn_eval(conv, norm))  # type: ignore[arg-type]
                setattr(parent, second, nn.Identity())


def early_stages(outline: Any) -> list[int]:
    stages = enumerate(outline.feature_info.info)
    early = [at for at, stage in stages if stage["reduction"] in _REDUCTIONS]
    return early[:: -max(len(early) // _STAGES, 1)][:_STAGES][::-1]
