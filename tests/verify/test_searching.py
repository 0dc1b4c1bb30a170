import numpy as np
from helpers import Crowd
from hypothesis import given
from hypothesis import strategies as st

from rlgui.verify.default.cohort import tree_outputs
from rlgui.verify.default.neighbours import neighbours
from rlgui.verify.memory import SEARCHED_PEOPLE, SLOTS, SampleKind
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
    verifier = crowd.verifier(2, regrow_every=3, policy="random")
    for person, values, genuine in crowd.claims(2, 20):
        verifier.learn(person, values, genuine)
        found, forest = verifier.assess(person, values), verifier.forests[person]
        assert (found.tree_outputs == tree_outputs(forest, forest.leaves(found.point[None]))).all()


def test_a_large_crowd_is_searched_in_part_and_still_named_right():
    count = SEARCHED_PEOPLE + 16
    crowd = Crowd(count, width=30)
    verifier = crowd.verifier(count, trees=3, max_depth=6)
    samples = [crowd.samples(person, 1)[0] for person in range(count)]
    rows, _ = verifier.memory.search(verifier.cohort.space.project(samples[0]), person=count - 1)
    assert count - 1 in rows
    assert len(rows) < count / 2
    named = [verifier.identify(each)[0].person for each in samples]
    assert np.mean(named == np.arange(count)) > 0.95


@given(st.integers(0, 99), st.integers(1, 4), st.integers(0, 3))
def test_the_quick_neighbours_are_those_of_a_plain_sort(seed, people, generated):
    rng, genuine = np.random.default_rng(seed), SLOTS[SampleKind.GENUINE]
    distances = np.float32(rng.uniform(1, 9, (people, SLOTS[SampleKind.SUSPECTS].stop)))
    distances[rng.random(distances.shape) < 0.7] = np.inf
    background = np.float32(rng.uniform(1, 2, generated))
    others = [*distances[1:].ravel(), *distances[0, SLOTS[SampleKind.IMPOSTORS]], *background]
    means = [np.sort(side)[:3].mean() for side in (distances[0, genuine], others)]
    plain = *means, distances[:, genuine].min(1).argmin(), distances.min()
    assert np.allclose(neighbours(distances, 0, background), plain)
