"""Reads a lineup, and tells the agent what the rest of it says about each pair.

The best of fifty strangers is no typical stranger, a lookalike may have a better match elsewhere,
and two people in one picture are not one. This network has learned to weigh such things.

It gives two accounts. The early one leaves out how alike the pair itself is, so that an episode has
to read the frames. The final one reasons over all pairs in rounds, and is for when all is read.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rlgui.arrays import Floats, Ints, packaged
from rlgui.reid.lineup import CIRCUMSTANCES, EVIDENCE, Crowd, Lineup

PRETRAINED = files("rlgui.reid") / "context.npz"
ACCOUNT = 24
CONTEXT = 4 * ACCOUNT  # the early account from either side of a pair, and then the final one
_WIDTH, _HEADS, _ROUNDS = 24, 6, 3
_MOST_WEIGHT = 7.0  # in logs


class Context(NamedTuple):
    """It holds what the agent knows about some pairs before it has read their frames."""

    crowd: Crowd
    rows: Floats  # (pairs, CONTEXT)


class _EachPair(nn.Linear):
    """It maps features that lie on the first axis, where they are quickest to work on."""

    def forward(self, pairs: Tensor) -> Tensor:
        mapped = torch.addmm(self.bias[:, None], self.weight, pairs.flatten(1))
        return mapped.view(-1, *pairs.shape[1:])


def _sum_of_the_rest(weights: Tensor) -> Tensor:
    """Returns for each entry 1 plus the other entries of its row."""
    return (weights.sum(2, keepdim=True) + 1) - weights


class _Others(nn.Module):
    """It tells each pair what all the other pairs say of it, leaving out the pair's own entry."""

    def __init__(self) -> None:
        super().__init__()
        self.weights, self.values = _EachPair(_WIDTH, _HEADS), _EachPair(_WIDTH, _HEADS)

    def forward(self, pairs: Tensor, cameras: Tensor, one_view: Tensor) -> Tensor:
        others = 1 - torch.eye(len(cameras))
        weights = (_MOST_WEIGHT * torch.tanh(self.weights(pairs) / 3) - 2).exp() * others
        by_camera = weights @ cameras
        # How much a tracklet likes its partner's rivals in the partner's camera.
        rivals = (by_camera @ cameras.T - weights).log1p()
        # How much it likes those anywhere. Beside its near copy, every true match would look poor.
        anywhere = _sum_of_the_rest(weights.masked_fill(one_view, 0))
        # What those whom it likes make of its partner.
        hearsay = weights @ (self.values(pairs) * others) / _sum_of_the_rest(weights)
        # How well the tracklets of these two cameras usually find a match in each other.
        usual = (cameras / cameras.sum(0)).T @ by_camera.log1p()
        return torch.cat([rivals, anywhere.log(), hearsay, cameras @ usual @ cameras.T])


class _Account(nn.Module):
    """With no rounds, a pair's own evidence comes back to it only in a mean over its cameras."""

    def __init__(self, rounds: int) -> None:
        super().__init__()
        told = 4 * _HEADS
        self.embed = _EachPair(CIRCUMSTANCES + EVIDENCE, _WIDTH)
        self.mix = _EachPair(_WIDTH, _WIDTH)
        self.others = nn.ModuleList(_Others() for _ in range(rounds + 1))
        self.weigh = nn.ModuleList(_EachPair(_WIDTH + told, _WIDTH) for _ in range(rounds))
        self.sum_up = nn.Linear(CIRCUMSTANCES + told, ACCOUNT)

    def forward(
        self, features: Tensor, cameras: Tensor, one_view: Tensor, places: Tensor
    ) -> Tensor:
        silu = nn.functional.silu
        pairs = self.embed(features)
        pairs = pairs + self.mix(silu(pairs))
        for others, weigh in zip(self.others, self.weigh, strict=False):
            told = silu(weigh(torch.cat([pairs, others(pairs, cameras, one_view)])))
            pairs = pairs.add(told + told.transpose(1, 2), alpha=0.5)
        told = self.others[-1](pairs, cameras, one_view)
        known = torch.cat([features[:CIRCUMSTANCES], told]).flatten(1)
        rows = self.sum_up(known.index_select(1, places.flatten()).T)
        return torch.as_tensor(rows).view(len(places), 2 * ACCOUNT)


class ContextNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.early, self.final = _Account(rounds=0), _Account(_ROUNDS)

    def forward(
        self, features: Tensor, cameras: Tensor, one_view: Tensor, first: Tensor, second: Tensor
    ) -> Tensor:
        """Returns a row for each pair of the members `first` and `second`."""
        places = torch.stack([first * len(cameras) + second, second * len(cameras) + first], 1)
        given = features, nn.functional.one_hot(cameras).float(), one_view, places
        return torch.cat([self.early(*given), self.final(*given)], 1)


def context_of(lineup: Lineup, first: Ints, second: Ints) -> Context:
    """`first` and `second` are places among the lineup's members."""
    given = lineup.features(), lineup.cameras, lineup.one_view(), first, second
    with torch.no_grad():
        rows = _network()(*(torch.as_tensor(np.require(each, None, ["C", "W"])) for each in given))
    return Context(lineup.crowd, rows.numpy())


@cache
def _network() -> ContextNetwork:
    with torch.random.fork_rng(devices=[]):
        network = ContextNetwork()
    network.load_state_dict({name: torch.tensor(w) for name, w in packaged(PRETRAINED).items()})
    return network
