"""Has the default agent practise on pairs whose truth has been given."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.dqn.replay import Transitions
from rlgui.jobs import Job, labelled
from rlgui.protocol.reid.steps import Action
from rlgui.reid.default_agent import DQN, DefaultAgent

TASK = "Learning from your answers"

_UPDATES, _LEARNING_RATE = 20, 3e-3
# After this many verdicts, the agent learns half as much as it would from countless ones.
_HALFWAY_VERDICTS = 20


def practise(start: DefaultAgent, states: Floats, same: Bools) -> Job[DefaultAgent]:
    """Returns a copy that has been rewarded for saying same in these states, or made to pay."""
    dqn = replace(DQN, learning_rate=_LEARNING_RATE * pace_of(len(same)))
    agent = DefaultAgent(start.settings, start.learner.device, dqn)
    agent.learner.load_weights(start.learner.weights())
    # With a step to spare, the same states teach the episodes that end early too.
    early = np.concatenate([states[:, :-1], np.ones_like(states[:, -1:])], 1)
    states, same = np.concatenate([early, states]), np.tile(same, 2)
    kept = np.linspace(0, len(same) - 1, min(len(same), dqn.replay_size)).astype(np.intp)
    actions, rewards = np.full(len(same), Action.SAME.value), np.where(same, 1.0, -1.0)
    ended = np.ones(len(same), bool)
    columns = states, actions, rewards, states, ended
    agent.learner.replay.add(Transitions._make(column[kept] for column in columns))

    def updates() -> Iterator[float]:
        for done in range(_UPDATES):
            agent.learner.update()
            yield done / _UPDATES

    yield from labelled(TASK, updates())
    return agent


def pace_of(verdicts: int) -> float:
    return verdicts / (verdicts + _HALFWAY_VERDICTS)
