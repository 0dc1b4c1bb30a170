"""Equations 1 to 6 of the RLTIR paper, and its reward. Equations 7 and 8 are in `dqn.learner`."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rlgui.arrays import Bools, Floats, Ints


def density(instances: Floats, depth: Ints) -> Floats:
    """Equation 1: m = v·2^h."""
    return np.asarray(instances * 2.0**depth)


def logistic_cdf(density: Floats, mean: Floats, deviation: Floats) -> Floats:
    """Equation 3, as printed: s(m) = 1 / (1 + exp(√3·(μ − m) / (π·σ)))."""
    scale = math.pi * np.maximum(deviation, 1e-9)
    return np.asarray(expit(math.sqrt(3) * (density - mean) / scale))


def tree_negative_probability(density: Floats, mean: Floats, deviation: Floats) -> Floats:
    """Equation 2: yᵢ = 1 − sᵢ(mᵢ)."""
    return 1 - logistic_cdf(density, mean, deviation)


def negative_probability(tree_outputs: Floats) -> Floats:
    """Equation 4: the mean over the M trees on the last axis."""
    return np.asarray(tree_outputs.mean(-1))


def tree_uncertainty(tree_outputs: Floats, positive: Floats, negative: Floats) -> Floats:
    """Equation 5: uᵢ = |yᵢ − n / (p + n)|, with half an answer of each kind added against 0/0."""
    return np.asarray(np.abs(tree_outputs - (negative + 0.5) / (positive + negative + 1)))


def uncertainty(tree_uncertainties: Floats) -> float:
    """Equation 6."""
    return float(tree_uncertainties.mean())


def reward(forest_right: bool, trees_right: Bools, global_weight: float) -> Floats:
    """r = σ·r_global + (1 − σ)·r_regional, each of them ±1."""
    whole = 1.0 if forest_right else -1.0
    return global_weight * whole + (1 - global_weight) * np.where(trees_right, 1.0, -1.0)


@dataclass
class Welford:
    """Each tree's running μ and σ of the density."""

    count: int
    mean: Floats
    squares: Floats

    @classmethod
    def of(cls, densities: Floats) -> "Welford":
        return cls(len(densities), densities.mean(0), densities.var(0) * len(densities))

    def add(self, density: Floats) -> None:
        self.count += 1
        change = density - self.mean
        self.mean = self.mean + change / self.count
        self.squares = self.squares + change * (density - self.mean)

    @property
    def deviation(self) -> Floats:
        return np.asarray(np.sqrt(self.squares / self.count))
