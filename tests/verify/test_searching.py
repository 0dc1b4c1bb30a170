import numpy as np
import pytest
from helpers import Crowd
from hypothesis import given
from hypothesis import strategies as st

from rlgui.protocol.verify.constants import Constants
from rlgui.verify.default import forests
from rlgui.verify.default.forests import tree_outputs
from rlgui.verify.default.neighbours import local_centre
from rlgui.verify.outcomes import Answered, Claim
from rlgui.verify.trees.forest import Forest


@given(st.integers(1, 11), st.integers(1, 5), st.integers(0, 99))
def test_one_point_and_a_batch_reach_the_leaves_of_a_plain_walk(depth, trees, seed):
    rng, forest = np.random.default_rng(seed), Forest.unsplit(trees, depth, 1)
    forest.feature[:] = rng.integers(4, size=forest.feature.shape)
    forest.split[:] = rng.integers(-2, 2, forest.split.shape)
    points = np.float32(rng.integers(-2, 3, (3, 4)))

    def walk(point, tree, node=1):
        for _ in range(depth):
            node = 2 * node + int(point[forest.feature[tree, node]] > forest.split[tree, node])
        return node

    plain = [[walk(point, tree) for tree in range(trees)] for point in points]
    assert forest.leaves(points).tolist() == plain == [forest.leaves(p).tolist() for p in points]


def test_the_quick_vote_follows_every_edit_and_regrowth():
    crowd = Crowd()
    verifier = crowd.verifier(2, constants=Constants(regrow_every=3), policy="random")
    for person, values, genuine in crowd.claims(2, 20):
        verifier.learn(Answered(Claim(person, values), genuine))
        found, forest = verifier.assess(person, values), verifier.forest(person)
        assert (found.tree_outputs == tree_outputs(forest, forest.leaves(found.point[None]))).all()


def test_a_large_crowd_is_searched_in_part_and_still_named_right(monkeypatch):
    monkeypatch.setattr(forests, "MOST_HELD", 10)
    crowd = Crowd(80, width=30)
    verifier = crowd.verifier(80, trees=3, max_depth=6, identify=True)
    samples = [crowd.samples(person, 1)[0] for person in range(80)]
    named = [verifier.check(Claim(None, each)).person for each in samples]
    assert np.mean(named == np.arange(80)) > 0.95
    assert len(verifier.state()["matcher"]["forests"]["held"]) == 10


@given(st.integers(0, 99), st.integers(1, 12))
def test_the_quick_local_centre_is_that_of_a_plain_sort(seed, count):
    rng = np.random.default_rng(seed)
    points, point = np.float32(rng.normal(size=(20, 6))), np.float32(rng.normal(size=6))
    chosen = (rng.random(20) < 0.4) | (np.arange(20) == 0)
    squares = np.where(chosen, ((points - point) ** 2).sum(1), np.inf)
    rows = squares.argsort()[: min(count, chosen.sum())]
    weights = squares[rows] ** -3.0 / (squares[rows] ** -3.0).sum()
    plain = np.abs(point - weights @ points[rows]).mean() ** 2 / (1 + weights @ weights)
    distance, found, _ = local_centre(points, chosen, point, count, 3.0)
    assert (distance, found.tolist()) == (pytest.approx(plain, rel=1e-3), rows.tolist())
