"""The metric: a few principal directions, scaled by how much one person varies along each.

Frames of one tracklet show one person, so most of this is learned with no labels.
"""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Ints

# The mean of fewer tracklets is mostly those people, and not the camera.
FEW_TRACKLETS = 6

_WIDTHS = 96, 192
_SCATTER_WIDTH = 256
_SHRINKAGE = 0.1
_ACROSS_WEIGHT = 0.3
# With fewer confirmed matches than this, each counts as one of this many.
_SETTLED_MATCHES = 30


@dataclass(frozen=True)
class Scatter:
    """It says how labelled people vary, in the coordinates of `basis`."""

    mean: Floats
    basis: Floats  # (features, width)
    total: Floats  # (width,): the variance along each direction
    within: Floats  # between the frames of a tracklet
    across: Floats  # between the tracklets of a person


@dataclass(frozen=True)
class Metric:
    centres: Floats  # (cameras, features)
    basis: Floats  # (features, width)
    within: Floats  # (width, width)

    def reduce(self, features: Floats, cameras: Ints | int) -> Floats:
        return (features - self.centres[cameras]) @ self.basis

    def whitening(self, differences: Floats | None = None) -> Floats:
        """`differences` between confirmed tracklets of one person mark directions to ignore."""
        within = self.within.astype(float)
        if differences is not None:
            count = max(len(differences), _SETTLED_MATCHES)
            within = within + _ACROSS_WEIGHT * differences.T @ differences / (2 * count)
        values, vectors = np.linalg.eigh(within)
        values = values.clip(0) / max(values.mean(), 1e-300) + _SHRINKAGE
        # Symmetric, so that each coordinate keeps its meaning when the covariance moves a little.
        return np.asarray((vectors / np.sqrt(values)) @ vectors.T, np.float32)


def fit_space(tracklets: list[Floats], cameras: Ints, taught: Scatter | None) -> Metric:
    """From some frames of each tracklet, and from what a model was taught if there is one."""
    centres = _centres(tracklets, cameras, taught)
    frames = [rows - centres[camera] for rows, camera in zip(tracklets, cameras, strict=True)]
    rows = np.concatenate(frames) / np.float32(np.sqrt(sum(map(len, frames))))
    if taught is None:
        basis, _ = _principal(rows, int(np.clip(len(frames), *_WIDTHS)))
        return Metric(centres, basis, _within([each @ basis for each in frames]))
    # A handful of tracklets says little, and then the model leads.
    share = np.float32(min(len(frames) / (8 * FEW_TRACKLETS), 0.5))
    known = (taught.basis * np.sqrt(taught.total * (1 - share))).T
    basis, _ = _principal(np.concatenate([rows * np.sqrt(share), known]), _WIDTHS[1])
    turn = taught.basis.T @ basis
    learned = turn.T @ ((1 - share) * taught.within + _ACROSS_WEIGHT * taught.across) @ turn
    return Metric(centres, basis, share * _within([each @ basis for each in frames]) + learned)


def fixed_space(tracklets: list[Floats], cameras: Ints, taught: Scatter, width: int) -> Metric:
    """Returns the model's own coordinates, for an agent whose state is made of them."""
    within = taught.within + _ACROSS_WEIGHT * taught.across
    centres = _centres(tracklets, cameras, taught)
    return Metric(centres, taught.basis[:, :width], within[:width, :width])


def fit_scatter(tracklets: list[Floats], cameras: Ints, people: Ints) -> Scatter:
    centres = _centres(tracklets, cameras, None)
    frames = [rows - centres[camera] for rows, camera in zip(tracklets, cameras, strict=True)]
    rows = np.concatenate(frames)
    basis, total = _principal(rows / np.float32(np.sqrt(len(rows))), _SCATTER_WIDTH)
    points = [each @ basis for each in frames]
    means = np.array([each.mean(0) for each in points])
    across = _within([means[people == person] for person in np.unique(people)])
    return Scatter(centres[cameras].mean(0), basis, total, _within(points), across)


def _centres(tracklets: list[Floats], cameras: Ints, taught: Scatter | None) -> Floats:
    means = np.array([rows.mean(0) for rows in tracklets])
    general = taught.mean if taught and len(means) < 2 * FEW_TRACKLETS else means.mean(0)
    seen = (means[cameras == camera] for camera in range(cameras.max() + 1))
    return np.array([rows.mean(0) if len(rows) >= FEW_TRACKLETS else general for rows in seen])


def _within(groups: list[Floats]) -> Floats:
    rows = np.concatenate([group - group.mean(0) for group in groups])
    return np.asarray(rows.T @ rows / max(len(rows) - len(groups), 1))


def _principal(rows: Floats, width: int) -> tuple[Floats, Floats]:
    """The leading directions of rowsᵀ·rows and their variances, by a randomised range finder."""
    probe = np.random.default_rng(0).standard_normal((len(rows), width + 16), np.float32)
    span = np.linalg.qr(rows.T @ probe[:, : min(rows.shape)])[0]
    for _ in range(2):
        span = np.linalg.qr(rows.T @ (rows @ span))[0]
    points = rows @ span
    values, vectors = np.linalg.eigh(points.T @ points)
    return span @ vectors[:, ::-1][:, :width], values[::-1][:width].clip(0)
