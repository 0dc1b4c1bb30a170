"""The DQN that ends episodes, and the sequential rule beside it."""

from functools import cache
from importlib.resources import files

import numpy as np
import torch
from torch import nn

from rlgui.arrays import Floats, Ints, packaged
from rlgui.protocol.verify.episodes import BOUND, Episode, EpisodeAction, EpisodeStep, evidence
from rlgui.verify.networks import summary_network

STATE_SIZE = 12
MOST = 12.0  # of one sample's margin
_HIDDEN = 64
_IS_LAST = -1  # the state's place for whether no more samples are allowed
PRETRAINED = files("rlgui.verify.stopping") / "pretrained.npz"


def states(margins: Floats, limits: Ints, failures: Ints, references: Ints) -> Floats:
    """(episodes, samples, STATE_SIZE): after each sample, from those up to it."""
    count = np.broadcast_to(np.arange(1, margins.shape[1] + 1), margins.shape)
    mean, left = margins.cumsum(1) / count, limits[:, None] - count
    spread = np.sqrt(((margins**2).cumsum(1) / count - mean**2).clip(0))
    state = np.empty((STATE_SIZE, *margins.shape), np.float32)
    state[0], state[1], state[2] = mean / 4, mean * np.sqrt(count) / 6, np.tanh(mean / 2)
    state[3] = np.minimum.accumulate(margins, 1) / 6
    state[4] = np.maximum.accumulate(margins, 1) / 6
    state[5], state[6], state[7] = spread / 3, 1 / count, 1 / (1 + left.clip(0))
    state[8], state[9] = failures[:, None] > 0, failures[:, None] > 1
    state[10], state[_IS_LAST] = 5 / references[:, None].clip(5), left <= 0
    return state.transpose(1, 2, 0)


class StoppingNetwork(nn.Module):
    """A right verdict earns 1 and a wrong one −1, so its Q-values are squashed to that range.

    Whether to go on turns on thousandths near the ends of it, which a linear output cannot resolve.
    """

    def __init__(self) -> None:
        super().__init__()
        self.layers = summary_network(STATE_SIZE, _HIDDEN, len(EpisodeAction))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        q_values = torch.tanh(self.layers(states))
        is_unsure = (
            torch.arange(len(EpisodeAction), device=states.device) == EpisodeAction.UNSURE.value
        )
        return q_values.masked_fill((states[:, _IS_LAST, None] > 0) & is_unsure, -1.0)


def look(episode: Episode, row: int, sample: int, margin: float) -> Episode:
    """Returns the episode with one more sample.

    If the DQN decides, its highest Q-value is the verdict.
    """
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
    """Returns the Q-value of each action after these margins, under the episode's limit."""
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
