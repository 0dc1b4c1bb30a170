"""Sets up the numerical libraries for a session."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from rlgui.dqn.device import choose_device
from rlgui.protocol.dqn import Device

_CORES = torch.get_num_threads()


def use_one_core() -> None:
    """The arrays are small: more threads only wait for each other, and starve the window."""
    torch.set_num_threads(1)
    threadpool_limits(1, user_api="blas")


def headless_device(wanted: Device | None) -> torch.device:
    use_one_core()
    # Each full collection would otherwise walk all that torch defines.
    gc.freeze()
    gc.set_threshold(20_000)
    # The threads that carry requests wait this long, at most, for the interpreter.
    sys.setswitchinterval(0.001)
    return choose_device(wanted or Device.AUTO)


@contextmanager
def all_cores() -> Iterator[None]:
    """For the encoder, whose batches are large enough to share out."""
    before = torch.get_num_threads()
    torch.set_num_threads(_CORES)
    try:
        yield
    finally:
        torch.set_num_threads(before)
