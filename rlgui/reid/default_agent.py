"""The default profile's agent: a small state that is free of the encoder's scale."""

from importlib.resources import files

import numpy as np
import torch
from torch import nn

from rlgui.arrays import Floats, packaged
from rlgui.dqn.learner import Learner
from rlgui.protocol.dqn import DqnSettings
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.agent import EPISODES_PER_ROUND, Agent
from rlgui.reid.episode import Pairs, Rollout, Side, dot, running_statistics, unit
from rlgui.reid.scale import Scale

PRETRAINED = files("rlgui.reid") / "pretrained.npz"
STATE_SIZE = 14

DQN = DqnSettings(
    discount=1.0,
    learning_rate=5e-4,
    batch_size=256,
    replay_size=16 * EPISODES_PER_ROUND,
    epsilon_start=1.0,
    epsilon_end=0.5,
)


def pretrained_weights() -> dict[str, Floats]:
    return packaged(PRETRAINED)


class _Network(nn.Module):
    """Its head can only give Q-values that the rewards allow.

    Q(different) is −Q(same). Another pair costs r_p, and can only raise the value of deciding, at
    most to 1. At the last step, which the state's last column marks, waiting is worth −1.
    """

    def __init__(self, unsure_reward: float) -> None:
        super().__init__()
        self._unsure_reward = unsure_reward
        self.layers = nn.Sequential(
            nn.Linear(STATE_SIZE, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), nn.Linear(64, 2)
        )

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        lean, gain = self.layers(states).unbind(-1)
        same = lean.tanh()
        now = same.abs().detach()
        later = self._unsure_reward + now + (1 - now) * gain.sigmoid()
        return torch.stack([same, -same, torch.where(states[..., -1] > 0, -1.0, later)], -1)


class DefaultAgent(Agent):
    def __init__(
        self, settings: ReidSettings, device: torch.device, dqn: DqnSettings = DQN
    ) -> None:
        learner = Learner(
            lambda: _Network(settings.unsure_reward), (STATE_SIZE,), dqn, device, settings.seed
        )
        super().__init__(settings, learner)

    def patience(self, effort: float) -> float:
        """Makes another pair ten times dearer at no effort, and ten times cheaper at full."""
        return float(self.settings.unsure_reward * (10 ** (1 - 2 * effort) - 1))

    def unroll(self, pairs: Pairs, scale: Scale) -> Rollout:
        most = self.settings.max_steps
        query, gallery = unit(pairs.query.points), unit(pairs.gallery.points)
        step = np.arange(query.shape[1]) + 1
        crossed = query[:, :most] @ gallery[:, :most].transpose(0, 2, 1)
        histories, consistencies, weights = zip(*map(_history, pairs), strict=True)
        scores = dot(*histories)
        similarities = [dot(query, gallery), *running_statistics(crossed, len(step)), scores]
        left = (pairs.limits(most)[:, None] - step).clip(0)
        columns = [
            *(scale.standard(similarity) / 3 for similarity in similarities),
            np.minimum(*consistencies),
            np.maximum(*consistencies),
            *(scale.match / 5, scale.rival / 3, scale.noise, scale.tracklets**-0.5),
            *(1 / step, left / most, left == 0),
        ]
        states = np.stack(np.broadcast_arrays(*columns), -1, dtype=np.float32)
        return Rollout(states, self.learner.q_values(states), weights[0] + weights[1], scores)


def _history(side: Side) -> tuple[Floats, Floats, Floats]:
    """The direction of the frames pooled so far, how well they agree, and each one's weight.

    Frames are pooled as they are, so one far from the camera's mean counts for more.
    """
    points = side.points * side.fresh[..., None]
    weights = np.sqrt(dot(points, points))
    sums = points.cumsum(1)
    consistency = np.sqrt(dot(sums, sums)) / np.maximum(weights.cumsum(1), 1e-12)
    return unit(sums), consistency, weights
