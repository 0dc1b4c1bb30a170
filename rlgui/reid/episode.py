"""A batch of episodes: their frames, their states and their rewards. Free of torch."""

from typing import Any, NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.protocol.reid.steps import Action


class Side(NamedTuple):
    """It holds one side of a batch of episodes. A side that all of them share may have one row."""

    points: Floats  # (episodes, steps, width), whitened
    lengths: Ints  # (episodes,)

    @property
    def fresh(self) -> Bools:
        """False where a short tracklet has begun to repeat its frames."""
        return np.arange(self.points.shape[1]) < self.lengths[:, None]


class Pairs(NamedTuple):
    query: Side
    gallery: Side

    def limits(self, max_steps: int) -> Ints:
        """Returns the step at which each episode times out: t_max, or when no frame is new."""
        return np.minimum(np.maximum(self.query.lengths, self.gallery.lengths), max_steps)


class Rollout(NamedTuple):
    """It says what an agent would see and think at every step. Each starts (episodes, steps)."""

    states: Floats
    q_values: Floats
    weights: Floats
    scores: Floats


def rewards(actions: Ints, same: Bools, last: Bools, unsure_reward: float) -> Floats:
    """+1 if right, −1 if wrong or still unsure at the last step, and otherwise r_p."""
    right = (actions == Action.SAME) == same
    waiting = np.where(last, -1.0, unsure_reward)
    return np.where(actions == Action.UNSURE, waiting, np.where(right, 1.0, -1.0))


def unit(points: Floats) -> Floats:
    lengths = np.sqrt(dot(points, points))[..., None]
    return np.asarray(points / np.maximum(lengths, 1e-12))


def dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("...k,...k->...", first, second))


def running_statistics(values: Floats, steps: int) -> list[Floats]:
    """The maximum, minimum and mean of values[:, i, j] over i, j ≤ t, for each t up to `steps`.

    Past the size of `values` they stay as they are.
    """
    size = values.shape[1]
    at = np.minimum(np.arange(steps), size - 1)

    def running(operation: Any) -> Floats:
        return np.asarray(operation.accumulate(operation.accumulate(values, 1), 2)[:, at, at])

    return [running(np.maximum), running(np.minimum), running(np.add) / (at + 1) ** 2]
