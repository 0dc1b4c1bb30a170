"""The paper profile's agent: the state, network and ranking of Zhang, Wang and Zhang."""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import softmax
from torch import nn

from rlgui.arrays import Bools, Floats
from rlgui.dqn.learner import Learner
from rlgui.protocol.dqn import DqnSettings
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.reid.agent import EPISODES_PER_ROUND, Agent
from rlgui.reid.context import Context
from rlgui.reid.episode import Pairs, Rollout, running_statistics, unit

WIDTH = 128

DQN = DqnSettings(
    discount=0.9,
    learning_rate=2e-3,
    batch_size=128,
    target_every=25,
    epsilon_start=1.0,
    epsilon_end=0.1,
    epsilon_updates=750,
)


def pair_weight(q_values: Floats) -> Floats:
    """Equation 3."""
    return np.asarray(1 - softmax(q_values, -1)[..., Action.UNSURE])


def _network(inputs: int) -> nn.Module:
    hidden = [nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(128, len(Action)))


class PaperAgent(Agent):
    def __init__(self, settings: ReidSettings, width: int, device: torch.device) -> None:
        size = 2 * width + 3
        dqn = replace(DQN, replay_size=settings.max_steps * EPISODES_PER_ROUND)
        learner = Learner(lambda: _network(size), (size,), dqn, device, settings.seed)
        super().__init__(settings, learner)

    def weigh(self, q_values: Floats, last: Bools, effort: float, strictness: float) -> Floats:
        return q_values + np.array([0, 0, 2 * effort - 1], np.float32)

    def observe(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """Returns each step's oₜ, and its three statistics of the distances so far."""
        most = self.settings.max_steps
        query, gallery = unit(pairs.query.points), unit(pairs.gallery.points)
        distances = 2 - 2 * query[:, :most] @ gallery[:, :most].transpose(0, 2, 1)
        return np.abs(query - gallery), np.stack(running_statistics(distances, query.shape[1]), -1)

    def unroll(self, pairs: Pairs, context: Context | None = None) -> Rollout:
        observations, statistics = self.observe(pairs)
        states, q_values, weights = [], [], []
        weighted, total = np.zeros_like(observations[:, 0]), np.zeros((len(observations), 1))
        for step, observation in enumerate(observations.transpose(1, 0, 2)):
            # Equation 4. It depends on the network, so it is worked out afresh for each replay.
            history = weighted / np.maximum(total, 1e-12) if step else observation
            states.append(np.hstack([observation, history, statistics[:, step]], dtype=np.float32))
            q_values.append(self.learner.q_values(states[-1]))
            weights.append(pair_weight(q_values[-1]))
            weighted += weights[-1][:, None] * observation
            total += weights[-1][:, None]
        q = np.stack(q_values, 1)
        scores = q[..., Action.SAME] - q[..., Action.DIFFERENT]
        return Rollout(np.stack(states, 1), q, np.stack(weights, 1), scores)
