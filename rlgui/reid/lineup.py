"""Some of a site's tracklets side by side, which is the context in which a pair is judged."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.protocol.reid.settings import FRAMES
from rlgui.reid.constraints import Constraints
from rlgui.reid.episode import dot, unit
from rlgui.reid.space import Metric

MOST_MEMBERS = 320
CIRCUMSTANCES, SIMILARITIES = 24, 5
EVIDENCE = SIMILARITIES + 3

_SAMPLED, _NEIGHBOURS = 256, 7
FOCUS_AT_ONCE = 32
# A track that breaks often begins again before its last box has gone.
AT_ONCE_SECONDS = 0.3
# What is assumed of footage too small to tell, and how many pairs that is worth.
_USUAL_SPREAD, _USUAL_PAIRS = 0.15, 30
_TAILS = 0.5, 0.85, 0.97
_SOON_SECONDS = 0.7, 5.0
# Two of one view are this alike, and their squared distance is at most so many times their noise's.
_ONE_VIEW_COSINE, _ONE_VIEW_NOISES = 0.6, 2.0
# The agent has not met longer tracklets, more of them, or noisier frames.
_LONG, _MANY, _NOISIEST = 150, 3000, 4.0


@dataclass(frozen=True)
class Crowd:
    """It holds every tracklet as one whitened point, and what counts as alike among them.

    All that the agent sees is a ratio or an angle, so it serves any encoder at any scale.
    """

    points: Floats  # each tracklet's mean, less its camera's
    lengths: Ints  # in frames
    cameras: Ints
    offsets: Floats  # of each camera's mean from that of all
    noise: float  # how far a frame usually lies from its tracklet's mean
    videos: Ints  # that each was cut from, or −1
    spans: Floats  # the seconds at which each began and ended there
    means: Floats  # the points before they were whitened
    space: Metric
    whitening: Floats

    @classmethod
    def of(
        cls, means: Floats, lengths: Ints, cameras: Ints, space: Metric, whitening: Floats
    ) -> Self:
        """`means` are reduced by the metric, and not yet whitened."""
        centres = space.centres @ space.basis @ whitening
        noise = float(np.sqrt(max(np.sum(whitening * (space.within @ whitening)), 0)))
        offsets = centres - np.average(centres, 0, np.bincount(cameras, minlength=len(centres)))
        untimed = np.full(len(means), -1), np.full((len(means), 2), np.nan)
        return cls(
            means @ whitening, lengths, cameras, offsets, noise, *untimed, means, space, whitening
        )

    def taught(self, same: Ints) -> "Crowd":
        """Returns it under a metric that ignores how these pairs of one person differ."""
        whitening = self.space.whitening(self.means[same[:, 0]] - self.means[same[:, 1]])
        crowd = Crowd.of(self.means, self.lengths, self.cameras, self.space, whitening)
        return replace(crowd, videos=self.videos, spans=self.spans)

    @cached_property
    def directions(self) -> Floats:
        return unit(self.points).astype(np.float32)

    @cached_property
    def sizes(self) -> Floats:
        return np.sqrt(dot(self.points, self.points))

    @cached_property
    def sample(self) -> Ints:
        return np.arange(len(self.points))[:: len(self.points) // _SAMPLED + 1]

    @cached_property
    def size(self) -> float:
        """Returns the usual length of a point."""
        return max(float(np.median(self.sizes[self.sample])), 1e-30)

    @cached_property
    def spread(self) -> float:
        """Returns the deviation of strangers' similarities. Most pairs are strangers."""
        some = self.directions[self.sample]
        alike = (some @ some.T)[np.triu_indices(len(some), 1)]
        deviation = 1.4826 * np.median(np.abs(alike - np.median(alike))) if len(alike) else 0
        trust = len(alike) / (len(alike) + _USUAL_PAIRS)
        return float(trust * deviation + (1 - trust) * _USUAL_SPREAD)

    def gaps(self, first: Ints, second: Ints) -> Floats:
        """Returns the seconds between two tracklets of one video, and NaN for any others.

        They are negative for two that were in one picture at once.
        """
        (starts, ends), videos = self.spans.T, self.videos
        gaps = np.maximum(starts[first], starts[second]) - np.minimum(ends[first], ends[second])
        return np.where((videos[first] == videos[second]) & (videos[first] >= 0), gaps, np.nan)

    def at_once(self, first: Ints | int, second: Ints | int) -> Bools:
        """Says whether two were in one picture for so long that they cannot be one person."""
        first, second = np.asarray(first), np.asarray(second)
        return np.asarray((self.gaps(first, second) < -AT_ONCE_SECONDS) & (first != second))

    def resemble(self, first: Ints, second: Ints) -> Bools:
        """Says whether two are more alike than strangers usually are.

        A Yes on two who are not still holds. But it is a slip or a change of clothes, and says
        nothing of how other people vary.
        """
        return np.asarray(
            np.einsum("...k,...k", *(self.directions[at] for at in (first, second))) > 0
        )

    def around(self, focus: Ints) -> Ints:
        """Returns the members of a lineup for these: everyone, or they and their lookalikes."""
        if len(self.points) <= MOST_MEMBERS:
            return np.arange(len(self.points))
        alike = self.directions[focus] @ self.directions.T
        count = max(_NEIGHBOURS, 2 * FOCUS_AT_ONCE // len(focus)) + 1
        return np.union1d(focus, np.argpartition(-alike, count, 1)[:, :count])

    def similarities(self, cosines: Floats, first: Floats, second: Floats) -> list[Floats]:
        """Describes pairs of pooled points by their cosine, and by the lengths of both."""
        sizes = [np.log(each / self.size + 0.05) for each in (first, second)]
        product = np.arcsinh(cosines * first * second / self.size**2 / self.spread / 2)
        standard = np.arcsinh(cosines / self.spread / 4) * 2
        return [standard, 3 * cosines, product, 2 * np.minimum(*sizes), 2 * np.maximum(*sizes)]


@dataclass(frozen=True)
class Lineup:
    """Each of its tables has a row and a column for each member."""

    crowd: Crowd
    members: Ints
    constraints: Constraints | None = None

    @property
    def cameras(self) -> Ints:
        return np.unique(self.crowd.cameras[self.members], return_inverse=True)[1]

    @cached_property
    def settled(self) -> tuple[Bools, Bools]:
        """Returns which are known to be one person, and which to be two."""
        if self.constraints is None:
            return (np.zeros((len(self.members),) * 2, bool),) * 2
        same, apart = self.constraints.among(self.members)
        return same & self.crowd.resemble(self.members[:, None], self.members), apart

    def one_view(self) -> Bools:
        """Says which show the same view: a tracklet and itself, or its near copy in another camera.

        Two cameras side by side give those.
        """
        crowd, members = self.crowd, self.members
        directions, sizes = crowd.directions[members], crowd.sizes[members]
        cosines, cameras = directions @ directions.T, crowd.cameras[members]
        squares = sizes[:, None] ** 2 + sizes**2 - 2 * cosines * sizes[:, None] * sizes
        noises = crowd.noise**2 / crowd.lengths[members].clip(max=FRAMES)
        near = (cosines > _ONE_VIEW_COSINE) & (
            squares < _ONE_VIEW_NOISES * (noises[:, None] + noises)
        )
        return np.asarray(near & (cameras[:, None] != cameras) | np.eye(len(members), dtype=bool))

    def features(self) -> Floats:
        """Describes each pair, with its circumstances first and then the evidence."""
        features = *self._circumstances(), *self._evidence()
        return np.stack(np.broadcast_arrays(*features), dtype=np.float32)

    def _circumstances(self) -> list[Floats | Bools | float]:
        crowd, members = self.crowd, self.members
        cameras, total = crowd.cameras[members], len(crowd.points)
        offsets = crowd.offsets / crowd.size
        distances = np.linalg.norm(offsets[:, None] - offsets, axis=2)[cameras][:, cameras]
        gaps = np.nan_to_num(crowd.gaps(members[:, None], members), nan=np.inf)
        np.fill_diagonal(gaps, np.inf)
        together, after = gaps <= 0, np.where(gaps > 0, gaps, np.inf)
        own = (
            2 / np.sqrt(crowd.lengths[members].clip(max=FRAMES)),
            np.log(crowd.lengths[members].clip(max=_LONG)) / 2 - 1,
            2 / np.sqrt(np.bincount(crowd.cameras)[cameras]),
            np.log1p(together.sum(1)) / 2,
        )
        return [
            cameras[:, None] == cameras,
            2.0 * together,
            *(2 * np.exp(-after / seconds) for seconds in _SOON_SECONDS),
            np.log1p(distances),
            *(pick(each[:, None], each) for each in own for pick in (np.minimum, np.maximum)),
            np.log(min(total, _MANY)) / 2 - 2,
            np.log(max(min(total, _MANY) / len(members), 1)) / 2,
            np.log(crowd.spread / _USUAL_SPREAD),
            np.log1p(min(crowd.noise / crowd.size, _NOISIEST)),
            1 / len(np.unique(cameras)),
            *self._by_company(gaps),
        ]

    def _by_company(self, gaps: Floats) -> list[Floats | float]:
        """Calibrates on those who were in one picture, since they are known to be strangers.

        If other pairs of a video are more alike than they, its people come back. And two who might
        well have met, and never did, are the likelier to be one.
        """
        crowd, members = self.crowd, self.members
        together, filmed = gaps <= 0, np.isfinite(gaps)
        if not together.any():
            return [0.0] * 6
        alike = crowd.directions[members] @ crowd.directions[members].T / crowd.spread
        strangers, others = alike[together], alike[filmed & ~together]
        trust = len(strangers) / (len(strangers) + 2 * _USUAL_PAIRS)
        seconds = np.nan_to_num(np.diff(crowd.spans[members])) + 0.1
        meeting = np.where(filmed, seconds + seconds.T, 0)
        meeting = (meeting * together.sum() / meeting.sum()).clip(max=1)
        excess = [
            np.mean(others > bound) if len(others) else 0
            for bound in np.quantile(strangers, _TAILS)
        ]
        return [
            3 * meeting,
            trust,
            trust * float(strangers.std() - 1),
            *(trust * 12 * (share - 1 + tail) for share, tail in zip(excess, _TAILS, strict=True)),
        ]

    def _evidence(self) -> list[Floats]:
        crowd, members = self.crowd, self.members
        directions, sizes = crowd.directions[members], crowd.sizes[members]
        # Taking off a camera's mean also takes off what tells a new crowd from an old one.
        whole = unit(crowd.points[members] + crowd.offsets[crowd.cameras[members]])
        alike = crowd.similarities(directions @ directions.T, sizes[:, None], sizes)
        return [*alike, 2 * whole @ whole.T, *(2.0 * each for each in self.settled)]
