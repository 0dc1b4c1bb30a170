"""People who are not in the gallery. These sites are not of the kind that trained the agent."""

from dataclasses import replace

import numpy as np
import pytest
from footage import Footage
from helpers import CPU

from rlgui.benchmark.catalogue import People
from rlgui.benchmark.reid import open_set
from rlgui.benchmark.reid.footage import split_by_half
from rlgui.benchmark.results import Results
from rlgui.benchmark.trial import Trial
from rlgui.errors import RlguiError
from rlgui.jobs import finish
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import check_strictness
from rlgui.protocol.reid.steps import Action
from rlgui.reid.frame_points import reading_order
from rlgui.reid.training.pretraining import _loss, examples_of, train_on


def half_absent(third, seed=0):
    footage = Footage(3 * third, nuisance=0.2, seed=seed)
    return footage.only(range(2 * third), range(third, 3 * third))


def firsts(footage, rankings):
    """For each query: whether it is absent, whether its first is right, and the decision."""
    gallery = footage.people[footage.cameras == 1]
    people = footage.people[[each.query for each in rankings]]
    right = people == footage.people[[each.gallery[0] for each in rankings]]
    return ~np.isin(people, gallery), right, np.array([each.decisions[0] for each in rankings])


@pytest.mark.parametrize(("third", "sites"), [(4, 10), (20, 2), (150, 1)])
def test_absent_people_are_seldom_the_same_in_a_gallery_of_any_size(third, sites):
    found = []
    for seed in range(sites):
        footage = half_absent(third, seed)
        queries = range(0, 2 * third, third // 30 + 1)
        found.append(firsts(footage, footage.rankings(footage.matcher(), queries)))
    absent, right, decisions = map(np.concatenate, zip(*found, strict=True))
    assert np.mean(decisions[absent] == Action.SAME) <= 0.12
    assert np.mean((right & (decisions == Action.SAME))[~absent]) >= 0.88


def test_where_nobody_passes_both_cameras_few_are_the_same():
    footage = Footage(80, nuisance=0.2).only(range(40), range(40, 80))
    rankings = footage.rankings(footage.matcher())
    assert np.mean(firsts(footage, rankings)[2] == Action.SAME) <= 0.12


def test_in_a_small_gallery_of_strangers_few_are_the_same():
    sites = (Footage(12, nuisance=0.2, seed=n).only(range(6), range(6, 12)) for n in range(12))
    decisions = [firsts(site, site.rankings(site.matcher()))[2] for site in sites]
    assert np.mean(np.concatenate(decisions) == Action.SAME) < 0.25


def one_by_one(seed):
    order = np.random.default_rng(seed).permutation(40).tolist()
    footage, rankings = Footage(60, nuisance=0.2, seed=seed), []
    coming = footage.features[order[8:]]
    matcher = footage.only(order[:8], range(20, 60)).matcher()
    footage.features = np.concatenate([footage.features, coming])
    footage.people, footage.cameras = (
        np.r_[footage.people, order[8:]],
        np.r_[footage.cameras, [0] * 32],
    )
    for query in range(48, 80):
        matcher.bank.extend([reading_order(20)], np.array([0]))
        rankings.append(finish(matcher.rank(query, 0.5)))
    return firsts(footage, rankings)


def test_queries_that_come_one_by_one_are_judged_as_they_come():
    absent, right, decisions = map(np.concatenate, zip(*map(one_by_one, range(5)), strict=True))
    assert np.mean(decisions[absent] == Action.SAME) <= 0.12
    assert np.mean((right & (decisions == Action.SAME))[~absent]) >= 0.88


def test_a_person_who_left_many_tracklets_is_found_in_all_of_them():
    footage = Footage(20).only(range(20), [0] * 12 + list(range(1, 20)))
    footage.features += np.random.default_rng(0).normal(0, 0.4, (len(footage.people), 1, 64))
    [ranking] = footage.rankings(footage.matcher(), [0])
    assert (footage.people[ranking.gallery[:12]] == 0).all()
    assert (ranking.decisions[:12] != Action.DIFFERENT).all()


def test_being_stricter_only_turns_same_into_unsure():
    footage = Footage(45, nuisance=0.4).only(range(30), range(15, 45))
    matcher = footage.matcher()
    lax, usual, strict = (
        firsts(footage, footage.rankings(matcher, strictness=each))[2] for each in (-3, 0, 3)
    )
    assert sum(lax == Action.SAME) > sum(usual == Action.SAME) > sum(strict == Action.SAME)
    assert set(strict[strict != usual]) == {Action.UNSURE}
    assert set(usual[strict != usual]) == {Action.SAME}


@pytest.mark.parametrize(
    ("profile", "strictness"), [("default", 4.5), ("default", float("nan")), ("paper", 1)]
)
def test_a_strictness_that_cannot_apply_is_refused(profile, strictness):
    with pytest.raises(RlguiError, match=r"[Ss]trictness"):
        check_strictness(Profile(profile), strictness)


@pytest.mark.parametrize(("effort", "strictness"), [(0.5, 0), (0, 2), (1, -2)])
def test_the_highest_bar_is_the_decision_at_every_step(effort, strictness):
    footage = Footage(30, noise=2, nuisance=0.4).only(range(20), range(10, 30))
    rankings = footage.rankings(footage.matcher(), effort=effort, strictness=strictness)
    for each in rankings:
        for steps, decision in zip(each.episodes, each.decisions, strict=True):
            assert steps["q"].argmax(1).tolist() == [Action.UNSURE] * (len(steps) - 1) + [decision]
    assert {*np.concatenate([each.decisions for each in rankings])} >= {0, 1}


def test_the_bars_are_a_probability_whatever_the_features_scale():
    chances, rights = [], []
    for seed in range(8):
        footage = Footage(45, nuisance=0.5, seed=seed).only(range(30), range(15, 45))
        footage.features *= 1000.0 ** (seed % 3 - 1)
        rankings = footage.rankings(footage.matcher())
        chances += [(1 + each.episodes[0]["q"][-1, Action.SAME]) / 2 for each in rankings]
        rights += list(firsts(footage, rankings)[1])
    errors = np.bincount(np.digitize(chances, [0.2, 0.4, 0.6, 0.8]), np.subtract(rights, chances))
    assert np.abs(errors).sum() / len(rights) < 0.1
    assert 0.1 < np.mean(rights) < 0.5


def test_a_querys_own_copy_in_the_gallery_is_no_rival():
    footage = Footage(30, nuisance=0.2)
    footage.features = np.concatenate([footage.features, footage.features[:30]])
    footage.cameras = np.r_[footage.cameras, [1] * 30]
    matcher = replace(footage.matcher(), originals={60 + at: at for at in range(30)})
    said = [dict(zip(e.gallery, e.decisions, strict=True)) for e in footage.rankings(matcher)]
    for other in (30, 60):
        assert np.mean([each[other + at] == Action.SAME for at, each in enumerate(said)]) > 0.9


def test_an_untrained_agent_learns_from_simulated_sites():
    seen, unseen = ([e for at in range(24) for e in examples_of((seed, at))] for seed in (1, 2))
    small = [each for each in seen if len(each.cameras) < 70]

    def error(networks):
        early = (np.ones(len(each.same), int) for each in unseen)
        return sum(_loss(*networks, *each).item() for each in zip(unseen, early, strict=True))

    assert error(train_on(small, 60, 0)) < 0.4 * error(train_on(small, 1, 0))


def test_the_benchmark_tests_held_out_people_beside_its_peers(tmp_path, workspace):
    footage = Footage(48, nuisance=0.2, frames=8)
    for rows, person, camera in zip(footage.features, footage.people, footage.cameras, strict=True):
        (tmp_path / f"own/{person}").mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / f"own/{person}/{camera}.npy", rows)
    trial = Trial(tmp_path / "own", 0, CPU, workspace, Results(), encoder="arrays")
    splits = (split_by_half(trial, half) for half in (People.HELD_OUT, People.TUNING))
    tested, tuned_on = ({clip.person for clip in split.query} for split in splits)
    assert (len(tested), len(tuned_on), tested & tuned_on) == (24, 24, set())
    finish(open_set.absent(trial))
    nobody, everybody = (trial.results.tables[f"arrays, {case} absent"] for case in ("all", "none"))
    ours, mutual = (
        nobody[row]["Absent called same"] for row in ("rlgui, strictness 0", "Mutual best match")
    )
    assert ours < mutual
    assert everybody["A tuned threshold"]["Right match called same"][0] > 0.8
