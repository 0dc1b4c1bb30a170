"""Finds the sightings at a time and place, and those that were in one picture with someone."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from math import inf
from pathlib import Path

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.errors import RlguiError
from rlgui.inputs.video.boxes import boxes_at
from rlgui.inputs.video.scenes import read_cut
from rlgui.jobs import Job, Progress
from rlgui.names import counted, fold, listed
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.case import Corners, Sighting
from rlgui.protocol.requests.searches import Scope

_SIDE_BY_SIDE = 0.8  # between two people's feet, in their heights
_STEP = 0.2  # seconds


def within(
    scope: Scope, seen: list[Sighting], cameras: list[str], tracklets: list[Tracklet]
) -> Job[tuple[list[Sighting], list[str]]]:
    """Returns each from when it is within the scope, and warnings of what could not be tried."""
    warnings, drawn = [], scope.zone or scope.line
    if scope.since and scope.until and scope.until < scope.since:
        raise RlguiError("The search ends before it begins.")
    if scope.camera:
        named = [each for each in cameras if each == scope.camera]
        named = named or [each for each in cameras if fold(each) == fold(scope.camera)]
        if not named:
            raise RlguiError(f"This case has no camera '{scope.camera}'. It has {listed(cameras)}.")
        seen = [each for each in seen if each.camera in named]
    elif drawn and len(cameras) > 1:
        raise RlguiError("A zone or a line is on one camera's picture. Say which camera.")
    timed = scope.since or scope.until
    if not (timed or drawn):
        return seen, []
    found, untimed, uncut = [], 0, 0
    for done, each in enumerate(seen):
        yield Progress("Searching", done / len(seen))
        if timed and not each.moment:
            untimed += 1
            continue
        since, until = _window(scope, each)
        if (each.start or 0) > until or (each.end or 0) < since:
            continue
        if not drawn:
            found.append(replace(each, start=max(each.start or 0, since)))
        elif not len(path := _path(tracklets[each.number].path)):
            uncut += 1
        elif len(times := _times_there(scope, path, since, until)):
            found.append(replace(each, start=float(times[0])))
    if untimed:
        warnings.append(f"Not searched: {counted(untimed, 'sighting')} whose time is not known.")
    if uncut:
        warnings.append(f"Not searched: {counted(uncut, 'sighting')} with no place in a video.")
    return found, warnings


def companions(
    own: list[Sighting], others: list[Sighting], tracklets: list[Tracklet]
) -> Job[dict[int, tuple[Sighting, float, float]]]:
    """Returns by identity a sighting, the seconds side by side, and the seconds in one picture."""
    by_footage = defaultdict(list)
    for each in (each for each in others if each.start is not None):
        by_footage[each.footage].append(each)
    met = defaultdict(list)
    for done, one in enumerate(own):
        yield Progress("Searching", done / len(own))
        ours = _path(tracklets[one.number].path)
        for other in by_footage[one.footage]:
            since = max(one.start or 0, other.start or 0)
            until = min(one.end or 0, other.end or 0)
            if since < until and len(ours) and len(theirs := _path(tracklets[other.number].path)):
                times = np.arange(since, until, _STEP)
                first, second = boxes_at(ours, times), boxes_at(theirs, times)
                apart = np.linalg.norm(_feet(first) - _feet(second), axis=1)
                close = times[apart < _SIDE_BY_SIDE * (first[:, 3] - first[:, 1])]
                shown = replace(other, start=float(close[0]) if len(close) else since)
                beside = len(close) / len(times) * (until - since)
                met[other.identity].append((beside, until - since, shown))
    return {
        identity: (
            max(each, key=lambda m: m[:2])[2],
            sum(m[0] for m in each),
            sum(m[1] for m in each),
        )
        for identity, each in met.items()
    }


def _window(scope: Scope, seen: Sighting) -> tuple[float, float]:
    """Returns the scope's times as seconds into the sighting's video."""
    zero = datetime.fromisoformat(seen.began).timestamp() if seen.began else 0
    return (
        scope.since.timestamp() - zero if scope.since else -inf,
        scope.until.timestamp() - zero if scope.until else inf,
    )


def _path(tracklet: Path) -> Floats:
    return np.array(cut.path if (cut := read_cut(tracklet)) else ()).reshape(-1, 5)


def _feet(boxes: Floats) -> Floats:
    return np.column_stack([boxes[:, [0, 2]].mean(1), boxes[:, 3]])


def _times_there(scope: Scope, path: Floats, since: float, until: float) -> Floats:
    """The path is filled in, since someone can pass a small zone between two looks."""
    times = np.union1d(path[:, 0], np.arange(path[0, 0], path[-1, 0], _STEP / 5))
    boxes = boxes_at(path, times)
    feet, there = _feet(boxes), (times >= since) & (times <= until)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    if scope.zone:
        there &= _inside(feet, scope.zone) | _inside(middles, scope.zone)
    if scope.line:
        there &= _crossing(feet, scope.line) | _crossing(middles, scope.line)
    return np.asarray(times[there])


def _inside(points: Floats, zone: Corners) -> Bools:
    low, high = np.sort(np.reshape(zone, (2, 2)), 0)
    return np.asarray(((points >= low) & (points <= high)).all(1))


def _crossing(points: Floats, line: Corners) -> Bools:
    """Marks each point that is the first on the line's other side."""
    start, end = np.reshape(line, (2, 2))
    along, offsets = end - start, points - start
    sides = along[0] * offsets[:, 1] - along[1] * offsets[:, 0] > 0
    share = offsets @ along / max(float(along @ along), 1e-9)
    return np.asarray((sides != np.r_[sides[0], sides[:-1]]) & (share >= 0) & (share <= 1))
