"""The feature space that all people share in the default profile."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import ndtri

from rlgui.arrays import Floats, State
from rlgui.verify.compiled import compiled, vectorised

_NORMAL_SCORES = ndtri(np.linspace(0.02, 0.98, 25))


@dataclass
class Space:
    """Maps each feature to a normal by its quantiles, then whitens within-person variation.

    Units and monotone rescalings of a feature drop out. The whitening is symmetric, so axis k
    stays closest to feature k and can be shown under its name.
    """

    knots: Floats  # (features, quantiles)
    scores: Floats  # (features, quantiles): the normal score at each knot
    tail_slope: Floats  # (features,)
    whitening: Floats  # (features, features)

    @classmethod
    def fit(cls, people: Sequence[Floats], least_shrinkage: float) -> "Space":
        pooled = np.concatenate(people)
        width = pooled.shape[1]
        knots = np.quantile(pooled, np.linspace(0.02, 0.98, len(_NORMAL_SCORES)), axis=0).T
        # Tied knots share their mean score, so a constant feature maps to zero.
        tied = knots[:, :, None] == knots[:, None, :]
        scores = (tied * _NORMAL_SCORES).sum(-1) / tied.sum(-1)
        span = knots[:, -1] - knots[:, 0]
        slope = np.divide(scores[:, -1] - scores[:, 0], span, np.zeros(width), where=span > 1e-100)
        space = cls(np.ascontiguousarray(knots), scores, slope, np.eye(width))

        normal = [space.normalise(samples) for samples in people]
        residuals = np.concatenate([samples - samples.mean(0) for samples in normal])
        freedom = max(len(residuals) - len(people), 1)
        within = residuals.T @ residuals / freedom
        shrinkage = min(least_shrinkage + width / (width + freedom), 1.0)
        scale = max(np.trace(within) / width, 1e-6)
        target = np.diag(np.diag(within) + scale) / 2
        spread, axes = np.linalg.eigh((1 - shrinkage) * within + shrinkage * target)
        space.whitening = np.ascontiguousarray(axes / np.sqrt(spread) @ axes.T)
        return space

    def normalise(self, values: Floats) -> Floats:
        """Normal scores, feature by feature; beyond the outer knots they grow logarithmically."""
        rows = np.ascontiguousarray(values, float).reshape(-1, len(self.knots))
        return _normal_scores(rows, self.knots, self.scores, self.tail_slope).reshape(values.shape)

    def project(self, values: Floats) -> Floats:
        normal = np.atleast_2d(self.normalise(values))
        return _whitened(normal, self.whitening).reshape(values.shape)

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}


@compiled
def _normal_scores(rows: Floats, knots: Floats, scores: Floats, tail_slope: Floats) -> Floats:
    normal, last = np.empty_like(rows), knots.shape[1] - 1
    for row, at in np.ndindex(rows.shape):
        value, line, above = rows[row, at], knots[at], 0
        for knot in line:
            above += knot <= value
        if 0 < above <= last:
            share = (value - line[above - 1]) / (line[above] - line[above - 1])
            low, high = scores[at, above - 1], scores[at, above]
            normal[row, at] = low + share * (high - low)
        else:
            end = min(above, last)
            normal[row, at] = scores[at, end] + math.asinh((value - line[end]) * tail_slope[at])
    return normal


@vectorised
def _whitened(rows: Floats, whitening: Floats) -> Floats:
    """Unlike a matrix product, it gives a row the same bits alone as among others."""
    if whitening.shape != (rows.shape[1], rows.shape[1]):
        raise ValueError("The space has another size.")
    points = np.empty(rows.shape, np.float32)
    for row, axis in np.ndindex(rows.shape):
        total = 0.0
        for at in range(rows.shape[1]):
            total += rows[row, at] * whitening[axis, at]
        points[row, axis] = total
    return points
