import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from footage import draw, matched
from helpers import CPU, AsMps

from rlgui.engine.cameras.training import Tuning, open_backbone, train_model
from rlgui.jobs import finish
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.episode import Pairs, Side
from rlgui.reid.paper_agent import PaperAgent
from rlgui.reid.space import Metric
from rlgui.reid.training import model as training
from rlgui.reid.training import tuning
from rlgui.reid.training.backbone import (
    fine_tune,
    large_margin_softmax,
    pairwise_loss,
    triplet_loss,
)

PAPER = ReidSettings(Profile.PAPER, max_steps=2)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def at_angles(*degrees):
    return torch.tensor([[math.cos(math.radians(d)), math.sin(math.radians(d))] for d in degrees])


@pytest.mark.parametrize(("degrees", "psi"), [(20, 0.5), (80, 0.5 - 2), (140, 0.5 - 4)])
def test_large_margin_softmax_by_hand(degrees, psi):
    own, other = 2 * math.cos(math.radians(degrees)), 2 * math.sin(math.radians(degrees))
    hardened = (3 * own + 2 * psi) / 4
    loss = large_margin_softmax(2 * at_angles(degrees), at_angles(0, 90), torch.tensor([0]), 3)
    assert loss.item() == pytest.approx(math.log(1 + math.exp(other - hardened)), rel=1e-4)


def test_pairwise_and_triplet_losses_by_hand():
    # Squared distances: 2 within the person, and from the stranger 0 and 2.
    features, people = at_angles(0, 90, 0), torch.tensor([0, 0, 1])
    assert pairwise_loss(features, people).item() == pytest.approx((2 + 0.5) / 2, abs=1e-3)
    assert triplet_loss(features, people).item() == pytest.approx((2.9 + 0.9) / 2)


def walkers(people, seed=0, lighting=65):
    """Each has a colour, under a lighting that differs far more from frame to frame."""
    rng = np.random.default_rng(seed)
    colours = rng.uniform(-30, 30, (people, 3))
    colours -= colours.mean(1, keepdims=True)
    shape = 2 * people, 4, 1, 1, 1
    frames = colours.repeat(2, 0)[:, None, None, None] + rng.uniform(
        125 - lighting, 125 + lighting, shape
    )
    return list(np.uint8(frames + np.zeros((32, 32, 1)))), np.arange(people).repeat(2)


def triplet_loss_of(backbone, tracklets, people):
    features = torch.tensor(np.concatenate(finish(backbone.features(tracklets))))
    return triplet_loss(features, torch.tensor(people.repeat(4))).item()


@pytest.mark.parametrize("bfloat16", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_fine_tuning_parts_people_that_it_never_saw(network, device, bfloat16, monkeypatch):
    precision = torch.autocast(device, torch.bfloat16, bfloat16)
    monkeypatch.setattr("rlgui.reid.training.backbone.mixed_precision", lambda _: precision)
    backbone, unseen = finish(open_backbone(str(network), torch.device(device))), walkers(8, 1)
    before, stem = triplet_loss_of(backbone, *unseen), backbone.weights()["conv1.0.weight"].copy()
    list(fine_tune(backbone, *walkers(16), steps=25, seed=0))
    assert triplet_loss_of(backbone, *unseen) < 0.8 * before
    assert (backbone.weights()["conv1.0.weight"] == stem).all()


def test_the_differentiable_state_is_the_agents_own():
    points = np.random.default_rng(0).normal(size=(2, 3, 4, 5)).astype(np.float32)
    episode = PaperAgent(PAPER, 5, CPU).unroll(Pairs(*(Side(s, np.full(3, 4)) for s in points)))
    states = tuning.differentiable_states(torch.tensor(points), episode)
    assert states.numpy() == pytest.approx(episode.states, abs=1e-5)


def test_end_to_end_training_moves_the_backbone_and_lowers_the_loss(network, monkeypatch):
    monkeypatch.setattr(tuning, "_LEARNING_RATE", 0.01)
    backbone, (tracklets, people) = finish(open_backbone(str(network), CPU)), walkers(4, 0, 1)
    centres = np.concatenate(finish(backbone.features(tracklets))).mean(0, keepdims=True)
    space, before = Metric(centres, np.eye(512)[:, :16], np.eye(16)), backbone.tuned[0].clone()
    labels, agent = (people, 0 * people), PaperAgent(replace(PAPER, max_steps=1), 16, CPU)
    with AsMps():
        next(tuning.train_end_to_end(agent, backbone, tracklets, labels, space, 1))
    episode = list(tuning.train_end_to_end(agent, backbone, tracklets, labels, space, 70))
    assert np.mean(episode[-15:]) < 0.6 * np.mean(episode[:10])
    assert not torch.equal(backbone.tuned[0], before)


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "ROUNDS", 1)
    cameras = draw(tmp_path, people=4, frames=2)
    for tracklet in tmp_path.glob("[ab]/*"):
        shutil.copytree(tracklet, tmp_path / "people" / tracklet.name / tracklet.parent.name)
    return cameras


def trained_in(folder, encoder, tuning=None):
    return finish(train_model(folder / "people", folder / "m", str(encoder), PAPER, CPU, tuning))[0]


@pytest.mark.usefixtures("source")
def test_a_model_keeps_only_the_encoder_that_it_uses(tmp_path, network):
    def encoders():
        return {f"./{path.name}" for path in (tmp_path / "m").glob("encoder-*")}

    for name in ("encoder-0123abcd", "encoder-notes"):
        (tmp_path / "m" / name).mkdir(parents=True)
    tuned = trained_in(tmp_path, network, Tuning(1, 0)).encoder
    assert encoders() == {tuned, "./encoder-notes"}
    trained_in(tmp_path, tmp_path / "m" / tuned)
    assert encoders() == {tuned, "./encoder-notes"}
    trained_in(tmp_path, "colour")
    assert encoders() == {"./encoder-notes"}


def test_a_tuned_model_carries_its_encoder_when_it_moves(tmp_path, network, workspace, source):
    made = trained_in(tmp_path, network, Tuning(1, 1))
    shutil.rmtree(network)
    moved = replace(source, model=(tmp_path / "m").rename(tmp_path / "moved"), encoder=None)
    session = matched(workspace, moved)
    assert (session.features.identity, len(session.queries)) == (made.encoder_identity, 4)
