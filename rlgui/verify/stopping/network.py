"""What the stopping DQN sees of an episode, and its Q-network."""

import numpy as np
import torch
from torch import nn

from rlgui.arrays import Floats, Ints
from rlgui.protocol.verify.episodes import EpisodeAction
from rlgui.verify.networks import summary_network

STATE_SIZE = 12
MOST = 12.0  # of one sample's margin
_HIDDEN = 64
_IS_LAST = -1  # the state's place for whether no more samples are allowed


def states(margins: Floats, limits: Ints, failures: Ints, references: Ints) -> Floats:
    """(episodes, samples, STATE_SIZE): after each sample, from those up to it."""
    count = np.broadcast_to(np.arange(1, margins.shape[1] + 1), margins.shape)
    mean, left = margins.cumsum(1) / count, limits[:, None] - count
    spread = np.sqrt(((margins**2).cumsum(1) / count - mean**2).clip(0))
    state = np.empty((STATE_SIZE, *margins.shape), np.float32)
    state[0], state[1], state[2] = mean / 4, mean * np.sqrt(count) / 6, np.tanh(mean / 2)
    state[3] = np.minimum.accumulate(margins, 1) / 6
    state[4] = np.maximum.accumulate(margins, 1) / 6
    state[5], state[6], state[7] = spread / 3, 1 / count, 1 / (1 + left.clip(0))
    state[8], state[9] = failures[:, None] > 0, failures[:, None] > 1
    state[10], state[_IS_LAST] = 5 / references[:, None].clip(5), left <= 0
    return state.transpose(1, 2, 0)


class StoppingNetwork(nn.Module):
    """A right verdict earns 1 and a wrong one −1, so its Q-values are squashed to that range.

    Whether to go on turns on thousandths near the ends of it, which a linear output cannot resolve.
    """

    def __init__(self) -> None:
        super().__init__()
        self.layers = summary_network(STATE_SIZE, _HIDDEN, len(EpisodeAction))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        q_values = torch.tanh(self.layers(states))
        is_unsure = (
            torch.arange(len(EpisodeAction), device=states.device) == EpisodeAction.UNSURE.value
        )
        return q_values.masked_fill((states[:, _IS_LAST, None] > 0) & is_unsure, -1.0)
