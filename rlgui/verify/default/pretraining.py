"""Trains the default profile's starting DQN on simulated people, and on nothing else.

`python -m rlgui.verify.default.pretraining` rewrites the weights that ship with the package.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from rlgui.arrays import Floats
from rlgui.dqn.learner import Learner
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.verifier import PRETRAINED, DefaultVerifier
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Claim

_PEOPLE, _STRANGERS = 8, 6
_UPDATES_PER_ANSWER = 3


def pretrain(streams: int = 24, claims: int = 1500, seed: int = 0) -> Learner:
    rng = np.random.default_rng(seed)
    dqn = replace(
        Settings.default_dqn,
        learning_rate=5e-4,
        update_every=1,
        target_every=50,
        replay_size=100_000,
        epsilon_start=1.0,
        epsilon_end=0.15,
        epsilon_updates=streams * claims // 10,
    )
    base = Settings(default_dqn=dqn)
    cpu = torch.device("cpu")
    learner = DefaultVerifier(1, base, cpu, pretrained=False).learner
    for stream in range(streams):
        world = _World(rng)
        settings = replace(base, seed=seed + stream, edits_only=stream % 2 == 0)
        verifier = DefaultVerifier(world.width, settings, cpu, pretrained=False)
        verifier.learner = learner
        list(verifier.enrol(world.enrolment()))
        gate = Gate(budget=0.15)
        for person, values, genuine in world.claims(claims):
            assessment = verifier.check(Claim(person, values))
            if gate.consider(assessment.uncertainty):
                verifier.learn(Answered(assessment.claim, genuine))
                for _ in range(_UPDATES_PER_ANSWER - 1):
                    learner.update()
    return learner


class _World:
    """People as drifting, heavy-tailed clouds, of a random size and difficulty."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.width = int(rng.integers(10, 60))
        separation = rng.uniform(3, 6) / np.sqrt(self.width)
        self._centres = rng.normal(0, separation, (_PEOPLE + _STRANGERS, self.width))
        self._drift = rng.normal(0, separation * rng.uniform(0.2, 1.2), self._centres.shape)

    def _sample(self, person: int, time: float) -> Floats:
        noise = self._rng.standard_t(5, self.width)
        return np.asarray(self._centres[person] + time * self._drift[person] + noise)

    def enrolment(self) -> dict[int, Floats]:
        count = self._rng.integers(10, 120)
        return {
            person: np.array([self._sample(person, 0) for _ in range(count)])
            for person in range(_PEOPLE)
        }

    def claims(self, count: int) -> Iterator[tuple[int, Floats, bool]]:
        false_share = self._rng.uniform(0.1, 0.6)
        for index in range(count):
            claimed = actual = int(self._rng.integers(_PEOPLE))
            if self._rng.random() < false_share:
                actual = int(self._rng.integers(_PEOPLE + _STRANGERS))
            yield claimed, self._sample(actual, index / count), actual == claimed


if __name__ == "__main__":
    torch.set_num_threads(1)
    np.savez(str(PRETRAINED), allow_pickle=False, **pretrain().weights())
