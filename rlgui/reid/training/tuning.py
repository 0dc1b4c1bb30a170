"""Learns a model from frames: the backbone first, then the agent, then if asked both at once."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rlgui.arrays import Ints, Pixels
from rlgui.jobs import Job, labelled
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.model import Model
from rlgui.reid.paper_agent import WIDTH, PaperAgent
from rlgui.reid.space import fixed_space
from rlgui.reid.training.backbone import Backbone, fine_tune
from rlgui.reid.training.end_to_end import train_end_to_end
from rlgui.reid.training.model import cameras_of, train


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
