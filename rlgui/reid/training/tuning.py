"""Learns a model from frames: the backbone first, then the agent, then if asked both at once."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rlgui.arrays import Floats, Ints, Pixels
from rlgui.dqn.replay import Transitions
from rlgui.jobs import Job, labelled
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.episode import Pairs, Rollout, Side
from rlgui.reid.model import Model
from rlgui.reid.paper_agent import WIDTH, PaperAgent
from rlgui.reid.space import Metric, fixed_space
from rlgui.reid.training.agent import transitions
from rlgui.reid.training.backbone import Backbone, fine_tune
from rlgui.reid.training.model import cameras_of, train

_EPISODES = 4
_LEARNING_RATE = 1e-4


def train_end_to_end(
    agent: PaperAgent,
    backbone: Backbone,
    tracklets: list[Pixels],
    labels: tuple[Ints, Ints],
    space: Metric,
    steps: int,
) -> Iterator[float]:
    """Yields each step's loss. `labels` are each tracklet's person and camera.

    Stored states would go stale as the backbone moves, so each step plays its episodes anew.
    """
    (people, cameras), learner, length = labels, agent.learner, agent.settings.max_steps
    rng = np.random.default_rng(agent.settings.seed)
    centres, projection = (
        torch.tensor(array, dtype=torch.float32, device=backbone.device)
        for array in (space.centres[cameras], space.basis @ space.whitening())
    )
    optimiser = torch.optim.SGD(
        [*learner.network.parameters(), *backbone.tuned], _LEARNING_RATE, momentum=0.9
    )
    same, lengths = np.arange(_EPISODES) % 2 == 0, np.full(_EPISODES, length)
    for step in range(1, steps + 1):
        drawn = np.transpose([_draw_pair(people, one, rng) for one in same])
        frames = np.array([[rng.choice(tracklets[at], length) for at in side] for side in drawn])
        features = functional.normalize(backbone(frames), dim=-1)
        points = (features - centres[torch.tensor(drawn), None]) @ projection
        pairs = Pairs(*(Side(side, lengths) for side in points.detach().cpu().numpy()))
        episode = agent.unroll(pairs)
        _, actions, *rest = transitions(agent, pairs, same, episode)
        states = differentiable_states(points, episode).flatten(0, 1)
        # In single precision before they cross, since MPS has no other.
        numbers = (
            torch.tensor(np.asarray(each, np.float32), device=backbone.device) for each in rest
        )
        taken = torch.tensor(actions, device=backbone.device)
        loss = learner.loss(Transitions(states, taken, *numbers))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        if step % learner.settings.target_every == 0:
            learner.replace_target()
        yield loss.item()


def differentiable_states(points: Tensor, episode: Rollout) -> Tensor:
    """Returns a rollout's states from its (sides, episodes, steps, width) points.

    As in the paper, no gradient passes through the weights or the three statistics.
    """

    def constant(values: Floats) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=points.device)

    query, gallery = functional.normalize(points, dim=-1)
    observed, weights = (query - gallery).abs(), constant(episode.weights)[..., None]
    means = (weights * observed).cumsum(1) / weights.cumsum(1).clamp(min=1e-12)
    history = torch.cat([observed[:, :1], means[:, :-1]], 1)
    return torch.cat([observed, history, constant(episode.states[..., -3:])], -1)


def _draw_pair(people: Ints, same: bool, rng: np.random.Generator) -> Ints:
    person = rng.choice(np.flatnonzero(np.bincount(people) > 1))
    own = rng.permutation(np.flatnonzero(people == person))
    return own[:2] if same else np.array([own[0], rng.choice(np.flatnonzero(people != person))])


class Examples(NamedTuple):
    tracklets: list[Pixels]
    people: Ints


def train_on_frames(
    backbone: Backbone, examples: Examples, settings: ReidSettings, steps: int
) -> Job[Model]:
    """Tunes `backbone`, and then trains on its fixed features."""
    losses = fine_tune(backbone, *examples, steps, settings.seed)
    yield from counted("Fine-tuning the encoder", losses, steps)
    features = yield from backbone.features(examples.tracklets)
    return (yield from train(features, examples.people, settings, backbone.device))


def join_training(backbone: Backbone, examples: Examples, model: Model, steps: int) -> Job[Model]:
    """Goes on with `backbone` and a paper model's agent together. The metric stays."""
    cameras = cameras_of(examples.people)
    features = yield from backbone.features(examples.tracklets)
    space = fixed_space(features, cameras, model.scatter, WIDTH)
    agent = PaperAgent(model.settings, len(space.within), backbone.device)
    agent.learner.load_weights(model.weights)
    labels = examples.people, cameras
    losses = train_end_to_end(agent, backbone, examples.tracklets, labels, space, steps)
    yield from counted("Training end to end", losses, steps)
    return replace(model, weights=agent.learner.weights())


def counted(task: str, losses: Iterator[float], steps: int) -> Job[None]:
    return labelled(task, (done / steps for done, _ in enumerate(losses, 1)))
