"""Follows people from one look at a video to the next.

A track ends wherever it could go on with either of two people. Linking can join the pieces of one
person, but it cannot part a track that holds two.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from rlgui.arrays import Floats, Pixels
from rlgui.inputs.cameras.frames import as_jpeg, resized
from rlgui.inputs.video.boxes import areas, crop, intersections
from rlgui.inputs.video.motion import camera_motion, small_grey
from rlgui.inputs.video.reading import Frame, Video
from rlgui.jobs import Job, Progress

SURE = 0.5  # a detector's score
_LOST_SECONDS, _LONGEST_GAP, _LONGEST_SECONDS = 1.3, 2.1, 600.0
_LEAST_LOOKS = 3
# In a person's heights: how far a box jitters, and how far off their pace can be guessed.
_JITTER, _KNOWN_PACE, _UNKNOWN_PACE = 0.05, 0.2, 0.55
_SIZE_JITTER = 0.12
_LOOKS_WEIGHT = 25.0
# Costs are in log odds. Above the first nobody is matched; within the second, it is a toss-up.
_DEAREST, _TOSS_UP = 9.0, 1.5
_STILL_REACH, _STILL_SCORE, _WAITED_SECONDS = 0.15, 0.8, 3.0
_MOSTLY_HIDDEN = 0.65
# The people in a frame, which is given with its number; or None if it was not looked at.
Found: TypeAlias = Callable[[int, Frame], Floats | None]

MARGIN_SECONDS = 1.0  # before and after a track, in which the others' boxes are noted too
_NOBODY, _NEAR = np.zeros((0, 4)), 0.3  # in a person's heights
_BANDS = 4
# The middles of the bins in CIELAB, and how far into its neighbours each reaches.
_LIGHTS, _HUES = (np.linspace(10, 245, 10), 18), (128 + np.array([-16, -5, 0, 5, 16]), 5)


class Detection(NamedTuple):
    """A detection is one person in one frame."""

    frame: int  # from 1
    seconds: float
    box: Floats
    score: float
    hidden: float  # the share that another's box covers
    colours: Floats  # of unit length
    crop: bytes  # a JPEG file
    beside: Floats = _NOBODY  # the boxes of all the others who were found, doubtful ones too


@dataclass(eq=False)
class Track:
    detections: list[Detection]
    box: Floats  # the last, moved with the camera
    colours: Floats
    pace: Floats = field(default_factory=lambda: np.zeros(2))  # pixels a second
    walked: Floats = field(default_factory=lambda: np.zeros(2))  # from its start, in heights
    reach: float = 0.0  # the furthest that this has been
    others: list[tuple[float, Floats]] = field(default_factory=list)  # their boxes at each look

    def add(self, detection: Detection) -> None:
        step = _centres(detection.box) - _centres(self.box)
        seconds, count = detection.seconds - self.detections[-1].seconds, len(self.detections)
        self.pace += max(1 / count, min(2 * seconds, 1)) * (step / seconds - self.pace)
        self.walked += step / (detection.box[3] - detection.box[1])
        self.reach = max(self.reach, float(np.hypot(*self.walked)))
        colours = self.colours + 0.3 * (1 - detection.hidden) ** 2 * (
            detection.colours - self.colours
        )
        self.box, self.colours = detection.box.copy(), colours / np.linalg.norm(colours)
        self.detections.append(detection)

    @property
    def is_person(self) -> bool:
        """What never moves is taken for a tripod or a poster, unless the detector has no doubt."""
        score = float(np.median([detection.score for detection in self.detections]))
        clear = sum(
            detection.score >= SURE and detection.hidden < _MOSTLY_HIDDEN
            for detection in self.detections
        )
        needed = SURE if self.reach >= _STILL_REACH else _STILL_SCORE
        return clear >= _LEAST_LOOKS and score >= needed


class Tracker:
    def __init__(self, longest: float = _LONGEST_SECONDS) -> None:
        self._longest = longest
        self.tracks: list[Track] = []
        self._looked_at = 0.0
        self._ended: list[Track] = []  # lately
        self._looks: list[tuple[float, Floats]] = []  # the latest, each with everyone's boxes

    def follow(self, seconds: float, detections: list[Detection], motion: Floats) -> list[Track]:
        """`motion` maps the last look's pixels to this one's. Returns the tracks that ended."""
        for track in self.tracks:
            track.box = (track.box.reshape(2, 2) @ motion[:, :2].T + motion[:, 2]).ravel()
        gap, self._looked_at = seconds - self._looked_at, seconds
        ended = [track for track in self.tracks if _is_over(track, seconds, gap, self._longest)]
        tracks = [track for track in self.tracks if track not in ended]
        free = set(range(len(detections)))
        if tracks and detections:
            costs = _costs(tracks, detections, seconds)
            for row, column, clear in _assign(costs):
                if clear:
                    tracks[row].add(detections[column])
                    free.remove(column)
                else:
                    ended.append(tracks[row])
        new = (detections[at] for at in sorted(free) if detections[at].score >= SURE)
        self.tracks = [track for track in tracks if track not in ended]
        lately = (t for t in self._ended if seconds - t.detections[-1].seconds < _WAITED_SECONDS)
        self._ended = [*lately, *ended]
        self.tracks += map(self._begin, new)
        everyone = np.array([each.box for each in detections]).reshape(-1, 4)
        for track in (*self.tracks, *ended):
            own = track.detections[-1]
            track.others.append((seconds, own.beside if own.seconds == seconds else everyone))
        recent = (look for look in self._looks if look[0] > seconds - MARGIN_SECONDS)
        self._looks = [*recent, (seconds, everyone)]
        return [track for track in ended if track.is_person]

    def _begin(self, detection: Detection) -> Track:
        """Someone who stands where a walker's track has just ended has walked there."""
        box = detection.box[None]
        there = (t for t in self._ended if intersections(box, t.box[None]) > areas(box) / 2)
        reach = max((track.reach for track in there), default=0.0)
        others = [look for look in self._looks if look[0] >= detection.seconds - MARGIN_SECONDS]
        return Track([detection], box[0].copy(), detection.colours, reach=reach, others=others)

    def finish(self) -> list[Track]:
        ended, self.tracks = self.tracks, []
        return [track for track in ended if track.is_person]


