"""Each equation against a case worked out on paper."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgui.verify.paper import equations


def test_equation_1_doubles_with_depth():
    assert equations.density(np.array([3.0, 5.0, 0.0]), np.array([2, 0, 9])).tolist() == [12, 5, 0]


def test_equations_2_and_3():
    # With σ = √3/π the exponent is μ − m, so m = μ + ln 3 gives s = 1 / (1 + 1/3).
    density = np.array([10, 10 + math.log(3), 10 - math.log(9)])
    moments = np.full(3, 10.0), np.full(3, math.sqrt(3) / math.pi)
    assert equations.logistic_cdf(density, *moments) == pytest.approx([0.5, 0.75, 0.1])
    assert equations.tree_negative_probability(density, *moments) == pytest.approx([0.5, 0.25, 0.9])


def test_equation_3_with_no_spread_is_a_step():
    cdf = equations.logistic_cdf(np.array([1.0, 2.0, 3.0]), np.full(3, 2.0), np.zeros(3))
    assert cdf.tolist() == [0, 0.5, 1]


def test_equation_4_divides_by_the_number_of_trees():
    assert equations.negative_probability(np.array([0.5, 0.25, 0.9])) == pytest.approx(0.55)


def test_equations_5_and_6():
    # Smoothed shares: 1.5/5 = 0.3; no feedback, 0.5; 4.5/5 = 0.9.
    outputs, positive, negative = np.array([[0.8, 0.3, 0.9], [3, 0, 0], [1, 0, 4]])
    doubts = equations.tree_uncertainty(outputs, positive, negative)
    assert doubts == pytest.approx([0.5, 0.2, 0])
    assert equations.uncertainty(doubts) == pytest.approx(0.7 / 3)


def test_reward_mixes_the_forest_and_the_tree():
    trees = np.array([True, False])
    assert equations.reward(True, trees, 0.7) == pytest.approx([1, 0.4])
    assert equations.reward(False, trees, 0.7) == pytest.approx([-0.4, -1])


def test_welford_on_a_textbook_series():
    moments = equations.Welford.of(np.array([[2.0], [4.0]]))
    for value in (4, 4, 5, 5, 7, 9):
        moments.add(np.array([value]))
    assert (moments.mean[0], moments.deviation[0]) == pytest.approx((5, 2))


@given(st.lists(st.floats(0, 1e6), min_size=2, max_size=30))
def test_welford_agrees_with_two_passes(values):
    moments = equations.Welford.of(np.array([values[:1]]))
    for value in values[1:]:
        moments.add(np.array([value]))
    assert moments.deviation[0] == pytest.approx(np.std(values), abs=1e-3)
