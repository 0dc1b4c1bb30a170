"""The settings of one DQN. Free of torch, so that the window and `--help` can read them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


@dataclass(frozen=True)
class DqnSettings:
    discount: float = 0.5  # γ
    learning_rate: float = 3e-4  # α
    optimiser: Literal["adam", "sgd"] = "adam"
    batch_size: int = 128
    update_every: int = 1  # additions to the replay memory
    hidden: int = 64  # units in a layer of the verification networks
    replay_size: int = 10_000
    target_every: int = 50  # C
    epsilon_start: float = 0.05
    epsilon_end: float = 0.01
    epsilon_updates: int = 300

    def epsilon(self, updates: int) -> float:
        """Returns the chance of a random action, which falls linearly and then stays."""
        progress = min(updates / self.epsilon_updates, 1.0)
        return self.epsilon_start + (self.epsilon_end - self.epsilon_start) * progress