def _is_over(track: Track, seconds: float, gap: float, longest: float) -> bool:
    """A track that was seen at the last look, `gap` seconds ago, always gets this one."""
    lost = _LOST_SECONDS if len(track.detections) >= _LEAST_LOOKS else _LOST_SECONDS / 3
    lost = max(lost, min(1.01 * gap, _LONGEST_GAP))
    first, last = track.detections[0].seconds, track.detections[-1].seconds
    return seconds - last > lost or seconds - first > longest


def _centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def _costs(tracks: list[Track], detections: list[Detection], seconds: float) -> Floats:
    last, boxes = np.array([t.box for t in tracks]), np.array([s.box for s in detections])
    gaps = np.array([seconds - track.detections[-1].seconds for track in tracks])[:, None]
    heights = last[:, 3:] - last[:, 1:2]
    doubt = np.array([_KNOWN_PACE if len(t.detections) > 1 else _UNKNOWN_PACE for t in tracks])[
        :, None
    ]
    spread = _JITTER + doubt * gaps
    expected = _centres(last) + gaps * np.array([track.pace for track in tracks])
    apart = np.linalg.norm(_centres(boxes) - expected[:, None], axis=2) / heights / spread
    grown = np.log((boxes[:, 3] - boxes[:, 1]) / heights) / _SIZE_JITTER
    alike = np.array([t.colours for t in tracks]) @ np.array([s.colours for s in detections]).T
    seen = 1 - np.array([detection.hidden for detection in detections]) / 2
    unsure = np.array([max(SURE - detection.score, 0) for detection in detections])
    # Heavy tails, since a box that is half hidden jumps.
    moving = (
        3 * np.log1p(apart**2 / 4) + 2 * np.log(spread / _JITTER) + 1.5 * np.log1p(grown**2 / 2)
    )
    return np.asarray(moving + _LOOKS_WEIGHT * seen * (1 - alike) + 10 * unsure)


