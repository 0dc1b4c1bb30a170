"""The re-identification paper's equations, on cases small enough to work out by hand."""

import math

import numpy as np
import pytest
from helpers import CPU
from hypothesis import given
from hypothesis import strategies as st

from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.reid.steps import STEP, Action
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.episode import Pairs, Side, rewards, running_statistics
from rlgui.reid.frame_points import reading_order
from rlgui.reid.paper_agent import PaperAgent, pair_weight
from rlgui.reid.ranking import Ranking, uncertainty


@pytest.mark.parametrize(
    ("action", "same", "last", "reward"),
    [
        (Action.SAME, True, False, 1),
        (Action.SAME, False, False, -1),
        (Action.DIFFERENT, False, True, 1),
        (Action.DIFFERENT, True, True, -1),
        (Action.UNSURE, True, False, 0.2),
        (Action.UNSURE, False, True, -1),
    ],
)
def test_rewards(action, same, last, reward):
    assert rewards(np.array([action]), np.array([same]), np.array([last]), 0.2) == [reward]


def test_a_pair_weighs_less_the_more_unsure_the_agent_is():
    assert pair_weight(np.log([[1, 1, 2], [3, 6, 1]])) == pytest.approx([0.5, 0.9])


def test_distance_statistics_cover_every_pair_so_far():
    most, least, mean = running_statistics(np.array([[[2.0, 7], [1, 4]]]), 3)
    assert (most.tolist(), least.tolist()) == ([[2, 7, 7]], [[2, 1, 1]])
    assert mean.tolist() == [[2, 3.5, 3.5]]


def test_the_papers_state_and_ranking():
    agent = PaperAgent(ReidSettings(Profile.PAPER), 2, CPU)
    told = iter(np.log([[[1, 1, 2]], [[3, 6, 1]], [[8, 2, 1]]]))
    agent.learner.q_values = lambda _: next(told)
    query, gallery = [[1.0, 0], [1, 0], [0, 1]], [[0, 1], [0.6, 0.8], [0, 1]]
    pairs = Pairs(*(Side(np.array([side]), np.array([3])) for side in (query, gallery)))
    unrolled = agent.unroll(pairs, None)
    history = (0.5 * np.array([1, 1]) + 0.9 * np.array([0.4, 0.8])) / 1.4
    distances = [2, 0.8, 2, 2, 0.8, 2, 0, 0.4, 0]
    assert unrolled.states[0, 0] == pytest.approx([1, 1, 1, 1, 2, 2, 2])
    assert unrolled.states[0, 2] == pytest.approx([0, 0, *history, 2, 0, np.mean(distances)])
    assert unrolled.scores[0, 2] == pytest.approx(math.log(4))


@given(st.integers(1, 500))
def test_the_reading_order_reads_each_frame_once_from_the_middle(length):
    order = reading_order(length)
    assert sorted(order) == list(range(length))
    assert order[0] == length // 2


def ending(q_same, score, action=Action.SAME):
    steps = np.zeros(1, STEP)
    steps["q"], steps["score"], steps["action"] = (q_same, -q_same, 0), score, action
    return steps


def doubt_of(*episodes):
    return uncertainty(Ranking(0, np.array([1, 2]), list(episodes)), 0.1)


def test_the_gate_doubts_timeouts_small_margins_and_close_rivals():
    stranger = ending(-1, 0.0, Action.DIFFERENT)
    plain = doubt_of(ending(1, 0.9), stranger)
    timeout = doubt_of(ending(0.3, 0.5, Action.UNSURE), stranger)
    margin = doubt_of(ending(0.1, 0.5), stranger)
    close = doubt_of(ending(1, 0.9), ending(1, 0.89))
    assert [each[1] for each in (timeout, margin, close)] == ["timeout", "margin", "close"]
    assert plain[0] < 0.01 < 0.8 < min(margin[0], close[0]) < 1 < timeout[0]


def test_of_constraints_that_contradict_each_other_the_later_stands():
    said = [
        Constraint.on_pair(0, 1, True),
        Constraint.on_pair(1, 2, True),
        Constraint.on_pair(3, 0, False),
    ]
    settled = Constraints(4, said)
    assert (settled.verdict(0, 2), settled.verdict(2, 3), settled.overruled) == (True, False, [])
    settled = Constraints(4, [*said, Constraint.on_pair(0, 2, False)])
    assert (settled.verdict(0, 1), settled.verdict(1, 2), settled.overruled) == (
        False,
        True,
        said[:1],
    )
