"""Linking, on simulated features."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgui.benchmark.reid.linking import pair_f1
from rlgui.jobs import finish
from rlgui.reid.episode import unit
from rlgui.reid.linking.affinity import measure_affinities, seen_at_once
from rlgui.reid.linking.constraints import Constraint, Constraints
from rlgui.reid.linking.linker import Linker

NOBODY = np.zeros((0, 2), int)


def site(people, repeats, noise, missing=0.3, seed=0):
    rng = np.random.default_rng(seed)
    seen = [(p, c) for p in range(people) for c in range(3) if rng.random() > missing] * repeats
    who, cameras = np.transpose(seen)
    points = rng.normal(size=(people, 64))[who] + rng.normal(0, noise, (len(who), 64))
    return unit(points - points.mean(0)), cameras, who


def linker(points, cameras, at_once=NOBODY):
    return Linker(finish(measure_affinities(points, cameras, at_once)))


@pytest.mark.parametrize(("people", "repeats", "noise"), [(80, 1, 0.8), (8, 10, 1.4), (20, 3, 1.0)])
def test_one_default_serves_a_doorway_and_a_room(people, repeats, noise):
    points, cameras, who = site(people, repeats, noise)
    assert pair_f1(finish(linker(points, cameras).link([])).groups, who, cameras) > 0.8


def test_the_gates_answers_help_more_than_as_many_at_random():
    points, cameras, who = site(60, 1, 1.2)
    linking = first = finish((ours := linker(points, cameras)).link([]))
    constraints, rng = [], np.random.default_rng(0)
    while len(constraints) < 24:
        for one, other, *_ in linking.questions(3):
            assert linking.settled.verdict(one, other) is None
            constraints.append(Constraint.on_pair(one, other, who[one] == who[other]))
        linking = finish(ours.link(constraints))
    pairs = ((at, ours.affinities.closest(at, 1)[0]) for at in rng.permutation(len(who))[:24])
    chance = finish(ours.link([Constraint.on_pair(a, b, who[a] == who[b]) for a, b in pairs]))
    before, random, after = (pair_f1(e.groups, who, cameras) for e in (first, chance, linking))
    assert after > max(before, random) + 0.02


def test_twins_in_one_picture_are_two_people():
    points, cameras, _ = site(8, 1, 0.8, missing=0)
    points, cameras, twins = np.vstack([points, points[0]]), np.r_[cameras, 0], [0, 24]
    starts = np.arange(len(points)) * 10.0
    starts[twins] = 0
    together = seen_at_once(cameras, starts, starts + 5)
    assert together.tolist() == [twins]
    groups = [finish(linker(points, cameras, each).link([])).groups for each in (NOBODY, together)]
    assert len(set(groups[0][twins])) == 1 < len(set(groups[1][twins]))


PAIRS = st.tuples(st.integers(0, 11), st.integers(0, 11), st.booleans()).filter(
    lambda p: p[0] != p[1]
)


@given(st.lists(PAIRS, min_size=1, max_size=12))
def test_groups_obey_all_that_is_settled_and_the_latest_answer_stands(answers):
    points, cameras, _ = site(4, 1, 0.8, missing=0)
    constraints = [Constraint.on_pair(*each) for each in answers]
    groups, settled = (
        finish(linker(points, cameras).link(constraints)).groups,
        Constraints(12, constraints),
    )
    assert settled.verdict(*answers[-1][:2]) == answers[-1][2]
    for first, second in np.ndindex(12, 12):
        assert settled.verdict(first, second) in (None, groups[first] == groups[second])


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_site_links(count):
    points, cameras = unit(np.random.default_rng(0).normal(size=(count, 8))), np.arange(count) % 2
    assert len(finish(linker(points, cameras).link([])).groups) == count
