"""Simulated features of sites of every kind, from which the default agent learns."""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.protocol.reid.settings import FRAMES

_MOST_TRACKLETS, _MOST_IN_A_LARGE_SITE = 180, 3000


class SimulatedSite(NamedTuple):
    tracklets: list[Floats]  # each one's first frames
    lengths: Ints
    cameras: Ints
    people: Ints
    spans: Floats  # when each began and ended in its camera; NaN where there is no video


def simulated_site(rng: np.random.Generator) -> SimulatedSite:
    """Draws a site.

    Sites differ in size, in who passes which camera and how often, in how many people dress alike,
    in how much a view changes them, and in how much the encoder sees beyond their clothes.
    """
    cameras, people, places, repeats = _visits(rng)
    stays = repeats > 0.5
    seconds = rng.lognormal(np.log(_between(rng, 1.5, 10)), rng.uniform(0.2, 1.2), len(people))
    # A long track averages over many poses.
    unsteady = (seconds / np.median(seconds))[:, None].astype(np.float32) ** -rng.uniform(0, 0.3)
    count, views = people.max() + 1, cameras.max() + 1
    width = int(rng.integers(100, 240))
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

    viewpoint, steepness = _between(rng, 0.2, 0.9 if stays else 1.2), rng.uniform(0, 0.7)
    # Each person is their own look, two garments that many wear, and one that a lookalike may.
    own = rng.choice([1, rng.uniform(0.2, 1)])
    sizes = np.r_[own, rng.uniform(0, 1.1, 2), rng.uniform(0, 1.2)]
    # Some encoders see nothing that people share, and some footage has next to no noise.
    is_plain = rng.random() < (0.25 if stays else 0.15)
    fading = _between(rng, 0.02, 0.6) if rng.random() < 0.12 else 1.0
    sizes[1:] *= rng.uniform(0, 0.4) if is_plain else 1
    viewpoint *= fading * (rng.uniform() if is_plain else 1)
    rare = rng.integers(int(_between(rng, 20, 200)) + count // 2, size=count)
    parts = np.arange(count), kinds(count, 40), kinds(count, 40), rare
    seen = np.zeros((len(people), width), np.float32)
    for worn, size in zip(parts, sizes, strict=True):
        styles = worn.max() + 1
        turned = varied(views * styles, size * viewpoint, steepness).reshape(views, styles, width)
        seen += varied(styles, size, steepness)[worn[people]] + turned[cameras, worn[people]]
    whole = float(np.linalg.norm(sizes))
    # Someone who stays shows their front, their back and their sides.
    turn = whole * rng.uniform(0, 0.3 if is_plain else 1.2) * stays * fading
    seen += (
        unsteady
        * varied(4 * count, turn, steepness)[4 * people + rng.integers(4, size=len(people))]
    )
    # A pose makes strangers alike whichever camera sees them, and a background within one camera.
    change = whole * _between(rng, 0.1, 1.0) * max(viewpoint, 0.7 * stays * fading)
    change *= rng.uniform() ** 2 if is_plain else 1
    seen += unsteady * varied(30, change * rng.uniform(), steepness)[kinds(len(people), 30)]
    seen += varied(8 * views, change * rng.uniform(0, 1.5))[kinds(len(people), 8) + 8 * cameras]
    seen += unsteady * varied(len(people), change, rng.uniform(0, 0.5))
    unexplained = rng.uniform(0.4, 1.8 if stays else 1.2) if is_plain else rng.uniform() ** 2
    seen += varied(len(people), whole * unexplained * fading * (1 if is_plain else stays))
    spread = float(seen.std() / np.sqrt(np.mean(spectrum**2)))
    seen += varied(views, spread * rng.uniform(0, 1.3))[cameras]
    seen += varied(views, spread * rng.uniform(0, 1.8))[places[cameras]]
    seen /= spread

    # A track may break, and its pieces are then nearly the same.
    pieces = 1 + rng.poisson(
        rng.choice([0, rng.uniform(0, 0.6), rng.uniform(0, 2.5)], p=[0.55, 0.33, 0.12]), len(people)
    )
    kept = rng.permutation(np.arange(len(people)).repeat(pieces))
    kept = kept[: _MOST_TRACKLETS if len(people) <= _MOST_TRACKLETS else _MOST_IN_A_LARGE_SITE]
    seen = seen[kept] + varied(len(kept), fading * rng.uniform(0.1, 0.7) * (pieces.max() > 1))
    noise = rng.lognormal(0, 0.3, width) * _between(rng, 0.2, 2.2) * fading
    seconds = seconds[kept] / pieces[kept]
    cameras = np.unique(cameras[kept], return_inverse=True)[1]
    spans = _spans(rng, cameras, people[kept], kept, seconds)
    if stays and fading == 1:
        seen = _partly_hidden(rng, seen, cameras, spans)
        # The light changes for everyone at once.
        moments = (spans.mean(1) / spans.max() * 11.99).astype(int) + 12 * cameras
        seen += varied(12 * views, 0.8 * rng.uniform() ** 2)[moments]
    whole_lengths = (
        np.ceil(seconds * _between(rng, 1.5, 12)).astype(int).clip(rng.choice([1, 3, 3]))
    )
    hidden, lengths = fading * rng.uniform(0, 0.25), whole_lengths.clip(max=FRAMES)
    seen += varied(len(kept), fading * rng.uniform(0, 1.0)) / np.sqrt(lengths[:, None])
    visible = np.where(rng.random(lengths.sum()) < hidden, rng.random(lengths.sum()), 1)[:, None]
    frames = visible * seen.repeat(lengths, 0) + (2 - visible) * varied(len(visible), 1) * noise
    tracklets = np.split(frames.astype(np.float32), lengths.cumsum()[:-1])
    if rng.random() < (0.3 if stays and not is_plain else 0.6):
        spans[:] = np.nan
    return SimulatedSite(tracklets, whole_lengths, cameras, people[kept], spans)


def _visits(rng: np.random.Generator) -> tuple[Ints, Ints, Ints, float]:
    """Returns each visit's camera and person, each camera's place, and how often people return."""
    views = rng.choice([1, 2, 3, 4, 6], p=[0.08, 0.5, 0.27, 0.1, 0.05])
    # Most people pass a camera once. Elsewhere they come back, or stay and are lost and found.
    repeats = rng.choice([0, rng.uniform(0, 1.5), _between(rng, 2, 16)], p=[0.45, 0.13, 0.42])
    total = _between(rng, 4, 40) if rng.random() < 0.3 else rng.uniform(30, 140)
    total *= 1.15 if repeats > 2 else 1
    if rng.random() < 0.05:
        total = _between(rng, 400, _MOST_IN_A_LARGE_SITE)
    # No one passes the cameras of two places.
    places = np.zeros(views, np.intp)
    if views > 1 and rng.random() < (0.12 if views == 2 else 0.3):
        places[rng.integers(1, views) :] = 1
    passing = np.full(views, rng.choice([1, rng.uniform(0.3, 1)], p=[0.35, 0.65]))
    if rng.random() < 0.25:
        passing *= rng.uniform(0.1, 1, views) ** 2
        passing /= passing.max()
    count = max(round(total / passing.sum() * (places.max() + 1) / (1 + repeats)), 3)
    homes = rng.random(count) < places.max() * rng.uniform(0.3, 0.7)
    passes = (rng.random((count, views)) < passing) & (homes[:, None] == places)
    if views == 2 and rng.random() < 0.3:  # two lists of people, which overlap in part
        share, order = rng.uniform(0.5, 0.9), np.linspace(0, 1, count)
        passes &= np.column_stack([order <= share, 1 - order <= share])
    people, cameras = np.nonzero(passes)
    if len(people) < 4:
        return _visits(rng)
    habits = rng.gamma(3, 1 / 3, count)[people]
    habits *= np.where(places[cameras] == 1, rng.uniform(0.1, 1), 1)
    visits = 1 + rng.poisson(repeats * habits)
    if rng.random() < 0.15:  # a few linger where everyone else passes
        visits[rng.integers(len(visits), size=rng.integers(1, 4))] += rng.integers(3, 16)
    return cameras.repeat(visits), people.repeat(visits), places, float(repeats)


def _spans(
    rng: np.random.Generator, cameras: Ints, people: Ints, visits: Ints, seconds: Floats
) -> Floats:
    """Lays each person's tracklets in a camera one after another. A broken track goes on soon."""
    owners = np.unique(people * (cameras.max() + 1) + cameras, return_inverse=True)[1]
    pause, soon = _between(rng, 1, 40), rng.choice([0, rng.uniform(0, 0.7)], p=[0.3, 0.7])
    whole = seconds.sum() / (cameras.max() + 1) / _between(rng, 0.5, 8)
    # In a room, most people are there for most of the time.
    if len(people) > 3 * (owners.max() + 1) and rng.random() < 0.6:
        pause, whole = np.inf, seconds.sum() / (owners.max() + 1) / rng.uniform(0.3, 0.95)
    spans = np.zeros((len(people), 2))
    for owner in range(owners.max() + 1):
        theirs = np.flatnonzero(owners == owner)
        theirs = theirs[np.argsort(visits[theirs], kind="stable")]
        goes_on = (np.diff(visits[theirs], prepend=-1) == 0) | (rng.random(len(theirs)) < soon)
        spare = max(whole - seconds[theirs].sum(), 0.1 * whole)
        away = min(pause, spare / (np.sum(~goes_on) + 1))
        gaps = np.where(goes_on, 0.4, away / 1.5) * rng.lognormal(0, 0.9, len(theirs))
        ends = np.cumsum(gaps + seconds[theirs])
        ends += rng.uniform(0, max(whole - ends[-1], 1))
        spans[theirs] = np.column_stack([ends - seconds[theirs], ends])
    return spans


def _partly_hidden(rng: np.random.Generator, seen: Floats, cameras: Ints, spans: Floats) -> Floats:
    """Part of a box may hold someone else who was in the picture."""
    shown, often = seen.copy(), rng.uniform() ** 1.5
    for at in np.flatnonzero(rng.random(len(seen)) < often):
        meets = (
            (cameras == cameras[at]) & (spans[:, 0] < spans[at, 1]) & (spans[:, 1] > spans[at, 0])
        )
        shown[at] += (
            0.7 * rng.uniform() ** 1.5 * (seen[rng.choice(np.flatnonzero(meets))] - seen[at])
        )
    return shown


def _between(rng: np.random.Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))
