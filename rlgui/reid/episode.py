"""An episode: its actions, its rewards, and the record of its steps. Free of torch."""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rlgui.arrays import Bools, Floats, Ints


class Action(IntEnum):
    SAME = 0
    DIFFERENT = 1
    UNSURE = 2

    @property
    def label(self) -> str:
        return self.name.lower()


# The log stores these bytes, so a change here is a change of format.
STEP = np.dtype(
    [
        ("query_frame", "<u4"),
        ("gallery_frame", "<u4"),
        ("q", "<f4", len(Action)),
        ("action", "u1"),
        ("weight", "<f4"),  # of this pair in the history
        ("score", "<f4"),  # had the episode ended here
    ]
)
FRAME_FIELDS = "query_frame", "gallery_frame"
Steps: TypeAlias = NDArray[np.void]


class Side(NamedTuple):
    """One side of a batch of episodes. A side that all of them share may have one row."""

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
        """The step at which each episode times out: t_max, or when no frame is new."""
        return np.minimum(np.maximum(self.query.lengths, self.gallery.lengths), max_steps)


class Course(NamedTuple):
    """What an agent would see and think at every step. Each starts (episodes, steps)."""

    states: Floats
    q_values: Floats
    weights: Floats
    scores: Floats


def rewards(actions: Ints, same: Bools, last: Bools, unsure_reward: float) -> Floats:
    """+1 if right, −1 if wrong or still unsure at the last step, and otherwise r_p."""
    right = (actions == Action.SAME) == same
    waiting = np.where(last, -1.0, unsure_reward)
    return np.where(actions == Action.UNSURE, waiting, np.where(right, 1.0, -1.0))


def images_read(steps: Steps) -> int:
    """Distinct frames, both sides together."""
    return sum(len(set(steps[side].tolist())) for side in FRAME_FIELDS)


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
