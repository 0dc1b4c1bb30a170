"""Sets up the numerical libraries for a session."""

import torch
from threadpoolctl import threadpool_limits


def use_one_core() -> None:
    """The arrays are small: more threads only wait for each other, and starve the window."""
    torch.set_num_threads(1)
    threadpool_limits(1, user_api="blas")
