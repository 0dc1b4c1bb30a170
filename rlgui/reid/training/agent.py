"""Trains the paper's agent by deep Q-learning on pairs of tracklets whose answers are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.dqn.replay import Transitions
from rlgui.jobs import Job, labelled
from rlgui.protocol.reid.settings import FRAMES, GALLERY, QUERY
from rlgui.protocol.reid.steps import Action
from rlgui.reid.agent import EPISODES_PER_ROUND, Agent
from rlgui.reid.calibration import calibration_tracklets
from rlgui.reid.episode import Pairs, Rollout, Side, rewards, unit
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.space import Metric

UPDATES_PER_ROUND = 50

_WORLDS_PER_ROUND, _REHEARSALS = 4, 2


@dataclass(frozen=True)
class TrainingPairs:
    """Two cameras' tracklets, and rows of (query, gallery) that are and are not one person."""

    query: Side
    gallery: Side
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
        return cls(sides[0], sides[1], np.argwhere(same), np.argwhere(~same))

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
    for done in range(rounds):
        for index in rng.integers(len(worlds), size=_WORLDS_PER_ROUND):
            pairs, same = worlds[index].draw(EPISODES_PER_ROUND // _WORLDS_PER_ROUND, steps, rng)
            episode = agent.unroll(pairs, None)
            learner.replay.add(transitions(agent, pairs, same, episode))
            yield done / rounds
        for update in range(UPDATES_PER_ROUND):
            learner.update()
            yield (done + update / UPDATES_PER_ROUND) / rounds


def rehearse(
    agent: Agent, bank: FramePoints, whitening: Floats, judged: Ints, same: Bools, share: float
) -> Job[None]:
    """Moves the agent this share of the way to what an operator's verdicts teach it.

    Verdicts are few and all hard, so the footage's own plain cases are rehearsed beside them.
    """
    sides, rows, means = [], [], []
    for sampled, asked in zip(calibration_tracklets(bank.cameras), judged.T, strict=True):
        tracklets = np.union1d(sampled, asked)
        sides.append((yield from bank.read(tracklets, FRAMES, whitening)))
        means.append(unit((yield from bank.means(tracklets, FRAMES)) @ whitening))
        rows.append(np.searchsorted(tracklets, asked))
    alike = means[0] @ means[1].T
    believed = (alike == alike.max(0)) & (alike == alike.max(1, keepdims=True))
    believed[rows[0][same]] = False
    believed[rows[0], rows[1]] = same
    if believed.all() or not believed.any():
        return
    # A No is drawn as often as a quarter of one query's other strangers together.
    denied = np.repeat(np.transpose(rows)[~same], believed.shape[1] // 4 + 1, 0)
    matches = np.vstack([np.argwhere(believed), np.transpose(rows)[same]])
    world = TrainingPairs(sides[0], sides[1], matches, np.vstack([np.argwhere(~believed), denied]))
    before = {name: weights.copy() for name, weights in agent.learner.weights().items()}
    yield from labelled("Learning", train_agent(agent, [world], _REHEARSALS, agent.settings.seed))
    after = agent.learner.weights()
    agent.learner.load_weights({n: old + share * (after[n] - old) for n, old in before.items()})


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
