"""Plays episodes in batches, each until its agent decides."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.jobs import Job, Progress
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.steps import STEP, Action, Steps
from rlgui.reid.agent import Agent
from rlgui.reid.context import Context
from rlgui.reid.episode import Pairs, dot, unit
from rlgui.reid.frame_points import FramePoints

_FRAMES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Player:
    bank: FramePoints
    whitening: Floats
    agent: Agent
    effort: float
    strictness: float

    def play(
        self, query: int | Ints, gallery: Ints, context: Context | None, at_least: Ints
    ) -> Job[list[Steps]]:
        """Each episode runs this many steps, and on until the agent decides or its steps run out.

        They share one query, or have one each.
        """
        lengths = np.maximum(self.bank.lengths[query], self.bank.lengths[gallery])
        limits = lengths.clip(max=self.agent.settings.last_step)
        due = np.minimum(at_least, lengths)
        running = np.ones(len(gallery), bool)
        episodes: dict[int, Steps] = {}
        while running.any():
            steps = int(due[running].min())
            batch = np.flatnonzero(running & (due == steps))[: _FRAMES_AT_ONCE // steps + 1]
            queries = query[batch] if isinstance(query, np.ndarray) else np.array([query])
            theirs = context and context._replace(rows=context.rows[batch])
            records = yield from self._record(queries, gallery[batch], theirs, steps)
            waits = (records["action"][:, -1] == Action.UNSURE) & (steps < limits[batch])
            due[batch] += waits
            running[batch] = waits
            episodes.update(zip(batch[~waits].tolist(), records[~waits], strict=True))
            if len(batch) * steps >= _FRAMES_AT_ONCE // 2:
                yield Progress("Matching")
        return [episodes[index] for index in range(len(gallery))]

    def _record(
        self, queries: Ints, gallery: Ints, context: Context | None, steps: int
    ) -> Job[Steps]:
        settings = self.agent.settings
        pairs = Pairs(
            (yield from self.bank.read(queries, steps, self.whitening)),
            (yield from self.bank.read(gallery, steps, self.whitening)),
        )
        rollout = self.agent.unroll(pairs, context)
        last = np.arange(steps) + 1 >= pairs.limits(settings.last_step)[:, None]
        records = np.zeros((len(gallery), steps), STEP)
        records["query_frame"] = self.bank.frames(queries, steps)
        records["gallery_frame"] = self.bank.frames(gallery, steps)
        # The action is read from the very numbers that are logged and shown.
        records["q"] = self.agent.weigh(rollout.q_values, last, self.effort, self.strictness)
        records["action"], records["weight"] = records["q"].argmax(-1), rollout.weights
        averaged = settings.all_frames and settings.profile == Profile.PAPER
        records["score"] = _averaged(pairs) if averaged else rollout.scores
        return records


def _averaged(pairs: Pairs) -> Floats:
    """Returns equation 1, the paper's baseline, over the frames read so far."""
    means = [
        (unit(side.points) * side.fresh[..., None]).cumsum(1) / side.fresh.cumsum(1)[..., None]
        for side in pairs
    ]
    return dot(*means)
