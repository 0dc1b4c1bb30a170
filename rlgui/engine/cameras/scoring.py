"""Scores a table of matches against a table of who each tracklet is."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.errors import InputError, RlguiError
from rlgui.inputs.tables.table import read_rows
from rlgui.jobs import Job, Progress
from rlgui.names import tidy_name
from rlgui.protocol.reid.steps import Action
from rlgui.reid.metrics import Label, OpenSet, Retrieval, open_set, retrieval

_DECISIONS = {action.label: action.value for action in Action}
_MATCHES, _TRUTH = ("query", "gallery", "rank"), ("tracklet", "person", "camera")
_UNKNOWN = len(Action)


class Scores(NamedTuple):
    retrieval: Retrieval
    rates: OpenSet | None  # they need a `decision` column that says same, different or unsure
    warnings: list[str]


@dataclass
class _Ranked:
    """It holds one query's rows. A large set has tens of millions in all."""

    ranks: "array[int]" = field(default_factory=lambda: array("I"))
    gallery: "array[int]" = field(default_factory=lambda: array("I"))
    said: bytearray = field(default_factory=bytearray)


def score_matches(
    matches: Path,
    truth: Path,
    query_camera: str | None = None,
    roles: Mapping[str, str] | None = None,
) -> Job[Scores]:
    """Where two cameras have a tracklet of one name, `query_camera` tells which is the query."""
    roles = roles or {}
    if stray := set(roles.values()) - {*_MATCHES, "decision", *_TRUTH}:
        raise RlguiError(
            f"No column is the {stray.pop()}; choose from {', '.join(_MATCHES + _TRUTH)}."
        )
    labels = _read_labels(truth, roles)
    numbers = {name: at for at, name in enumerate(labels)}
    ranked = defaultdict[str, _Ranked](_Ranked)
    for row, cells in read_rows(matches, _MATCHES, "decision", roles):
        query, gallery, rank = cells[:3]
        if query not in numbers or gallery not in numbers:
            unknown = gallery if query in numbers else query
            raise InputError(matches, f"'{unknown}' is not in {truth}", row)
        # pandas writes whole numbers as 1.0 once a column has had a gap.
        if not (place := rank.removesuffix(".0")).isdecimal() or len(place) > 9:
            raise InputError(matches, f"'rank' is '{rank}', not a place for '{query}'", row)
        (own := ranked[query]).ranks.append(int(place))
        own.gallery.append(numbers[gallery])
        own.said.append(_DECISIONS.get(cells[-1].lower(), _UNKNOWN))
        if row % 100_000 == 0:
            yield Progress(f"Read {row:,} matches")
    if not ranked:
        raise InputError(matches, "has a header but no rows")
    if twice := [name for name, own in ranked.items() if len(set(own.ranks)) < len(own.ranks)]:
        raise InputError(matches, f"'rank' gives '{twice[0]}' one place twice")
    camera, warnings = _query_camera(truth, labels, ranked, query_camera)
    queries = {name: _label(truth, name, labels[name], camera, True) for name in ranked}
    names, used = list(labels), set[int]().union(*(own.gallery for own in ranked.values()))
    found = {at: _label(truth, names[at], labels[names[at]], camera, False) for at in used}

    def rankings() -> Iterator[tuple[Label, list[Label], list[int]]]:
        for name, own in ranked.items():
            order = np.argsort(own.ranks).tolist()
            said = [own.said[at] for at in order]
            yield queries[name], [found[own.gallery[at]] for at in order], said

    result, rates = retrieval((query, gallery) for query, gallery, _ in rankings()), None
    unknown_in = [name for name, own in ranked.items() if _UNKNOWN in own.said]
    if unknown_in and any(set(own.said) - {_UNKNOWN} for own in ranked.values()):
        cause = f"a decision for '{unknown_in[0]}' is not same, different or unsure"
        warnings.append(f"{matches}: {cause}, so the shares called same are left out")
    if not unknown_in:
        actions = list(Action)
        rates = open_set(
            (query, [(label, actions[each]) for label, each in zip(gallery, said, strict=True)])
            for query, gallery, said in rankings()
        )
    if not result.queries and not (rates and rates.unsure.total):
        raise InputError(truth, "gives no query a match in another camera")
    return Scores(result, rates, warnings)


def _read_labels(truth: Path, roles: Mapping[str, str]) -> dict[str, list[Label]]:
    labels: dict[str, list[Label]] = defaultdict(list)
    for row, (name, *cells) in read_rows(truth, _TRUTH, roles=roles):
        person, camera = map(tidy_name, cells)
        if not person:
            raise InputError(truth, f"'{name}' needs a person", row)
        if any(each.camera == camera and each.person != person for each in labels[name]):
            raise InputError(truth, f"'{name}' in '{camera}' is given a second person", row)
        if (label := Label(person, camera)) not in labels[name]:
            labels[name].append(label)
    return labels


def _query_camera(
    truth: Path, labels: dict[str, list[Label]], queries: Collection[str], given: str | None
) -> tuple[Hashable, list[str]]:
    given = given and tidy_name(given)
    cameras = dict.fromkeys(label.camera for own in labels.values() for label in own)
    if given is not None and given not in cameras:
        raise InputError(truth, f"has no camera '{given}'")
    if given is not None or all(len(own) == 1 for own in labels.values()):
        return given, []
    if len(plain := {labels[name][0].camera for name in queries if len(labels[name]) == 1}) == 1:
        return plain.pop(), []
    first = next(iter(cameras))
    told = f"two cameras have tracklets of one name, so the queries were taken to be from '{first}'"
    return first, [f"{truth}: {told}. --query-camera chooses another."]


def _label(truth: Path, name: str, own: list[Label], camera: Hashable, is_query: bool) -> Label:
    fitting = own if len(own) == 1 else [one for one in own if (one.camera == camera) == is_query]
    if len(fitting) != 1:
        raise InputError(
            truth, f"has '{name}' in several cameras; keep only the two that were matched"
        )
    return fitting[0]
