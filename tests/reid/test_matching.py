from itertools import product

import numpy as np
import pytest
import torch
from footage import Footage
from helpers import CPU

from rlgui.jobs import finish
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.reid.steps import Action, images_read
from rlgui.reid import feedback
from rlgui.reid.training import model as training
from rlgui.reid.training.practice import practise


def images(rankings):
    return np.mean([images_read(steps) for each in rankings for steps in each.episodes])


def trained(footage, profile, device=CPU):
    settings = ReidSettings(profile)
    return finish(training.train(list(footage.features), footage.people, settings, device))


def test_without_labels_it_ranks_as_well_as_all_frames_from_a_few():
    footage = Footage(noise=1.2)
    few, every = (footage.rankings(footage.matcher(all_frames=flag)) for flag in (False, True))
    assert footage.rank_one(few) == footage.rank_one(every) == 1
    assert footage.balanced_accuracy(few) > 0.93
    assert images(few) < 10
    assert images(every) == 40


def test_effort_trades_frames_for_accuracy():
    footage = Footage(noise=2.5)
    matcher = footage.matcher()
    low, middle, high = (footage.rankings(matcher, effort=effort) for effort in (0, 0.5, 1))
    assert images(low) < images(middle) < images(high)
    assert footage.balanced_accuracy(low) < footage.balanced_accuracy(high)


def test_an_episode_is_the_same_alone_as_in_a_batch_and_ends_when_the_agent_decides():
    matcher, gallery = Footage(noise=2).matcher(), np.arange(30, 60)
    together = [each for query in range(4) for each in finish(matcher.play(query, gallery, 1, 0.5))]
    assert len({len(steps) for steps in together}) > 2
    for (query, candidate), steps in zip(product(range(4), gallery), together, strict=True):
        [alone] = finish(matcher.play(query, np.array([candidate]), 1, 0.5))
        assert alone["q"] == pytest.approx(steps["q"], abs=1e-4)
        assert (steps["action"][:-1] == Action.UNSURE).all()
        assert steps["action"][-1] != Action.UNSURE or len(steps) == 16


def test_tracklets_of_one_frame_are_matched():
    footage = Footage(frames=1, noise=0.3)
    rankings = footage.rankings(footage.matcher())
    assert (footage.rank_one(rankings), images(rankings)) == (1, 2)


@pytest.mark.parametrize("said", [True, False])
def test_answers_move_the_agents_odds_on_other_doubtful_pairs(said):
    matcher = Footage(60, nuisance=0.8).matcher()
    agent, gallery, states = matcher.agent, np.arange(60, 120), []
    for query in range(60):
        context = finish(matcher.context(query, gallery))
        states.append(agent.final_states(context, np.full(60, query), gallery))
    states = np.concatenate(states)
    doubtful = states[np.abs(agent.log_odds(states)).argsort()[:40]]
    taught = finish(practise(agent, doubtful[::2], np.full(20, said)))
    moved = taught.log_odds(doubtful[1::2]) - agent.log_odds(doubtful[1::2])
    assert 0.2 < (moved.mean() if said else -moved.mean()) < 2


def test_labels_teach_what_varies_between_cameras():
    unseen = Footage(nuisance=1.0, seed=2)
    model = trained(Footage(60, nuisance=1.0, seed=1), Profile.DEFAULT)
    before, after = (unseen.rank_one(unseen.rankings(unseen.matcher(m))) for m in (None, model))
    assert after > max(before + 0.3, 0.9)


def test_the_papers_agent_learns():
    unseen = Footage(noise=0.5, seed=2)
    model = trained(Footage(100, noise=0.5, seed=1), Profile.PAPER)
    rankings = unseen.rankings(unseen.matcher(model))
    assert unseen.rank_one(rankings) > 0.8
    for steps in rankings[0].episodes:
        assert steps["score"] == pytest.approx(steps["q"][:, 0] - steps["q"][:, 1])


def test_answers_help_people_who_were_never_asked_about():
    footage = Footage(60, nuisance=1.0)
    first = footage.matcher()
    taught = finish(feedback.learn(first, {(query, query + 60): True for query in range(30)}))
    before, after = (footage.rankings(each, range(30, 60)) for each in (first, taught))
    assert footage.rank_one(after) > footage.rank_one(before) + 0.3
    assert taught.agent.learner.updates > 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_training_on_cuda_matches_as_well_as_on_the_cpu():
    cuda, unseen = torch.device("cuda"), Footage(seed=2)
    model = trained(Footage(seed=1), Profile.DEFAULT, cuda)
    on_gpu, on_cpu = (unseen.rankings(unseen.matcher(model, device)) for device in (cuda, CPU))
    assert unseen.rank_one(on_gpu) == unseen.rank_one(on_cpu) == 1
    assert on_gpu[0].episodes[0]["q"][0] == pytest.approx(on_cpu[0].episodes[0]["q"][0], abs=1e-2)
