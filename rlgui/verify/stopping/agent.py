"""The DQN that ends episodes, and the sequential rule beside it."""

from functools import cache
from importlib.resources import files

import numpy as np
import torch

from rlgui.arrays import Floats, packaged
from rlgui.protocol.verify.episodes import BOUND, Episode, EpisodeAction, EpisodeStep, evidence
from rlgui.verify.stopping.network import MOST, StoppingNetwork, states

PRETRAINED = files("rlgui.verify.stopping") / "pretrained.npz"


def look(episode: Episode, row: int, sample: int, margin: float) -> Episode:
    """The episode with one more sample. If the DQN decides, its highest Q-value is the verdict."""
    margins = [*episode.margins, min(max(margin, -MOST), MOST)]
    q_values = tuple(round(q, 5) for q in q_values_of(episode, margins).tolist())
    verdict = (
        EpisodeAction(int(np.argmax(q_values))) if episode.by_dqn else _by_rule(episode, margins)
    )
    return episode._replace(
        looks=(*episode.looks, EpisodeStep(row, margins[-1], q_values, verdict, sample))
    )


def refuse(episode: Episode, row: int, sample: int) -> Episode:
    """For a sample that must be rejected, whatever came before it. No other verdict is right."""
    last = EpisodeStep(row, MOST, (-1.0, 1.0, -1.0), EpisodeAction.REJECT, sample)
    return episode._replace(looks=(*episode.looks, last), refused=True)


def q_values_of(episode: Episode, margins: list[float]) -> Floats:
    """Of each verdict after these margins, in an episode with the course's limit and background."""
    background = (
        np.array([each]) for each in (episode.limit, episode.failures, episode.references)
    )
    latest = states(np.array([margins]), *background)[:, -1]
    with torch.no_grad():
        return np.asarray(shipped_network()(torch.from_numpy(latest))[0].numpy())


def _by_rule(episode: Episode, margins: list[float]) -> EpisodeAction:
    weight = evidence(margins)
    if abs(weight) < BOUND and len(margins) < episode.limit:
        return EpisodeAction.UNSURE
    return EpisodeAction.ACCEPT if weight < 0 else EpisodeAction.REJECT


@cache
def shipped_network() -> StoppingNetwork:
    """It stays on the CPU, where so small a network is quickest and decides alike everywhere."""
    with torch.random.fork_rng(devices=[]):
        network = StoppingNetwork()
    network.load_state_dict(
        {name: torch.tensor(each) for name, each in packaged(PRETRAINED).items()}
    )
    return network
