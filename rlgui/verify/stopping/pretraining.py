"""Trains the stopping DQN on simulated logins, and on nothing else.

`python -m rlgui.verify.stopping.pretraining` rewrites the weights that ship with the package.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import nn

from rlgui.dqn.learner import Learner
from rlgui.dqn.replay import Transitions
from rlgui.protocol.dqn import DqnSettings
from rlgui.verify.stopping.agent import PRETRAINED, STATE_SIZE, StoppingNetwork
from rlgui.verify.stopping.simulated_logins import simulated, transitions

_DQN = DqnSettings(discount=1.0, batch_size=2048, replay_size=2_000_000, target_every=100)
_RATES = 3e-3, 3e-3, 1e-3, 1e-3, 3e-4, 3e-4, 1e-4, 3e-5


class _CrossEntropyLearner(Learner):
    """Squared errors would hardly tell one wrong verdict in a hundred from one in a thousand."""

    def loss(self, batch: Transitions) -> torch.Tensor:
        with torch.no_grad():
            future = self.target(batch.next_states).amax(1) * (1 - batch.ended)
        assert isinstance(self.network, StoppingNetwork)
        taken = self.network.layers(batch.states).gather(1, batch.actions[:, None])[:, 0]
        wanted = ((batch.rewards + future + 1) / 2).clamp(0, 1)
        return nn.functional.binary_cross_entropy_with_logits(2 * taken, wanted)


def pretrain(updates: int = 32_000, episodes: int = 150_000, seed: int = 0) -> Learner:
    """Each stage has new episodes, and a learning rate no higher than the last."""
    rng = np.random.default_rng(seed)
    settings = replace(_DQN, replay_size=min(_DQN.replay_size, 24 * episodes))
    learner = _CrossEntropyLearner(
        StoppingNetwork, (STATE_SIZE,), settings, torch.device("cpu"), seed
    )
    for rate in _RATES:
        learner.replay.add(transitions(simulated(rng, episodes)))
        learner.settings = replace(settings, learning_rate=rate)
        for _ in range(updates // len(_RATES)):
            learner.update()
    return learner


if __name__ == "__main__":
    torch.set_num_threads(1)
    np.savez(str(PRETRAINED), allow_pickle=False, **pretrain().weights())