def _assign(costs: Floats) -> list[tuple[int, int, bool]]:
    """Tracks with their detections, and whether giving either to another would be clearly worse."""
    gains = (_DEAREST - costs).clip(0)
    pairs = [pair for pair in zip(*linear_sum_assignment(-gains), strict=True) if gains[pair]]
    best, found = sum(gains[pair] for pair in pairs), []
    for row, column in pairs:
        without = gains.copy()
        without[row, column] = 0
        other = linear_sum_assignment(-without)
        contested = without[row].any() or without[:, column].any()
        found.append((row, column, not contested or best - without[other].sum() >= _TOSS_UP))
    return found


class Follower:
    """Gives a tracker the people in each look, and how the camera has moved."""

    def __init__(self, longest: float = _LONGEST_SECONDS) -> None:
        self.tracker = Tracker(longest)
        self._last: tuple[Pixels, Floats] | None = None

    def see(self, number: int, frame: Frame, people: Floats) -> list[Track]:
        """Returns the tracks that ended."""
        if not (len(people) or self.tracker.tracks):
            return []
        last, grey = self._last, small_grey(picture := frame.picture())
        motion = camera_motion(last[0], grey, len(picture), last[1]) if last else np.eye(2, 3)
        self._last = grey, people
        detections = list(_detections(number, frame.seconds, picture, people))
        return self.tracker.follow(frame.seconds, detections, motion)


def follow(video: Video, found: Found, take: Callable[[Track, int], object]) -> Job[None]:
    """`take` is given each track as it ends, and the number of frames read by then."""
    follower, number = Follower(), 0
    for number, frame in enumerate(video.frames(), 1):
        if (people := found(number, frame)) is not None:
            yield Progress("Following people", min(frame.seconds / max(video.seconds, 1e-3), 1))
            for track in follower.see(number, frame, people):
                take(track, number)
    for track in follower.tracker.finish():
        take(track, number)


def _detections(
    number: int, seconds: float, picture: Pixels, people: Floats
) -> Iterator[Detection]:
    covered = intersections(people, people) / np.maximum(areas(people), 1)[:, None]
    np.fill_diagonal(covered, 0)
    # Whoever stands lower in the picture is nearer.
    feet = people[:, 3] - 0.03 * (people[:, 3] - people[:, 1])
    nearer, sure = people[:, 3] >= feet[:, None], people[:, 4] >= SURE
    in_front = nearer & sure
    around = people[:, :4] + _NEAR * (people[:, 3:4] - people[:, 1:2]) * np.array([-1, -1, 1, 1])
    # Someone in front is wider, or is found surely. Any other box there is an echo of this one.
    widths = people[:, 2] - people[:, 0]
    others = sure | ~nearer | (widths > (1 + _SIZE_JITTER) * widths[:, None])
    others = (others | (intersections(around, people) == 0)) & ~np.eye(len(people), dtype=bool)
    hidden = (covered * in_front).max(1, initial=0)
    for at, row in enumerate(people):
        if (image := crop(picture, row)) is not None:
            yield Detection(
                frame=number,
                seconds=seconds,
                box=row[:4],
                score=row[4],
                hidden=hidden[at],
                colours=_colours(image),
                crop=as_jpeg(image),
                beside=people[others[at], :4],
            )


def _colours(image: Pixels) -> Floats:
    """Returns a soft histogram of each band, down the middle of the box."""
    lab = cv2.cvtColor(resized(image, 32, 16)[:, 3:13], cv2.COLOR_RGB2LAB).reshape(_BANDS, -1, 3)
    shares = []
    for channel, (middles, reach) in enumerate((_LIGHTS, _HUES, _HUES)):
        near = np.exp(-(((lab[..., channel, None] - middles) / reach) ** 2) / 2) + 1e-4
        shares.append(near / near.sum(-1, keepdims=True))
    hues = (shares[1][..., None] * shares[2][:, :, None]).reshape(*lab.shape[:2], -1)
    roots = np.sqrt(shares[0].transpose(0, 2, 1) @ hues).ravel()
    return np.asarray(roots / np.linalg.norm(roots), np.float32)
