"""Learns a model from labelled tracklets."""

import numpy as np
import torch

from rlgui.arrays import Floats, Ints
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.default_agent import pretrained_weights
from rlgui.reid.model import Model, new_agent, new_space
from rlgui.reid.space import Scatter, fit_scatter
from rlgui.reid.training.agent import TrainingPairs, train_agent

LEAST_PEOPLE = 4

ROUNDS = {Profile.DEFAULT: 20, Profile.PAPER: 30}
_WORLD_PEOPLE = 256


def cameras_of(people: Ints) -> Ints:
    """Each person's n-th tracklet is taken to be from camera n; little is lost if it is not."""
    return np.array([np.sum(people[:index] == person) for index, person in enumerate(people)])


def train(
    tracklets: list[Floats], people: Ints, settings: ReidSettings, device: torch.device
) -> Job[Model]:
    scatter, worlds = yield from learn_metric(tracklets, people, settings)
    start = None if settings.profile == Profile.PAPER else pretrained_weights()
    agent = new_agent(settings, worlds[0].query.points.shape[-1], start, device)
    shares = train_agent(agent, worlds, ROUNDS[settings.profile], settings.seed)
    yield from labelled("Training the agent", shares)
    return Model(settings, scatter, agent.learner.weights())


def learn_metric(
    tracklets: list[Floats], people: Ints, settings: ReidSettings
) -> Job[tuple[Scatter, list[TrainingPairs]]]:
    """Returns the metric, and the footage under it for an agent to practise on."""
    cameras = cameras_of(people)
    yield Progress("Learning the metric", 0)
    scatter = fit_scatter(tracklets, cameras, people)
    paper = settings.profile == Profile.PAPER
    paired = np.random.default_rng(settings.seed).permutation(people[cameras == 1])
    worlds: list[TrainingPairs] = []
    folds = [paired] if paper else np.array_split(paired, 2)
    for done, fold in enumerate(folds):
        taught = scatter
        if not paper:
            # On people that the metric was fitted to, the agent would find every pair easy.
            rest = np.flatnonzero(~np.isin(people, fold))
            taught = fit_scatter([tracklets[at] for at in rest], cameras[rest], people[rest])
        for pair in _camera_pairs(people, cameras, fold[:_WORLD_PEOPLE]):
            yield Progress("Learning the metric", (done + 0.5) / len(folds))
            worlds.append(_world(tracklets, people, pair, settings.profile, taught))
    return scatter, worlds


def _camera_pairs(people: Ints, cameras: Ints, chosen: Ints) -> list[tuple[Ints, Ints]]:
    """The chosen people's tracklets in each camera and the next, where two people are in both."""
    seen = [np.flatnonzero((cameras == at) & np.isin(people, chosen)) for at in np.unique(cameras)]
    seen = [tracklets for tracklets in seen if len(tracklets) > 1]
    return list(zip(seen, seen[1:] + seen[:1], strict=True))


def _world(
    tracklets: list[Floats],
    people: Ints,
    pair: tuple[Ints, Ints],
    profile: Profile,
    taught: Scatter,
) -> TrainingPairs:
    both = np.concatenate(pair)
    features, sides = [tracklets[at] for at in both], np.repeat([0, 1], list(map(len, pair)))
    return TrainingPairs.of(
        features, sides, people[both], new_space(profile, features, sides, taught)
    )
