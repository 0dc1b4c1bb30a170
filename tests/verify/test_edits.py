"""Algorithm 1 on one tree of depth 3 over a line, whose leaves 8 to 15 are the cells 0 to 7."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgui.protocol.verify.edits import Edit
from rlgui.verify.paper.node_matrix import node_matrices
from rlgui.verify.trees.edits import add_mass, feasible, move_terminals, shift_density
from rlgui.verify.trees.forest import GENUINE, IMPOSTOR, Forest
from rlgui.verify.trees.growth import grow_cohort_trees, grow_random_space_trees

CELLS = np.arange(8)[:, None] + 0.5


def ruler(terminal_depth=2):
    forest = Forest.unsplit(1, 3, terminal_depth)
    forest.split[0, 1:] = [4, 2, 6, 1, 3, 5, 7]
    forest.mass[..., GENUINE] = forest.visits(forest.leaves(CELLS))
    return forest


def apply(forest, cell, action, density=shift_density, step=0.25):
    leaves = forest.leaves(CELLS[cell])
    edits = feasible(forest, leaves, np.array([action]), min_depth=1)
    density(forest, leaves, edits, step)
    move_terminals(forest, leaves, edits)


def terminals(forest):
    return forest.terminals(forest.leaves(CELLS))[:, 0].tolist()


def counts(forest):
    return forest.mass[0, 1:, GENUINE].tolist()


UNTOUCHED = [8, 4, 4, 2, 2, 2, 2] + [1] * 8


def test_samples_reach_their_cells():
    forest = ruler()
    assert forest.leaves(CELLS)[:, 0].tolist() == list(range(8, 16))
    assert forest.paths(forest.leaves(CELLS[5])).tolist() == [[1, 3, 6, 13]]
    assert terminals(forest) == [4, 4, 5, 5, 6, 6, 7, 7]
    assert counts(forest) == UNTOUCHED


@pytest.mark.parametrize(
    ("action", "count"), [(Edit.MAINTAIN, 2), (Edit.INCREASE, 3), (Edit.DECREASE, 1)]
)
def test_density_moves_by_beta_times_two_to_the_depth(action, count):
    forest = ruler()
    apply(forest, 5, action)
    assert counts(forest) == [*UNTOUCHED[:5], count, *UNTOUCHED[6:]]
    assert terminals(forest) == [4, 4, 5, 5, 6, 6, 7, 7]


def test_decrease_stops_at_zero():
    forest = ruler()
    apply(forest, 5, Edit.DECREASE, step=10)
    assert forest.mass[0, 6, GENUINE] == 0


def test_expand_makes_both_children_terminal():
    forest = ruler()
    apply(forest, 5, Edit.EXPAND)
    assert terminals(forest) == [4, 4, 5, 5, 12, 13, 7, 7]
    assert counts(forest) == UNTOUCHED


def test_collapse_retires_the_siblings_subtree():
    forest = ruler()
    apply(forest, 7, Edit.EXPAND)
    apply(forest, 5, Edit.COLLAPSE)
    assert terminals(forest) == [4, 4, 5, 5, 3, 3, 3, 3]


def test_expand_at_the_bottom_decreases():
    forest = ruler(terminal_depth=3)
    apply(forest, 5, Edit.EXPAND, step=0.05)
    assert forest.mass[0, 13, GENUINE] == pytest.approx(1 - 0.05 * 8)
    assert terminals(forest) == list(range(8, 16))


def test_collapse_at_the_top_increases():
    forest = ruler(terminal_depth=1)
    apply(forest, 5, Edit.COLLAPSE)
    assert forest.mass[0, 3, GENUINE] == 4.5
    assert terminals(forest) == [2] * 4 + [3] * 4


@pytest.mark.parametrize(("action", "side"), [(Edit.INCREASE, GENUINE), (Edit.DECREASE, IMPOSTOR)])
def test_default_edits_add_mass_along_the_path(action, side):
    forest, expected = ruler(), ruler().mass
    expected[0, [1, 3, 6, 13], side] += 8
    apply(forest, 5, action, add_mass, step=8)
    assert np.array_equal(forest.mass, expected)


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(Edit)), max_size=40))
def test_every_path_keeps_exactly_one_terminal_node(edits):
    forest = ruler()
    for cell, action in edits:
        apply(forest, cell, action)
    ends = set(terminals(forest))
    for path in forest.paths(forest.leaves(CELLS))[:, 0]:
        assert len(ends & set(path.tolist())) == 1
    assert 1 not in ends
    assert forest.mass.min() >= 0


def test_node_matrix_lists_the_nodes_in_use_with_the_path_last():
    forest = ruler(terminal_depth=1)
    feedback = np.zeros_like(forest.mass)
    feedback[0, 2] = 3, 1
    matrix = node_matrices(forest, feedback, forest.leaves(CELLS[0]), width=1)[0]
    v8, v4, p, n = np.log([9, 5, 4, 2]) / 4
    # h, v, p, n, k, τ, type, flag
    expected = [
        [1 / 3, v4, 0, 0, 0, 6, 1, 0],
        [0, v8, 0, 0, 0, 4, 0, 1],
        [1 / 3, v4, p, n, 0, 2, 1, 1],
    ]
    assert matrix[-3:] == pytest.approx(np.array(expected))
    assert not matrix[:-3].any()


@given(st.integers(1, 30), st.integers(1, 60), st.integers(1, 5), st.integers(0, 99))
def test_grown_masses_are_those_of_the_samples(genuine, cohort, width, seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(genuine + cohort, width)).astype(np.float32)
    forest = Forest.unsplit(3, 5, 3)
    grow_cohort_trees(forest, points[:genuine], points[genuine:], 4, rng)
    assert np.array_equal(forest.mass[..., GENUINE], forest.visits(forest.leaves(points[:genuine])))
    assert forest.mass[:, 1] == pytest.approx(np.full((3, 2), genuine))
    assert forest.mass[:, 1:32] == pytest.approx(
        forest.mass[:, 2::2] + forest.mass[:, 3::2], abs=1e-4
    )


def test_random_space_trees_cut_within_their_parents_part():
    forest = Forest.unsplit(20, 4, 4)
    grow_random_space_trees(forest, 1, np.random.default_rng(0))
    in_order = [8, 4, 9, 2, 10, 5, 11, 1, 12, 6, 13, 3, 14, 7, 15]
    assert (np.diff(forest.split[:, in_order]) >= 0).all()
