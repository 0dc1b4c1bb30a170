import numpy as np
import pytest
import torch
from helpers import CPU, Crowd

from rlgui.dqn.device import choose_device
from rlgui.dqn.learner import Learner
from rlgui.dqn.replay import ReplayMemory, Transitions
from rlgui.errors import RlguiError
from rlgui.protocol.dqn import Device, DqnSettings
from rlgui.verify.profiles import new_verifier

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def tabular(states, **settings):
    """On one-hot states, the weights are the table of Q-values."""
    return Learner(
        lambda: torch.nn.Linear(states, 2, bias=False), (states,), DqnSettings(**settings), CPU, 0
    )


def test_equations_7_and_8():
    learner = tabular(2, discount=0.5, optimiser="sgd", learning_rate=0.1, batch_size=1)
    learner.load_weights({"weight": np.array([[1, 2], [0, 4]], np.float32)})
    with torch.no_grad():
        learner.network.weight[1, 1] = 100  # θ differs from θ⁻, and must not be bootstrapped from
    learner.replay.add(Transitions([[1, 0]], [0], [1], [[0, 1]], [0]))
    # l = 1 + 0.5·max(2, 4) = 3 and Q = 1, so the loss is 4 and the step is 0.1·2·(3 − 1).
    assert learner.update() == pytest.approx(4)
    assert learner.weights()["weight"] == pytest.approx(np.array([[1.4, 2], [0, 100]]))


def test_an_ended_episode_has_no_future():
    learner = tabular(2, batch_size=1)
    learner.load_weights({"weight": np.array([[1, 2], [0, 4]], np.float32)})
    learner.replay.add(Transitions([[1, 0]], [0], [-1], [[0, 1]], [1]))
    assert learner.update() == pytest.approx(4)


def test_the_target_is_replaced_every_c_steps():
    learner = tabular(2, target_every=3)
    learner.replay.add(Transitions([[1, 0]], [0], [5], [[0, 1]], [0]))
    equal = []
    for _ in range(6):
        learner.update()
        equal.append(torch.equal(learner.target.weight, learner.network.weight))
    assert equal == [False, False, True] * 2


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
def test_it_learns_to_wait_for_a_discounted_reward(optimiser):
    """Action 0 ends with 0.3; action 1 moves along a chain of three, whose end pays 1."""
    learner = tabular(3, discount=0.9, learning_rate=0.05, target_every=10, optimiser=optimiser)
    eye = np.eye(3)
    learner.replay.add(Transitions(eye, [0] * 3, [0.3] * 3, eye, [1] * 3))
    learner.replay.add(Transitions(eye, [1] * 3, [0, 0, 1], np.roll(eye, -1, 0), [0, 0, 1]))
    for _ in range(800):
        learner.update()
    assert learner.q_values(eye) == pytest.approx(
        np.array([[0.3, 0.81], [0.3, 0.9], [0.3, 1]]), abs=0.02
    )


def test_exploration_falls_from_its_start_to_its_end():
    learner = tabular(2, epsilon_start=1, epsilon_end=0.2, epsilon_updates=10)
    q_values = np.tile([1.0, 0.0], (5000, 1))
    for learner.updates, epsilon in ((0, 1), (5, 0.6), (99, 0.2)):
        assert learner.explore(q_values).mean() == pytest.approx(epsilon / 2, abs=0.03)


def test_replay_keeps_the_latest():
    replay = ReplayMemory(4, (1,), CPU)
    for first in (0, 3):
        numbers = np.arange(first, first + 3)
        replay.add(Transitions.ongoing(numbers[:, None], numbers, numbers, numbers[:, None]))
    assert set(replay.sample(200, np.random.default_rng(0)).actions.tolist()) == {2, 3, 4, 5}


def test_a_missing_device_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(RlguiError, match="no cuda device"):
        choose_device(Device.CUDA)


def test_auto_takes_a_gpu_that_works(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert choose_device(Device.AUTO).type == "cuda"


@needs_cuda
@pytest.mark.parametrize("profile", ["default", "paper"])
def test_cuda_agrees_with_the_cpu(profile):
    updates = []
    for device in (CPU, torch.device("cuda")):
        crowd = Crowd()
        verifier = crowd.verifier(4, device, profile=profile)
        updates.append([verifier.learn(*claim) for claim in crowd.claims(4, 2)])
    assert next(verifier.learner.network.parameters()).is_cuda
    assert updates[1][0].plan.q_values == pytest.approx(updates[0][0].plan.q_values, abs=1e-2)
    assert updates[1][1].loss == pytest.approx(updates[0][1].loss, rel=0.1)
    on_cpu = new_verifier(crowd.width, verifier.settings, CPU)
    on_cpu.restore(verifier.state())
    assert on_cpu.learner.updates == 2
