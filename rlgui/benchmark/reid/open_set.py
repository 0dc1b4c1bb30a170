"""What is called the same person when some queries are not in the gallery at all."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.benchmark.catalogue import People
from rlgui.benchmark.reid.footage import EncodedSet, split_by_half
from rlgui.benchmark.trial import Trial
from rlgui.inputs.datasets.camera_sets import Split
from rlgui.jobs import Job
from rlgui.protocol.reid.settings import (
    COLOUR_ENCODER,
    DEFAULT_ENCODER,
    FRAMES,
    GALLERY,
    QUERY,
    ReidSettings,
)
from rlgui.protocol.reid.steps import Action
from rlgui.reid.episode import unit
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.metrics import open_set
from rlgui.reid.ranking import Ranking

# How many of every 36 people pass the query camera alone, both, and the gallery's alone.
_CASES = {
    "half absent": (12, 12, 12),
    "all absent": (18, 0, 18),
    "none absent": (0, 36, 0),
    "half absent, small site": (4, 4, 4),
    "half absent, few queries": (2, 2, 32),
}
_STRICTNESSES = -2, 0, 2
_TUNING_SITES = 3


class _Best(NamedTuple):
    """Each query against the gallery, by the similarity of their pooled frames."""

    orders: Ints
    similarity: Floats  # to its best candidate
    mutual: Bools  # no other query is more like that one
    right: Bools
    present: Bools


def absent(trial: Trial) -> Job[None]:
    """Measures how absent people are told apart when there is no trained model.

    Each repeat takes the next pair of cameras, and deals the people anew.
    """
    rng = np.random.default_rng(trial.seed)
    tuning = [
        _deal(split_by_half(trial, People.TUNING), _CASES["half absent"], rng)
        for _ in range(_TUNING_SITES)
    ]
    held_out = split_by_half(trial, People.HELD_OUT)
    tested = {case: _deal(held_out, parts, rng) for case, parts in _CASES.items()}
    for encoder in [trial.encoder] if trial.encoder else [DEFAULT_ENCODER, COLOUR_ENCODER]:
        found = []
        for split in tuning:
            found.append((yield from _best(*(yield from _site(trial, split, encoder)))))
        thresholds = _threshold(found, mutual=False), _threshold(found, mutual=True)
        for case, split in tested.items():
            footage, matcher = yield from _site(trial, split, encoder)
            rows = yield from _ours(footage, matcher)
            rows |= _peers(footage, (yield from _best(footage, matcher)), *thresholds)
            for row, figures in rows.items():
                trial.results.add(f"{encoder}, {case}", row, figures)


def _deal(split: Split, parts: tuple[int, int, int], rng: np.random.Generator) -> Split:
    both = {clip.person for clip in split.query} & {clip.person for clip in split.gallery}
    people = rng.permutation(sorted(both)).tolist()
    absent, queried, seen = np.ceil(np.cumsum(parts) * len(people) / 36).astype(int)
    query = [clip for clip in split.query if clip.person in people[:queried]]
    gallery = [
        clip for clip in split.gallery if clip.person in people[min(absent, seen - 2) : seen]
    ]
    return Split([], query, gallery)


def _site(trial: Trial, split: Split, encoder: str) -> Job[tuple[EncodedSet, TrackletMatcher]]:
    footage = EncodedSet(trial, split)
    yield from footage.encode_with(encoder)
    return footage, (yield from footage.matcher(ReidSettings(seed=trial.seed), None))


def _ours(footage: EncodedSet, matcher: TrackletMatcher) -> Job[dict[str, dict[str, float]]]:
    rows = {}
    for strictness in _STRICTNESSES:
        rankings: list[Ranking] = yield from footage.rank(matcher, strictness=strictness)
        firsts = [(each.gallery, each.decisions[0]) for each in rankings]
        rows[f"rlgui, strictness {strictness}"] = _rates(footage, firsts)
    return rows


def _peers(
    footage: EncodedSet, best: _Best, plain: float, both: float
) -> dict[str, dict[str, float]]:
    rules = {
        "Mutual best match": best.mutual,
        "A tuned threshold": best.similarity > plain,
        "Mutual best and a tuned threshold": best.mutual & (best.similarity > both),
    }
    said = {name: np.where(same, Action.SAME, Action.DIFFERENT) for name, same in rules.items()}
    return {name: _rates(footage, zip(best.orders, said[name], strict=True)) for name in rules}


def _best(footage: EncodedSet, matcher: TrackletMatcher) -> Job[_Best]:
    points = unit(
        (yield from matcher.bank.means(np.arange(len(footage.cameras)), FRAMES)) @ matcher.whitening
    )
    queries, gallery = (np.flatnonzero(footage.cameras == camera) for camera in (QUERY, GALLERY))
    similarity = points[queries] @ points[gallery].T
    people = np.array([label.person for label in footage.labels])
    same = people[queries, None] == people[gallery]
    rows, first = np.arange(len(similarity)), similarity.argmax(1)
    orders = gallery[np.argsort(-similarity, kind="stable")]
    mutual = similarity.argmax(0)[first] == rows
    return _Best(orders, similarity.max(1), mutual, same[rows, first], same.any(1))


def _threshold(sites: list[_Best], mutual: bool) -> float:
    """The similarity that makes the fewest errors on these sites, of both kinds together."""
    _, *columns = zip(*sites, strict=True)
    similarity, is_mutual, right, present = map(np.concatenate, columns)
    ordered = np.sort(similarity)
    choices = (ordered[1:] + ordered[:-1]) / 2
    same = (similarity > choices[:, None]) & (is_mutual | (not mutual))
    gains = (same & right)[:, present].mean(1) - same[:, ~present].mean(1)
    return float(np.median(choices[gains == gains.max()]))


def _rates(footage: EncodedSet, firsts: Iterable[tuple[Ints, int]]) -> dict[str, float]:
    """From each query's gallery in order, and the decision on the first of it."""
    labels = footage.labels
    rates = open_set(
        (labels[query], [(labels[at], Action(decision)) for at in order])
        for query, (order, decision) in enumerate(firsts)
    )
    names = "Absent called same", "Right match called same", "Unsure"
    return {name: share.value for name, share in zip(names, rates, strict=True)}
