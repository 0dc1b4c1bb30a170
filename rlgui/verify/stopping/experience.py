"""What the stopping DQN sees of an episode, and what it is rewarded for."""

import numpy as np
from scipy.special import expit

from rlgui.arrays import Floats, Ints
from rlgui.dqn.replay import Transitions
from rlgui.protocol.verify.episodes import Verdict

STATE_SIZE = 9
MOST = 6.0  # of one sample's margin, so that a slip of the finger does not decide alone
# A right verdict earns 1 and a wrong one −1, so a sample is worth it to spare one error in 100.
SAMPLE_COST = 0.02

_LONGEST = 8
# Simulated margins: either kind lies this far from the threshold. Episodes differ by the first
# spread, and the samples of one episode by the second.
_GAP, _BETWEEN, _WITHIN = 3.0, 1.1, 1.4


def states(margins: Floats, limits: Ints) -> Floats:
    """(episodes, samples, STATE_SIZE): after each sample, from those up to it."""
    count = np.broadcast_to(np.arange(1, margins.shape[1] + 1), margins.shape)
    mean, left = margins.cumsum(1) / count, limits[:, None] - count
    spread = np.sqrt(((margins**2).cumsum(1) / count - mean**2).clip(0))
    weight = mean * np.sqrt(count)
    summary = np.tanh(weight / 2), np.tanh(weight), weight / 6, mean / 4, margins / 6, spread / 3
    return np.stack([*summary, 1 / count, 1 / (1 + left.clip(0)), left <= 0], 2).astype(np.float32)


def transitions(margins: Floats, limits: Ints, genuine: Floats) -> Transitions:
    """Of every verdict at every step. `genuine` is the chance of that, after each sample."""
    now = states(margins, limits)
    count = np.arange(1, margins.shape[1] + 1)
    within, last = count <= limits[:, None], count == limits[:, None]
    goes_on = within & ~last & (count < margins.shape[1])
    later, right = np.roll(now, -1, 1), 2 * genuine - 1
    parts = [
        (
            now[at],
            np.full(at.sum(), verdict.value),
            np.broadcast_to(reward, at.shape)[at],
            later[at],
            np.full(at.sum(), float(at is not goes_on)),
        )
        for at, verdict, reward in (
            (within, Verdict.ACCEPT, right),
            (within, Verdict.REJECT, -right),
            (goes_on, Verdict.UNSURE, -SAMPLE_COST),
            (last, Verdict.UNSURE, 0.0),
        )
    ]
    return Transitions(*map(np.concatenate, zip(*parts, strict=True)))


def simulated(rng: np.random.Generator, episodes: int) -> Transitions:
    """Rewarded by the exact chance of being right, which is far steadier than the outcome."""
    centres = rng.choice([-_GAP, _GAP], (episodes, 1)) + rng.normal(0, _BETWEEN, (episodes, 1))
    margins = (centres + rng.normal(0, _WITHIN, (episodes, _LONGEST))).clip(-MOST, MOST)
    count = np.arange(1, _LONGEST + 1)
    log_odds = 2 * _GAP * margins.cumsum(1) / count / (_BETWEEN**2 + _WITHIN**2 / count)
    return transitions(margins, rng.integers(2, _LONGEST + 1, episodes), expit(-log_odds))
