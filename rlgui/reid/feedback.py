"""Teaches the metric and the agent what operators have said.

The result depends only on the calibration and the answers that stand, so an undo is exact.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from rlgui.arrays import Bools, Ints
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.settings import FRAMES
from rlgui.reid.agent import Agent
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.default_agent import STATE_SIZE, DefaultAgent
from rlgui.reid.lineup import Crowd
from rlgui.reid.linking.linker import Linker
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.model import new_agent
from rlgui.reid.training.agent import rehearse
from rlgui.reid.training.practice import TASK, pace_of, practise

_MOST_LESSONS, _PAIRS_OF_AN_EDIT = 200, 3


def learn(start: TrackletMatcher, verdicts: dict[tuple[int, int], bool]) -> Job[TrackletMatcher]:
    """`verdicts` says, for a query and a gallery tracklet, whether they are one person."""
    if not verdicts:
        return start
    yield Progress(TASK, 0)
    pairs, same = np.array(list(verdicts)), np.array(list(verdicts.values()))
    first = yield from start.bank.means(pairs[same, 0], FRAMES)
    second = yield from start.bank.means(pairs[same, 1], FRAMES)
    whitening = start.bank.space.whitening(first - second)
    # The agent practises under the old metric, in which these pairs are as hard as they were.
    agent: Agent
    if isinstance(start.agent, DefaultAgent):
        states = np.zeros((len(pairs), STATE_SIZE), np.float32)
        for query in np.unique(pairs[:, 0]).tolist():
            theirs = pairs[:, 0] == query
            context = yield from start.context(query, pairs[theirs, 1])
            places = yield from start.places(pairs[theirs].T)
            states[theirs] = start.agent.final_states(context, *places)
        agent = yield from practise(start.agent, states, same)
    else:
        learner = start.agent.learner
        agent = new_agent(start.agent.settings, len(whitening), learner.weights(), learner.device)
        yield from rehearse(agent, start.bank, start.whitening, pairs, same, pace_of(len(same)))
    return replace(start, whitening=whitening, agent=agent, verdicts=verdicts)


def taught_linker(
    crowd: Crowd,
    agent: DefaultAgent,
    constraints: Sequence[Constraint],
    settled: Constraints,
    strictness: float = 0.0,
) -> Job[Linker]:
    """Returns a linker whose metric and agent have learned from these constraints."""
    pairs, same = _lessons(constraints[-_MOST_LESSONS:])
    sound = ~same | crowd.resemble(*pairs.T)
    pairs, same = pairs[sound], same[sound]
    if len(pairs):
        # The agent practises under the old metric, in which these pairs are as hard as they were.
        untaught = Linker(crowd, agent, Constraints(len(crowd.points), ()))
        states = agent.final_states(untaught.context(*pairs.T), *pairs.T)
        agent, crowd = (yield from practise(agent, states, same)), crowd.taught(pairs[same])
    return Linker(crowd, agent, settled, strictness)


def _lessons(constraints: Sequence[Constraint]) -> tuple[Ints, Bools]:
    """Returns a few pairs from each constraint, and which are one person."""
    pairs, same = list[tuple[int, int]](), list[bool]()
    for each in constraints:
        first = list(each.first)
        joined = list(zip(first, first[::-1], strict=True))[
            : min(len(first) // 2, _PAIRS_OF_AN_EDIT)
        ]
        parted = list(zip(cycle(first), each.second[:_PAIRS_OF_AN_EDIT]))
        pairs += joined + parted
        same += [True] * len(joined) + [False] * len(parted)
    return np.array(pairs, np.intp).reshape(-1, 2), np.array(same, bool)
