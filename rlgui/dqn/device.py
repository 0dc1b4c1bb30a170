"""Chooses where torch computes."""

import torch

from rlgui.errors import RlguiError, first_line
from rlgui.protocol.dqn import Device


def choose_device(wanted: Device) -> torch.device:
    if wanted == Device.AUTO:
        wanted = next(each for each in (Device.CUDA, Device.MPS, Device.CPU) if not _problem(each))
    elif problem := _problem(wanted):
        raise RlguiError(f"{problem} Choose cpu.")
    return torch.device(wanted.value)


def _problem(device: Device) -> str | None:
    """A GPU can be there and still not work: torch may lack its code, or this may be a fork."""
    backend = torch.cuda if device == Device.CUDA else torch.backends.mps
    if device != Device.CPU and not backend.is_available():
        return f"This machine has no {device} device that torch can use."
    try:
        torch.ones(2, device=device.value).sum().item()
    except (RuntimeError, AssertionError) as error:
        return (
            f"The {device} device does not work with this torch: {first_line(error).rstrip('.')}."
        )
    return None
