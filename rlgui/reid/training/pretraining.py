"""Trains the default profile's starting agent on simulated footage, and on nothing else.

`python -m rlgui.reid.training.pretraining` rewrites the weights that ship with the package.
"""

from dataclasses import replace

import numpy as np
import torch

from rlgui.arrays import Floats, Ints
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.calibration import FRAMES
from rlgui.reid.default_agent import DQN, PRETRAINED, DefaultAgent
from rlgui.reid.space import fit_space
from rlgui.reid.training.agent import TrainingPairs, train_agent


def pretrain(worlds: int = 400, rounds: int = 400, seed: int = 0) -> DefaultAgent:
    rng, made = np.random.default_rng(seed), []
    for _ in range(worlds):
        tracklets, cameras, people = simulated_features(rng)
        made.append(
            TrainingPairs.of(tracklets, cameras, people, fit_space(tracklets, cameras, None))
        )
    dqn = replace(DQN, learning_rate=1e-3, batch_size=1024)
    agent = DefaultAgent(ReidSettings(seed=seed), torch.device("cpu"), dqn)
    for share in train_agent(agent, made, rounds, seed):
        agent.learner.settings = replace(dqn, learning_rate=dqn.learning_rate * (1 - share))
    return agent


def simulated_features(rng: np.random.Generator) -> tuple[list[Floats], Ints, Ints]:
    """Two cameras' tracklets, of a random number and difficulty, with cameras and people."""
    count, width = int(np.exp(rng.uniform(np.log(3), np.log(120)))), int(rng.integers(100, 400))
    # In most footage nearly everyone passes both cameras; in some, few do.
    strangers = min(int(count * rng.uniform() ** 3), count - 1)
    people = np.r_[np.arange(count), np.arange(count) + strangers]
    spectrum = np.arange(3, width + 3) ** -rng.uniform(0.2, 0.8)
    looks = rng.normal(size=(count + strangers, width)) * spectrum
    looks *= rng.lognormal(0, 0.15, (len(looks), 1))
    viewpoint, noise, hidden = rng.uniform(0.4, 1.4), rng.uniform(0.3, 1.6), rng.uniform(0, 0.25)
    noise_spectrum = spectrum * rng.lognormal(0, 0.3, width) * noise
    shortest = 1 if rng.random() < 0.3 else 8

    tracklets = []
    for person in people:
        length = min(int(rng.integers(shortest, 3 * shortest + 8)), FRAMES)
        seen = looks[person] + rng.normal(size=width) * spectrum * viewpoint * rng.lognormal(0, 0.2)
        visible = np.where(rng.random((length, 1)) < hidden, rng.random((length, 1)), 1)
        frames = visible * seen + (2 - visible) * rng.normal(size=(length, width)) * noise_spectrum
        tracklets.append(frames.astype(np.float32))
    return tracklets, np.repeat([0, 1], count), people


if __name__ == "__main__":
    np.savez(str(PRETRAINED), allow_pickle=False, **pretrain().learner.weights())
