"""The paper's agent with a part taken out or swapped."""

from dataclasses import replace

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import nn

from rlgui.arrays import Floats
from rlgui.dqn.learner import Learner
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.reid.episode import Pairs, Rollout
from rlgui.reid.paper_agent import PaperAgent, pair_weight
from rlgui.reid.scale import Scale


class WithoutStatistics(PaperAgent):
    def observe(self, pairs: Pairs) -> tuple[Floats, Floats]:
        observations, statistics = super().observe(pairs)
        return observations, np.zeros_like(statistics)


class _RecurrentNetwork(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first, self.memory = nn.Linear(inputs, 128), nn.LSTM(128, 128, batch_first=True)
        self.head = nn.Linear(128, len(Action))

    def forward(self, histories: torch.Tensor) -> torch.Tensor:
        q_values: torch.Tensor = self.head(self.memory(self.first(histories).relu())[0][:, -1])
        return q_values


class Recurrent(PaperAgent):
    """DRQN: an LSTM in place of the last dense layer and of the weighted history.

    A state is the last t_max observations, after zeros where there are fewer.
    """

    def __init__(self, settings: ReidSettings, width: int, device: torch.device) -> None:
        super().__init__(settings, width, device)
        dqn = self.learner.settings
        # A state holds a whole episode, so a batch of this size sees more pairs already.
        dqn, shape = replace(dqn, batch_size=dqn.batch_size // 4), (settings.max_steps, width + 3)
        self.learner = Learner(
            lambda: _RecurrentNetwork(shape[1]), shape, dqn, device, settings.seed
        )

    def unroll(self, pairs: Pairs, scale: Scale | None = None) -> Rollout:
        seen, most = np.concatenate(self.observe(pairs), -1), self.settings.max_steps
        padded = np.pad(seen.astype(np.float32), ((0, 0), (most - 1, 0), (0, 0)))
        states = sliding_window_view(padded, most, 1).swapaxes(2, 3).copy()
        q = self.learner.q_values(states.reshape(-1, *states.shape[2:]))
        q = q.reshape(*seen.shape[:2], -1)
        return Rollout(states, q, pair_weight(q), q[..., Action.SAME] - q[..., Action.DIFFERENT])
