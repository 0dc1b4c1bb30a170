"""The paper's feature learning: a timm network, fine-tuned on labelled frames."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rlgui.arrays import Floats, Ints, Pixels
from rlgui.dqn.learner import weights_of
from rlgui.errors import InputError
from rlgui.jobs import Job, Progress
from rlgui.reid.networks import POOLED, as_input, load_network, mixed_precision

_ANGULAR_MARGIN = 3
_PAIR_MARGIN = 1.0
_TRIPLET_MARGIN = 0.9
_PEOPLE, _VIEWS = 8, 4
_VIDEO_PEOPLE, _VIDEO_VIEWS, VIDEO_FRAMES = 4, 2, 8
# The paper's 0.01 is for 320,000 steps.
_LEARNING_RATE = 0.15
_VIDEO_CARE = 0.1  # it goes on from a tuned network
_BLENDS = 1000.0, 3.0
_FROZEN_STAGES = 2
# At this rate, whole steps overshoot, and where a short run ends is left to rounding.
_LONGEST_GRADIENT = 1.0
_SETTLING_BATCHES = 10


def large_margin_softmax(features: Tensor, classes: Tensor, people: Tensor, blend: float) -> Tensor:
    """L-softmax (Liu et al. 2016). `classes` has a row a person; `blend` is the paper's β."""
    logits = features @ classes.T
    own = logits.gather(1, people[:, None])[:, 0]
    lengths = features.norm(dim=1) * classes.norm(dim=1)[people]
    angle = (own / lengths.clamp(min=1e-12)).clamp(-1 + 1e-6, 1 - 1e-6).acos()
    # ψ continues cos(mθ) so that it keeps falling all the way to π.
    turns = (angle.detach() * _ANGULAR_MARGIN / math.pi).floor()
    psi = (1 - 2 * (turns % 2)) * (_ANGULAR_MARGIN * angle).cos() - 2 * turns
    hardened = (blend * own + lengths * psi) / (1 + blend)
    return functional.cross_entropy(logits.scatter(1, people[:, None], hardened[:, None]), people)


def pairwise_loss(features: Tensor, people: Tensor) -> Tensor:
    """Contrastive, on unit features, with both kinds of pair weighed alike."""
    squared, same, different = _pairs(features, people)
    pushed = (_PAIR_MARGIN - squared[different].clamp(min=1e-12).sqrt()).relu().square()
    return (squared[same].mean() + pushed.mean()) / 2


def triplet_loss(features: Tensor, people: Tensor) -> Tensor:
    """Averages over every triplet of the batch, on squared distances between unit features."""
    squared, same, different = _pairs(features, people)
    excess = squared[:, :, None] - squared[:, None, :] + _TRIPLET_MARGIN
    return excess[same[:, :, None] & different[:, None, :]].relu().mean()


def _pairs(features: Tensor, people: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    unit = functional.normalize(features)
    same = people[:, None] == people
    itself = torch.eye(len(people), dtype=torch.bool, device=people.device)
    return 2 - 2 * unit @ unit.T, same & ~itself, ~same


class Backbone:
    """Its features are the last pooling layer's. Its first two stages stay as they are."""

    def __init__(self, config: dict[str, Any], weights: Path, device: torch.device) -> None:
        self.config = config | {POOLED: True}
        self.device = device
        self.network = load_network(self.config, weights, device)
        stage = self.network.feature_info[_FROZEN_STAGES - 1]["module"] + "."
        named = list(self.network.named_parameters())
        if not (frozen := [at for at, (name, _) in enumerate(named) if name.startswith(stage)]):
            raise InputError(weights, "has no stages that can be told apart, so cannot be tuned")
        for _, weight in named[: frozen[-1] + 1]:
            weight.requires_grad_(False)
        self.tuned: list[torch.Tensor] = [weight for _, weight in named[frozen[-1] + 1 :]]

    def __call__(self, frames: Pixels) -> torch.Tensor:
        """Frames with any leading axes, to features with the same."""
        flat = frames.reshape(-1, *frames.shape[-3:])
        batch = as_input(flat, self.network.pretrained_cfg, self.device)
        with mixed_precision(self.device):
            features: torch.Tensor = self.network(batch)
        return features.float().reshape(*frames.shape[:-3], -1)

    def features(self, tracklets: list[Pixels]) -> Job[list[Floats]]:
        """Returns the features as an encoder with these weights would give them."""
        self.network.eval()
        found: list[Floats] = []
        for frames in tracklets:
            yield Progress("Encoding frames", len(found) / len(tracklets))
            with torch.no_grad():
                found.append(torch.nn.functional.normalize(self(frames)).cpu().numpy())
        return found

    def settle(self, batches: Iterable[Pixels]) -> None:
        """Measure the batch norms' statistics anew.

        Training leaves a running mean over weights that have since moved, and encoding uses it.
        """
        device, recipe = self.device, self.network.pretrained_cfg
        inputs = (as_input(frames, recipe, device) for frames in batches)
        with mixed_precision(device):
            torch.optim.swa_utils.update_bn(inputs, self.network)

    def weights(self) -> dict[str, Floats]:
        return weights_of(self.network)


def fine_tune(
    backbone: Backbone,
    tracklets: list[Pixels],
    people: Ints,
    steps: int,
    seed: int,
    video: bool = False,
) -> Iterator[float]:
    """Yields each step's loss. With `video`, an example is the mean of eight frames' features."""
    rng, device = np.random.default_rng(seed), backbone.device
    classes = np.unique(people, return_inverse=True)[1]
    shape = (_VIDEO_PEOPLE, _VIDEO_VIEWS, VIDEO_FRAMES) if video else (_PEOPLE, _VIEWS, 1)
    width = backbone.network.head_hidden_size
    start = rng.normal(0, 0.01, (classes.max() + 1, width))
    head = torch.tensor(start, dtype=torch.float32, device=device, requires_grad=True)
    rate = _LEARNING_RATE * (_VIDEO_CARE if video else 1)
    optimiser = torch.optim.SGD([head, *backbone.tuned], rate, 0.9, weight_decay=5e-4)
    drops = torch.optim.lr_scheduler.MultiStepLR(optimiser, [steps * 7 // 10, steps * 9 // 10])
    for step, blend in enumerate(np.geomspace(*_BLENDS, steps), 1):
        backbone.network.train()
        frames, drawn = _batch(tracklets, classes, shape, rng)
        features, labels = backbone(frames).mean(1), torch.tensor(drawn, device=device)
        loss = large_margin_softmax(features, head, labels, float(blend))
        loss = loss + pairwise_loss(features, labels) + triplet_loss(features, labels)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_([head, *backbone.tuned], _LONGEST_GRADIENT)
        optimiser.step()
        drops.step()
        backbone.network.eval()
        if step == steps:
            drawn_anew = (_batch(tracklets, classes, shape, rng) for _ in range(_SETTLING_BATCHES))
            backbone.settle(np.concatenate(frames) for frames, _ in drawn_anew)
        yield loss.item()


def _batch(
    tracklets: list[Pixels], classes: Ints, shape: tuple[int, int, int], rng: np.random.Generator
) -> tuple[Pixels, Ints]:
    """Some people, each in several views spread over their tracklets, half of them mirrored."""
    people, views, frames = shape
    chosen = rng.permutation(classes.max() + 1)[:people]
    examples = [
        rng.choice(tracklets[at], frames)[:, :, :: rng.choice([1, -1])]
        for person in chosen
        for at in np.resize(rng.permutation(np.flatnonzero(classes == person)), views)
    ]
    return np.array(examples), np.repeat(chosen, views)
