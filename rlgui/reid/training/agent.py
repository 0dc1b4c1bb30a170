"""Trains an agent by deep Q-learning on pairs of tracklets whose answers are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.dqn.replay import Transitions
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import GALLERY, QUERY
from rlgui.protocol.reid.steps import Action
from rlgui.reid.agent import EPISODES_PER_ROUND, Agent
from rlgui.reid.calibration import FRAMES
from rlgui.reid.episode import Pairs, Rollout, Side, rewards
from rlgui.reid.scale import Scale, measure_scale
from rlgui.reid.space import Metric

UPDATES_PER_ROUND = 50

_WORLDS_PER_ROUND = 16


@dataclass(frozen=True)
class TrainingPairs:
    """Two cameras' tracklets, and rows of (query, gallery) that are and are not one person."""

    query: Side
    gallery: Side
    scale: Scale
    same: Ints
    different: Ints

    @classmethod
    def of(
        cls, tracklets: list[Floats], cameras: Ints, people: Ints, space: Metric
    ) -> "TrainingPairs":
        whitening, sides = space.whitening(), []
        for camera in (QUERY, GALLERY):
            seen = [tracklets[index] for index in np.flatnonzero(cameras == camera)]
            points = [space.reduce(rows, camera) @ whitening for rows in seen]
            padded = np.array([rows[np.arange(FRAMES) % len(rows)] for rows in points])
            sides.append(Side(padded, np.array([len(rows) for rows in points])))
        same = people[cameras == QUERY, None] == people[cameras == GALLERY]
        return cls(sides[0], sides[1], measure_scale(*sides), np.argwhere(same), np.argwhere(~same))

    def draw(self, count: int, steps: int, rng: np.random.Generator) -> tuple[Pairs, Bools]:
        """Half of them one person, each with its frames in a new order."""
        rows = np.vstack([rng.choice(kind, count // 2) for kind in (self.same, self.different)])
        sides = (self.query, self.gallery)
        pairs = Pairs(*(_shuffled(side, rows[:, at], steps, rng) for at, side in enumerate(sides)))
        return pairs, np.arange(len(rows)) < count // 2


def train_agent(
    agent: Agent, worlds: Sequence[TrainingPairs], rounds: int, seed: int
) -> Iterator[float]:
    """Yields the share done after every few updates."""
    rng, learner = np.random.default_rng(seed), agent.learner
    steps = learner.settings.replay_size // EPISODES_PER_ROUND
    draws = _WORLDS_PER_ROUND // (1 if agent.settings.profile == Profile.DEFAULT else 4)
    for done in range(rounds):
        for index in rng.integers(len(worlds), size=draws):
            pairs, same = worlds[index].draw(EPISODES_PER_ROUND // draws, steps, rng)
            episode = agent.unroll(pairs, worlds[index].scale)
            learner.replay.add(transitions(agent, pairs, same, episode))
            yield done / rounds
        for update in range(UPDATES_PER_ROUND):
            learner.update()
            yield (done + update / UPDATES_PER_ROUND) / rounds


def transitions(agent: Agent, pairs: Pairs, same: Bools, episode: Rollout) -> Transitions:
    """An ε-greedy action at every step, so that late steps are practised as often as the first."""
    states, q_values, _, _ = episode
    step = np.arange(states.shape[1]) + 1
    last = step >= pairs.limits(agent.settings.max_steps)[:, None]
    actions = agent.learner.explore(q_values.reshape(-1, len(Action))).reshape(last.shape)
    earned = rewards(actions, same[:, None], last, agent.settings.unsure_reward)
    ended = last | (actions != Action.UNSURE)
    real = step <= np.maximum(pairs.query.lengths, pairs.gallery.lengths)[:, None]
    columns = states, actions, earned, np.roll(states, -1, 1), ended
    return Transitions(*(column[real] for column in columns))


def _shuffled(side: Side, tracklets: Ints, steps: int, rng: np.random.Generator) -> Side:
    held = side.points.shape[1]
    lengths = side.lengths[tracklets].clip(max=held)
    keys = rng.random((len(tracklets), held)) + (np.arange(held) >= lengths[:, None])
    frames = np.take_along_axis(keys.argsort(1), np.arange(steps) % lengths[:, None], 1)
    return Side(side.points[tracklets[:, None], frames], lengths)
