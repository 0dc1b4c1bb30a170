"""Linking, on simulated features."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgui.benchmark.reid.linking import answered, at_random, by_the_gate, crowd_of, pair_f1
from rlgui.jobs import finish
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.default_agent import pretrained_agent
from rlgui.reid.linking.linker import FREE, Linker

AGENT = pretrained_agent(ReidSettings())


def site(people, repeats, noise, missing=0.3, seed=0, scale=1, doubled=False):
    rng = np.random.default_rng(seed)
    seen = [(p, c) for p in range(people) for c in range(3) if rng.random() > missing] * repeats
    who, cameras = np.transpose(seen)
    points = rng.normal(size=(people, 64))[who] + rng.normal(0, noise, (len(who), 64))
    if doubled:
        points, who = np.r_[points, points], np.r_[who, who]
        cameras = np.r_[cameras, cameras + 3]
    frames = np.float32(scale * (points[:, None] + rng.normal(size=(len(who), 16, 64))))
    return crowd_of(list(frames), np.full(len(who), 16), cameras), who


def linked(crowd, constraints=(), earlier=None):
    linker = Linker(crowd, AGENT, Constraints(len(crowd.points), constraints))
    return finish(linker.link(earlier))


@pytest.mark.parametrize(
    ("people", "repeats", "noise"), [(80, 1, 0.8), (8, 10, 1.4), (20, 3, 1.0), (200, 1, 0.6)]
)
def test_one_default_serves_a_doorway_and_a_room(people, repeats, noise):
    crowd, who = site(people, repeats, noise)
    assert pair_f1(linked(crowd).groups, who, crowd.cameras) > 0.8


MANY_RETURNS = pytest.mark.xfail(strict=True, reason="With no times, those who return stay parted.")


@pytest.mark.parametrize("repeats", [1, pytest.param(3, marks=MANY_RETURNS)])
def test_a_second_camera_on_each_view_does_not_part_a_person_into_pairs(repeats):
    crowd, who = site(10, repeats, 1.0, doubled=True)
    assert pair_f1(linked(crowd).groups, who, crowd.cameras) > 0.9


@pytest.mark.parametrize("repeats", [1, 2])
def test_people_who_look_the_same_in_every_camera_are_linked_exactly(repeats):
    crowd, who = site(20, repeats, 0.1, missing=0)
    assert pair_f1(linked(crowd).groups, who, crowd.cameras) == 1


def test_the_scale_of_the_features_changes_nothing():
    small, large = (linked(site(20, 2, 1.0, scale=each)[0]).groups for each in (2**-10, 2**10))
    assert small.tolist() == large.tolist()


def test_the_gates_answers_help_more_than_as_many_at_random():
    crowd, who = site(60, 1, 1.2)
    ours, random = (finish(answered(crowd, who, ask, 24)) for ask in (by_the_gate, at_random(0)))
    before, chance, after = (
        pair_f1(e[1], who, crowd.cameras) for e in (ours[0], random[-1], ours[-1])
    )
    assert after > max(before, chance) + 0.02


def test_what_is_new_joins_the_earlier_groups_and_moves_none_of_them():
    crowd, who = site(200, 1, 0.6)
    new = np.arange(len(who)) % 20 == 0
    # Wrong on purpose: the first two people are one.
    earlier = np.where(new, FREE, who.clip(1))
    linking = linked(crowd, earlier=earlier)
    assert len({*zip(linking.groups[~new], earlier[~new], strict=True)}) == len({*earlier[~new]})
    assert pair_f1(linking.groups, who.clip(1), crowd.cameras) > 0.97
    assert linking.shortlists.keys() == set(np.flatnonzero(new))


def test_twins_in_one_picture_are_two_people():
    crowd, who = site(8, 2, 0.4, missing=0)
    twins, starts = [0, 24], np.arange(len(who)) * 10.0
    starts[twins] = 0
    filmed = replace(crowd, videos=crowd.cameras, spans=np.column_stack([starts, starts + 5]))
    assert [len(set(linked(each).groups[twins])) for each in (crowd, filmed)] == [1, 2]


PAIRS = st.tuples(st.integers(0, 11), st.integers(0, 11), st.booleans()).filter(
    lambda p: p[0] != p[1]
)


@given(st.lists(PAIRS, min_size=1, max_size=12))
def test_groups_obey_all_that_is_settled_and_the_latest_answer_stands(answers):
    constraints = [Constraint.on_pair(*each) for each in answers]
    groups = linked(site(4, 1, 0.8, missing=0)[0], constraints).groups
    settled = Constraints(12, constraints)
    assert not len(settled.broken_by(groups))
    assert settled.verdict(*answers[-1][:2]) == answers[-1][2]
    for first, second in np.ndindex(12, 12):
        assert settled.verdict(first, second) in (None, groups[first] == groups[second])


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_site_links(count):
    frames = list(np.random.default_rng(0).normal(size=(count, 4, 8)))
    assert len(linked(crowd_of(frames, np.full(count, 4), np.arange(count) % 2)).groups) == count
