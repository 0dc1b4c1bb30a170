"""Trains the stopping DQN on simulated margins, and on nothing else.

`python -m rlgui.verify.stopping.pretraining` rewrites the weights that ship with the package.
"""

from dataclasses import replace

import numpy as np
import torch

from rlgui.dqn.learner import Learner
from rlgui.verify.stopping import experience
from rlgui.verify.stopping.agent import DQN, PRETRAINED, new_learner

_EPISODES = 20_000
_RATES = 3e-3, 1e-3, 3e-4, 5e-5


def pretrain(updates: int = 16_000, seed: int = 0) -> Learner:
    known = experience.simulated(np.random.default_rng(seed), _EPISODES)
    learner = new_learner(replace(DQN, replay_size=len(known.actions)), torch.device("cpu"), seed)
    learner.replay.add(known)
    for rate in _RATES:
        learner.settings = replace(learner.settings, learning_rate=rate)
        for _ in range(updates // len(_RATES)):
            learner.update()
    return learner


if __name__ == "__main__":
    torch.set_num_threads(1)
    np.savez(str(PRETRAINED), allow_pickle=False, **pretrain().weights())
