"""Learns a model from labelled tracklets."""

import numpy as np
import torch

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import GALLERY, QUERY, ReidSettings
from rlgui.reid.context import context_of
from rlgui.reid.default_agent import DefaultAgent, pretrained_agent
from rlgui.reid.lineup import Crowd, Lineup
from rlgui.reid.model import Model, new_agent, new_space
from rlgui.reid.space import Scatter, fit_scatter
from rlgui.reid.training.agent import TrainingPairs, train_agent
from rlgui.reid.training.practice import practise

LEAST_PEOPLE = 4

ROUNDS = 30
_WORLD_PEOPLE, _LINEUP_PEOPLE, _DEALS = 256, 100, 3
_POSSIBLE = -4.0  # log odds


def cameras_of(people: Ints) -> Ints:
    """Each person's n-th tracklet is taken to be from camera n; little is lost if it is not."""
    return np.array([np.sum(people[:index] == person) for index, person in enumerate(people)])


def train(
    tracklets: list[Floats], people: Ints, settings: ReidSettings, device: torch.device
) -> Job[Model]:
    if settings.profile == Profile.PAPER:
        scatter, worlds = yield from learn_metric(tracklets, people, settings)
        agent = new_agent(settings, worlds[0].query.points.shape[-1], None, device)
        yield from labelled("Training the agent", train_agent(agent, worlds, ROUNDS, settings.seed))
        return Model(settings, scatter, agent.learner.weights())
    cameras, rng = cameras_of(people), np.random.default_rng(settings.seed)
    start, lessons = pretrained_agent(settings, device), []
    for done, fold in enumerate(np.array_split(rng.permutation(people[cameras == 1]), 2)):
        # On people that the metric was fitted to, the agent would find every pair easy.
        rest = np.flatnonzero(~np.isin(people, fold))
        taught = fit_scatter([tracklets[at] for at in rest], cameras[rest], people[rest])
        for pair in _camera_pairs(people, cameras, fold[:_LINEUP_PEOPLE]) * _DEALS:
            yield Progress("Training the agent", (done + 0.5) / 2)
            # Nor may it learn that everyone passes both cameras.
            first, second = (
                rng.choice(each, rng.integers(len(each) // 3, len(each)) + 1, False)
                for each in pair
            )
            lessons.append(_lesson(start, tracklets, people, (first, second), taught))
    states, same = map(np.concatenate, zip(*lessons, strict=True))
    agent = (yield from practise(start, states, same)) if len(same) else start
    return Model(settings, fit_scatter(tracklets, cameras, people), agent.learner.weights())


def learn_metric(
    tracklets: list[Floats], people: Ints, settings: ReidSettings
) -> Job[tuple[Scatter, list[TrainingPairs]]]:
    """Returns the metric, and the footage under it for the paper's agent to practise on."""
    cameras = cameras_of(people)
    yield Progress("Learning the metric", 0)
    scatter = fit_scatter(tracklets, cameras, people)
    paired = np.random.default_rng(settings.seed).permutation(people[cameras == 1])
    worlds: list[TrainingPairs] = []
    for pair in _camera_pairs(people, cameras, paired[:_WORLD_PEOPLE]):
        yield Progress("Learning the metric", 0.5)
        both, sides = _side_by_side(pair)
        features = [tracklets[at] for at in both]
        space = new_space(Profile.PAPER, features, sides, scatter)
        worlds.append(TrainingPairs.of(features, sides, people[both], space))
    return scatter, worlds


def _camera_pairs(people: Ints, cameras: Ints, chosen: Ints) -> list[tuple[Ints, Ints]]:
    """The chosen people's tracklets in each camera and the next, where two people are in both."""
    seen = [np.flatnonzero((cameras == at) & np.isin(people, chosen)) for at in np.unique(cameras)]
    seen = [tracklets for tracklets in seen if len(tracklets) > 1]
    return list(zip(seen, seen[1:] + seen[:1], strict=True))


def _side_by_side(pair: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
    return np.concatenate(pair), np.repeat([QUERY, GALLERY], list(map(len, pair)))


def _lesson(
    agent: DefaultAgent,
    tracklets: list[Floats],
    people: Ints,
    pair: tuple[Ints, Ints],
    taught: Scatter,
) -> tuple[Floats, Bools]:
    """Returns the last states of the pairs that the agent thinks possible, and which are true."""
    both, sides = _side_by_side(pair)
    features = [tracklets[at] for at in both]
    space = new_space(Profile.DEFAULT, features, sides, taught)
    means = space.reduce(np.array([rows.mean(0) for rows in features]), sides)
    crowd = Crowd.of(means, np.array(list(map(len, features))), sides, space, space.whitening())
    first, second = np.nonzero(sides[:, None] < sides)
    context = context_of(Lineup(crowd, np.arange(len(both))), first, second)
    states = agent.final_states(context, first, second)
    possible = agent.log_odds(states) > _POSSIBLE
    return states[possible], (people[both[first]] == people[both[second]])[possible]
