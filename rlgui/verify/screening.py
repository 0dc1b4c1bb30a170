"""Finds the rows of an enrolment that no person can have produced."""

from collections.abc import Sequence

import numpy as np

from rlgui.arrays import Bools, Floats

_LEAST_PEOPLE = 3  # of whom most can be taken to be sound
_LEAST_WIDTH = 5  # from which a row cannot be small or flat throughout by chance
_FACTOR = 8.0  # by which most of a row's values have to be out


def sound_rows(newcomers: Sequence[Floats], enrolled: Sequence[Floats]) -> list[Bools]:
    """For each newcomer's rows, whether it is plausible beside their others and other people's."""
    everyone = [*newcomers, *enrolled]
    sizes = [np.quantile(np.abs(samples), 0.5, axis=0) for samples in everyone]
    typical, found = np.median(sizes, axis=0), []
    positive = np.median([(samples > 0).mean(0) for samples in everyone], axis=0) == 1
    for samples, size in zip(newcomers, sizes, strict=False):
        sound = _in_scale(samples, size)
        if len(everyone) >= _LEAST_PEOPLE:
            sound &= _in_scale(samples, typical) & _keeps_signs(samples, positive)
        if samples.shape[1] >= _LEAST_WIDTH:
            sound &= np.ptp(samples, axis=1) > 0
        found.append(sound)
    return found


def sound_passwords(samples: Floats) -> Bools:
    """Each is compared with the person's own alone, and must have their usual number of keys."""
    lengths = np.count_nonzero(samples, axis=1)
    usual = lengths == np.bincount(lengths).argmax()
    return np.asarray(usual & sound_rows([samples], [])[0])


def _in_scale(samples: Floats, sizes: Floats) -> Bools:
    """A person may be far from the usual in some features, but not in most."""
    ratios = np.abs(samples[:, sizes > 0]) / sizes[sizes > 0]
    width = ratios.shape[1]
    too_small = 4 * (ratios < 1 / _FACTOR).sum(1) > 3 * width if width >= _LEAST_WIDTH else False
    return np.asarray((2 * (ratios > _FACTOR).sum(1) <= width) & ~np.asarray(too_small))


def _keeps_signs(samples: Floats, positive: Bools) -> Bools:
    """Where most features are above zero for most people, as durations are, not all are below."""
    if positive.sum() < max(len(positive) / 2, 2 * _LEAST_WIDTH):
        return np.ones(len(samples), bool)
    return np.asarray((samples[:, positive] > 0).any(1))
