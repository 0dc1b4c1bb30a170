"""The three losses of the paper's feature learning, its section 3.2."""

import math

import torch
from torch import Tensor
from torch.nn import functional

_ANGULAR_MARGIN = 3
_PAIR_MARGIN = 1.0
_TRIPLET_MARGIN = 0.9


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
    """Over every triplet of the batch, on squared distances between unit features."""
    squared, same, different = _pairs(features, people)
    excess = squared[:, :, None] - squared[:, None, :] + _TRIPLET_MARGIN
    return excess[same[:, :, None] & different[:, None, :]].relu().mean()


def _pairs(features: Tensor, people: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    unit = functional.normalize(features)
    same = people[:, None] == people
    itself = torch.eye(len(people), dtype=torch.bool, device=people.device)
    return 2 - 2 * unit @ unit.T, same & ~itself, ~same
