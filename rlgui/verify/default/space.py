"""The feature space that all people share in the default profile."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import ndtri

from rlgui.arrays import Floats, State

_NORMAL_SCORES = ndtri(np.linspace(0.02, 0.98, 25))
_LEAST_SHRINKAGE = 0.25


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

    def __post_init__(self) -> None:
        self._low, self._high = self.knots[:, 0].copy(), self.knots[:, -1].copy()
        self._per_span = 1 / np.maximum(self._high - self._low, 1e-100)
        self._starts = 2.0 * np.arange(len(self.knots))
        self._line, self._line_scores = self._in_line(self.knots.T).T.ravel(), self.scores.ravel()

    @classmethod
    def fit(cls, people: Sequence[Floats]) -> "Space":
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
        shrinkage = min(_LEAST_SHRINKAGE + width / (width + freedom), 1.0)
        scale = max(np.trace(within) / width, 1e-6)
        target = np.diag(np.diag(within) + scale) / 2
        spread, axes = np.linalg.eigh((1 - shrinkage) * within + shrinkage * target)
        space.whitening = np.ascontiguousarray(axes / np.sqrt(spread) @ axes.T)
        return space

    def normalise(self, values: Floats) -> Floats:
        """Normal scores, feature by feature; beyond the outer knots they grow logarithmically."""
        inside = np.minimum(np.maximum(values, self._low), self._high)
        tail = np.arcsinh((values - inside) * self.tail_slope)
        return np.asarray(np.interp(self._in_line(inside), self._line, self._line_scores) + tail)

    def _in_line(self, inside: Floats) -> Floats:
        """Lays the features' ranges end to end, so that one interpolation serves them all."""
        return (inside - self._low) * self._per_span + self._starts

    def project(self, values: Floats) -> Floats:
        return (self.normalise(values) @ self.whitening).astype(np.float32)

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}
