"""Trains the default agent and its context on simulated sites, and on nothing else.

`python -m rlgui.reid.training.pretraining` rewrites the weights that ship with the package.
"""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from rlgui.arrays import Bools, Floats, Ints
from rlgui.dqn.learner import weights_of
from rlgui.protocol.reid.settings import FRAMES, ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.reid import context, default_agent
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.context import CONTEXT, ContextNetwork
from rlgui.reid.default_agent import QNetwork, readings, states_of
from rlgui.reid.episode import unit
from rlgui.reid.lineup import MOST_MEMBERS, Crowd, Lineup
from rlgui.reid.space import fit_space
from rlgui.reid.training.simulated_sites import SimulatedSite, simulated_site

_PAIRS, _CALIBRATED_ON, _SITES_A_STEP, _THREADS = 400, 512, 6, 2
_SHARE_WITH_ANSWERS, _USUAL_MEMBERS = 0.4, 70
_LEARNING_RATE, _WEIGHT_DECAY, _WARM_UP = 6e-3, 0.02, 0.03
_EARLY_WEIGHT, _WAITING_WEIGHT, _LEAST_STAKES = 0.5, 2.0, 0.02

Networks: TypeAlias = tuple[ContextNetwork, QNetwork]


class Example(NamedTuple):
    """It holds one lineup, and some of its pairs with their episodes and the truth."""

    features: Floats
    cameras: Ints
    one_view: Bools
    first: Ints
    second: Ints
    readings: Floats  # (pairs, steps, features)
    limits: Ints
    same: Bools
    weights: Floats  # make up for the pairs that were not drawn, so that the odds stay true


def pretrain(sites: int = 14_000, steps: int = 11_000, seed: int = 0) -> Networks:
    with ProcessPoolExecutor(_THREADS) as pool:
        seeds = [(seed, site) for site in range(sites)]
        examples = list(chain.from_iterable(pool.map(examples_of, seeds, chunksize=50)))
    return train_on(examples, steps, seed)


def train_on(examples: list[Example], steps: int, seed: int) -> Networks:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    networks = ContextNetwork(), QNetwork(ReidSettings().unsure_reward)
    weights = [each for network in networks for each in network.parameters()]
    optimiser = torch.optim.AdamW(
        weights, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
    )
    # A large lineup takes much longer, and so is drawn less often.
    chances = np.array([min(_USUAL_MEMBERS / len(each.cameras), 1) for each in examples]) ** 0.7

    def gradients(example: Example, at: Ints) -> tuple[Tensor, ...]:
        return torch.autograd.grad(_loss(*networks, example, at) / _SITES_A_STEP, weights)

    with ThreadPoolExecutor(_THREADS) as pool:
        for step, drawn in enumerate(
            rng.choice(len(examples), (steps, _SITES_A_STEP), p=chances / chances.sum())
        ):
            batch = sorted((examples[at] for at in drawn), key=lambda each: -len(each.cameras))
            early = [rng.geometric(0.2, len(each.same)).clip(max=FRAMES - 1) for each in batch]
            for weight, parts in zip(
                weights, zip(*pool.map(gradients, batch, early), strict=True), strict=True
            ):
                weight.grad = torch.stack(parts).sum(0)
            nn.utils.clip_grad_norm_(weights, 1.0)
            share = (step + 1) / (steps + 1)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(share / _WARM_UP, 1 - share)
            optimiser.step()
    return networks


def _loss(lineups: ContextNetwork, agent: QNetwork, example: Example, early: Ints) -> Tensor:
    """Both verdicts' rewards are known at every step, so they are fitted as one probability.

    Waiting is fitted by Q-learning, to the value of the next step.
    """
    places = map(
        torch.as_tensor, (example.cameras, example.one_view, example.first, example.second)
    )
    rows = lineups(torch.as_tensor(example.features).float(), *places)
    steps = np.stack([np.full_like(early, FRAMES), early, early + 1])
    read, left = (
        example.readings[np.arange(len(early)), steps - 1],
        (example.limits - steps).clip(0),
    )
    blank = torch.as_tensor(states_of(read, np.zeros(CONTEXT), left))
    states = torch.cat([blank[..., : read.shape[-1]], rows.expand(3, -1, -1), blank[..., -1:]], -1)
    log_odds, same = agent.log_odds(states), torch.as_tensor(example.same).float().expand(2, -1)
    verdicts = nn.functional.binary_cross_entropy_with_logits(log_odds[:2], same, reduction="none")
    now, then = agent.q_values(states[1:].detach(), log_odds[1:].detach())
    target = ReidSettings().unsure_reward + then.detach().amax(-1)
    # Where the agent is nearly sure, little is at stake, and a small error changes what it does.
    stakes = 1 - now[:, Action.SAME].detach().abs() + _LEAST_STAKES
    waiting = (now[:, Action.UNSURE] - target).square() / stakes * torch.as_tensor(left[1] > 0)
    losses = verdicts[0] + _EARLY_WEIGHT * verdicts[1] + _WAITING_WEIGHT * waiting
    return torch.dot(losses, torch.as_tensor(example.weights))


