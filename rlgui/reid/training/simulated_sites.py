"""Simulated features of two cameras at sites of every kind, for the judge to learn from."""

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.protocol.reid.settings import GALLERY, QUERY
from rlgui.reid.calibration import FRAMES

_MOST_TRACKLETS = 4000


def simulated_site(rng: np.random.Generator) -> tuple[list[Floats], Ints, Ints]:
    """Returns each tracklet's frames, camera and person.

    Sites differ in size, in how many people pass both cameras, in how many tracklets a person
    leaves, in how many people dress alike, in how much the view changes them, and in how much the
    encoder sees beyond their clothes.
    """
    cameras, people = _visits(rng)
    count, width = people.max() + 1, int(rng.integers(100, 200))
    ranks = np.arange(3, width + 3, dtype=np.float32) / 3
    spectrum = ranks ** -rng.uniform(0.2, 0.8)

    def varied(rows: int, size: float, steepness: float = 0) -> Floats:
        """The steeper, the fewer directions it lies in."""
        shape = spectrum * ranks**-steepness
        shape *= size * np.linalg.norm(spectrum) / np.linalg.norm(shape)
        sizes = rng.lognormal(0, rng.uniform(0.05, 0.3), (rows, 1)).astype(np.float32)
        return np.asarray(rng.standard_normal((rows, width), np.float32) * shape * sizes)

    def kinds(rows: int, most: int) -> Ints:
        shares = rng.dirichlet(np.ones(int(_between(rng, 2, most))))
        return rng.choice(len(shares), rows, p=shares)

    viewpoint, steepness = _between(rng, 0.3, 1.5), rng.uniform(0, 0.7)
    seen = varied(2, rng.uniform(0, 1.3))[cameras]
    # Each person is their own look, two garments that many wear, and one that a look-alike may.
    own = rng.choice([1, rng.uniform(0.1, 1)])
    sizes = np.r_[own, rng.uniform(0, 1.2, 2), rng.uniform(0, 1.5)]
    rare = rng.integers(int(_between(rng, 20, 200)), size=count)
    parts = np.arange(count), kinds(count, 40), kinds(count, 40), rare
    for worn, size in zip(parts, sizes, strict=True):
        styles = worn.max() + 1
        views = varied(2 * styles, size * viewpoint, steepness).reshape(2, styles, width)
        seen += varied(styles, size, steepness)[worn[people]] + views[cameras, worn[people]]
    # A pose makes strangers alike whichever camera sees them, and a background within one camera.
    change = viewpoint * float(np.linalg.norm(sizes)) * _between(rng, 0.15, 1.3)
    seen += varied(30, change * rng.uniform(), steepness)[kinds(len(people), 30)]
    seen += varied(16, change * rng.uniform(0, 1.5))[kinds(len(people), 8) + 8 * cameras]
    seen += varied(len(people), change, rng.uniform(0, 0.5))
    seen *= np.sqrt(np.mean(spectrum**2)) / seen.std()

    noise = rng.lognormal(0, 0.3, width) * _between(rng, 0.1, 1.3)
    hidden, shortest = rng.uniform(0, 0.25), 1 if rng.random() < 0.25 else 8
    lengths = rng.integers(shortest, 3 * shortest + 8, len(people)).clip(max=FRAMES)
    visible = np.where(rng.random(lengths.sum()) < hidden, rng.random(lengths.sum()), 1)[:, None]
    frames = visible * seen.repeat(lengths, 0) + (2 - visible) * varied(len(visible), 1) * noise
    return np.split(frames.astype(np.float32), lengths.cumsum()[:-1]), cameras, people


def _visits(rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Returns each tracklet's camera and person."""
    counts = np.array([_between(rng, 2, 130)] * 2)
    if rng.random() < 0.4:
        counts = np.array([_between(rng, 1, 130), _between(rng, 1, 200)])
    if rng.random() < 0.03:
        counts = np.array([_between(rng, 10, 1000), _between(rng, 200, _MOST_TRACKLETS)])
    # Most people leave one tracklet in a camera. Elsewhere tracks break, or people come back.
    repeats = rng.choice([0, rng.uniform(0, 1.5), _between(rng, 1, 20)], p=[0.65, 0.2, 0.15])
    counts = np.ceil(counts / np.sqrt(1 + repeats)).astype(int)
    both = round(counts.min() * rng.choice([0, rng.uniform(), 1], p=[0.12, 0.58, 0.3]))
    passing = np.arange(counts[QUERY]), np.arange(counts[GALLERY]) + counts[QUERY] - both
    sides = [
        rng.permutation(each.repeat(1 + rng.poisson(repeats * rng.gamma(3, 1 / 3, len(each)))))
        for each in passing
    ]
    sides = [each[:_MOST_TRACKLETS] for each in sides]
    return np.repeat([QUERY, GALLERY], list(map(len, sides))), np.concatenate(sides)


def _between(rng: np.random.Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))
