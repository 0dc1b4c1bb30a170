"""Trains the judge on simulated sites, and on nothing else.

`python -m rlgui.reid.training.judge` rewrites the weights that ship with the package.
"""

import numpy as np
import torch
from torch import nn

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job, finish
from rlgui.protocol.reid.settings import GALLERY, QUERY, ReidSettings
from rlgui.reid.calibration import FRAMES, calibration_tracklets
from rlgui.reid.default_agent import DefaultAgent
from rlgui.reid.episode import unit
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.judge import PRETRAINED, SHORTLIST
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.scale import pooled
from rlgui.reid.space import FEW_TRACKLETS, fit_scatter, fit_space
from rlgui.reid.training.simulated_sites import simulated_site

_QUERIES_PER_SITE = 32
# Every query's shortlist joins the lineup here, and only one query's does in use.
_QUERIES_PER_LARGE_SITE = 8
_FURTHER_CANDIDATES = 3
_SHARE_WITH_MODEL = 0.15
_WIDTH, _BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 64, 512, 5e-3, 0.05


def train_judge(sites: int = 12_000, steps: int = 20_000, seed: int = 0) -> nn.Module:
    rng = np.random.default_rng(seed)
    made = [simulated_pairs(rng) for _ in range(sites)]
    features, same = (torch.tensor(np.concatenate(each)) for each in zip(*made, strict=True))
    torch.manual_seed(seed)
    hidden = nn.Linear(features.shape[1], _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH), nn.SiLU()
    network = nn.Sequential(*hidden, nn.Linear(_WIDTH, 1))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, steps)
    for _ in range(steps):
        batch = torch.randint(len(same), (_BATCH,))
        log_odds = network(features[batch])[:, 0]
        loss = nn.functional.binary_cross_entropy_with_logits(log_odds, same[batch].float())
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        rates.step()
    return network


def simulated_pairs(rng: np.random.Generator) -> tuple[Floats, Bools]:
    """Returns some queries of a new site with their best candidates, and which are one person."""
    matcher, people = _simulated_matcher(rng)
    cameras = matcher.bank.cameras
    side = finish(matcher.bank.read(np.arange(len(cameras)), FRAMES))
    points, gallery = unit(pooled(side) @ matcher.whitening), np.flatnonzero(cameras == GALLERY)
    count = _QUERIES_PER_SITE if len(matcher.sample) == len(cameras) else _QUERIES_PER_LARGE_SITE
    queries = rng.permutation(np.flatnonzero(cameras == QUERY))[:count]
    further = SHORTLIST + rng.geometric(1 / (2 * SHORTLIST), _FURTHER_CANDIDATES) - 1
    ranks = np.r_[:SHORTLIST, further]
    ranked = gallery[np.argsort(-points[queries] @ points[gallery].T)]
    candidates = ranked[:, ranks[ranks < len(gallery)]]
    queries, candidates = queries.repeat(candidates.shape[1]), candidates.ravel()
    lineup = finish(matcher.lineup(np.r_[queries, candidates]))
    return lineup.describe(queries, candidates), people[queries] == people[candidates]


def _simulated_matcher(rng: np.random.Generator) -> tuple[TrackletMatcher, Ints]:
    tracklets, cameras, people = simulated_site(rng)
    taught = None
    if rng.random() < _SHARE_WITH_MODEL and 4 * FEW_TRACKLETS < people.max() < 200:
        # Most people teach a model, which is all that the few others may have to go by.
        tested = rng.permutation(people.max() + 1)[: int((people.max() / 2) ** rng.random()) + 1]
        kept, rest = (np.flatnonzero(np.isin(people, tested, invert=no)) for no in (False, True))
        if len(set(cameras[kept])) == len(set(cameras[rest])) == 2:
            taught = fit_scatter([tracklets[at] for at in rest], cameras[rest], people[rest])
            tracklets, cameras, people = [tracklets[at] for at in kept], cameras[kept], people[kept]

    def fetch(numbers: Ints, frames: Ints) -> Job[Floats]:
        yield from ()
        return np.array([tracklets[at][frame] for at, frame in zip(numbers, frames, strict=True)])

    sample = np.concatenate(calibration_tracklets(cameras))
    space = fit_space([tracklets[at] for at in sample], cameras[sample], taught)
    bank = FramePoints([np.arange(len(frames)) for frames in tracklets], cameras, space, fetch)
    agent = DefaultAgent(ReidSettings(), torch.device("cpu"))
    return finish(TrackletMatcher.of(bank, space.whitening(), agent)), people


if __name__ == "__main__":
    weights = {name: value.numpy() for name, value in train_judge().state_dict().items()}
    np.savez(str(PRETRAINED), allow_pickle=False, **weights)