def examples_of(seed: tuple[int, int]) -> list[Example]:
    rng = np.random.default_rng(seed)
    site = simulated_site(rng)
    count = len(site.people)
    sample = np.union1d(
        np.arange(count)[:: count // _CALIBRATED_ON + 1],
        np.unique(site.cameras, return_index=True)[1],
    )
    space = fit_space([site.tracklets[at] for at in sample], site.cameras[sample], None)
    whitening = space.whitening()
    frames = [space.reduce(*each) for each in zip(site.tracklets, site.cameras, strict=True)]
    means = np.array([each.mean(0) for each in frames])
    crowd = Crowd.of(means, site.lengths, site.cameras, space, whitening)
    crowd = replace(
        crowd, videos=np.where(np.isnan(site.spans[:, 0]), -1, site.cameras), spans=site.spans
    )
    focuses = [np.arange(count)]
    if count > MOST_MEMBERS:
        focuses = [rng.choice(count, rng.choice([1, 4, 20]), replace=False) for _ in range(3)]
    return [_example(rng, site, crowd, frames, whitening, focus) for focus in focuses]


def _example(
    rng: np.random.Generator,
    site: SimulatedSite,
    crowd: Crowd,
    frames: list[Floats],
    whitening: Floats,
    focus: Ints,
) -> Example:
    members = crowd.around(focus)
    first, second = np.triu_indices(len(members), 1)
    wanted = np.isin(members[first], focus) | np.isin(members[second], focus)
    first, second, people = first[wanted], second[wanted], site.people[members]
    same, directions = people[first] == people[second], crowd.directions[members]
    hardness = np.exp(1.2 * (directions @ directions.T)[first, second] / crowd.spread - 2.2)
    answers = rng.integers(1, len(members) // 4 + 2) if rng.random() < _SHARE_WITH_ANSWERS else 0
    asked = rng.choice(
        len(same), answers, p=(chances := hardness.clip(max=2).astype(float)) / chances.sum()
    )
    given = (Constraint.on_pair(members[first[at]], members[second[at]], same[at]) for at in asked)
    lineup = Lineup(crowd, members, Constraints(len(site.people), given))
    chances = (
        np.where(same, 1, hardness.clip(0.04, 1)) * ~np.logical_or(*lineup.settled)[first, second]
    )
    chances *= min(_PAIRS / max(chances.sum(), 1), 1)
    drawn = rng.random(len(same)) < chances
    first, second, same, weights = first[drawn], second[drawn], same[drawn], 1 / chances[drawn]

    steps, lengths = np.arange(FRAMES) + 1, crowd.lengths[members]
    ends = np.minimum(steps, lengths[:, None])
    sums = [
        (frames[at] @ whitening).cumsum(0)[end - 1] for at, end in zip(members, ends, strict=True)
    ]
    pooled = np.array(sums) / ends[..., None].astype(np.float32)
    sizes, pooled = np.linalg.norm(pooled, axis=2), unit(pooled)
    cosines = np.einsum("ptk,ptk->pt", pooled[first], pooled[second])
    both = lengths[first, None], lengths[second, None]
    return Example(
        features=lineup.features().astype(np.float16),
        cameras=lineup.cameras,
        one_view=lineup.one_view(),
        first=first,
        second=second,
        readings=readings(crowd, cosines, (sizes[first], sizes[second]), both, steps).astype(
            np.float16
        ),
        limits=np.maximum(*both)[:, 0].clip(max=FRAMES),
        same=same,
        weights=(weights / (weights @ same + len(focus))).astype(np.float32),
    )


def save(networks: Networks) -> None:
    for network, path in zip(networks, (context.PRETRAINED, default_agent.PRETRAINED), strict=True):
        np.savez(str(path), allow_pickle=False, **weights_of(network))


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    save(pretrain())
