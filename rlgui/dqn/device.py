"""Chooses where torch computes."""

from collections.abc import Callable

import torch

from rlgui.errors import RlguiError
from rlgui.protocol.dqn import Device


def choose_device(wanted: Device) -> torch.device:
    present: dict[Device, Callable[[], bool]] = {
        Device.CUDA: torch.cuda.is_available,
        Device.MPS: torch.backends.mps.is_available,
        Device.CPU: lambda: True,
    }
    if wanted == Device.AUTO:
        return torch.device(next(device.value for device, found in present.items() if found()))
    if not present[wanted]():
        raise RlguiError(f"This machine has no {wanted} device that torch can use. Choose cpu.")
    return torch.device(wanted.value)
