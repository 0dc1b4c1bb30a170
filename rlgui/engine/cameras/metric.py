"""A site's metric, and its sightings as points under it."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.engine.cameras.features import Features
from rlgui.errors import InputError
from rlgui.inputs.cameras.frames import FramesGone
from rlgui.jobs import Job, Progress, Waiting, in_thread, reported_as
from rlgui.protocol.reid.settings import FRAMES
from rlgui.reid.episode import unit
from rlgui.reid.frame_points import FramePoints, reading_order
from rlgui.reid.lineup import Crowd
from rlgui.reid.space import FEW_TRACKLETS, Metric, fit_space
from rlgui.store.reid.journal import CameraJournal
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog

_CALIBRATED_ON, _AT_ONCE = 512, 500
# It is fitted anew once the site has grown by this much, until it is large.
_GROWTH = 1.5
POINT = np.dtype("<f4")
_order = lru_cache(1024)(reading_order)


class SiteMetric:
    """This is the metric of the sightings `numbers`. Its methods take places in those."""

    def __init__(
        self, features: Features, numbers: Ints, cameras: Ints, space: Metric, stored: list[Any]
    ) -> None:
        """`stored` has the points of all sightings, as the log has them."""
        means = np.frombuffer(b"".join(stored[at] for at in numbers.tolist()), POINT)
        means = means.reshape(len(numbers), -1)
        self._features, self.numbers, self._means, self._stored = features, numbers, means, stored
        self.cameras = np.unique(cameras, return_inverse=True)[1]
        seen = (means[self.cameras == at] for at in range(self.cameras.max() + 1))
        self._centres = np.array([(e if len(e) >= FEW_TRACKLETS else means).mean(0) for e in seen])
        self._space = replace(space, centres=self._centres @ space.basis.T)
        self._mean, self._whitening = space.centres.mean(0), space.whitening()
        own = (means - self._centres[self.cameras]).astype(np.float32)
        lengths = np.array([features.tracklets[at].length for at in numbers.tolist()])
        self.crowd = Crowd.of(own, lengths, self.cameras, self._space, self._whitening)

    @classmethod
    def open(
        cls,
        features: Features,
        numbers: Ints,
        cameras: Ints,
        logs: tuple[ReidLog, SiteLog],
        journal: CameraJournal,
        earlier: "SiteMetric | None" = None,
    ) -> Job["SiteMetric"]:
        """What it has to work out is logged, so that the frames are read only once.

        The points that an `earlier` one of the same site has are not even read from the log.
        """
        state, stored = logs[0].calibration(), list(earlier._stored if earlier else ())
        stored += [point for (point,) in logs[1].rows("point", first=len(stored))]
        if not state or _GROWTH * state["count"] <= min(len(numbers), _CALIBRATED_ON):
            places = np.unique(np.linspace(0, len(numbers) - 1, _CALIBRATED_ON).astype(int))
            frames = yield from _first_frames(features, numbers[places])
            read = [at for at, each in enumerate(frames) if each is not None]
            if not read:
                raise InputError(features.tracklets[numbers[0]].path, "cannot be read any more")
            kept = [each for each in frames if each is not None]
            fitting = partial(fit_space, kept, cameras[places[read]], None)
            space = yield from in_thread(fitting, partial(Waiting, "Calibrating"))
            state, stored = {"space": vars(space), "count": len(places)}, [None] * len(stored)
            journal.change({at: {"point": None} for at in range(len(stored))})
            journal.calibration(state)
        space = Metric(**state["space"])
        missing = np.array([at for at in numbers.tolist() if stored[at] is None], np.intp)
        for start in range(0, len(missing), _AT_ONCE):
            some = missing[start : start + _AT_ONCE]
            progress = Progress("Reading tracklets", start / len(missing))
            frames = yield from reported_as(progress, _first_frames(features, some))
            for number, rows in zip(some.tolist(), frames, strict=True):
                mean = space.centres.mean(0) if rows is None else rows.mean(0)
                stored[number] = (mean @ space.basis).astype(POINT).tobytes()
            journal.change({at: {"point": stored[at]} for at in some.tolist()})
            journal.commit()
        building = partial(cls, features, numbers, cameras, space, stored)
        return (yield from in_thread(building, partial(Waiting, "Reading tracklets", 1)))

    def bank(self, places: Ints, steps: int) -> FramePoints:
        """Returns the first frames of these sightings, which it numbers from 0."""
        numbers = self.numbers[places]
        orders = [_order(self._features.tracklets[at].length)[:steps] for at in numbers.tolist()]
        return FramePoints(
            orders,
            self.cameras[places],
            self._space,
            lambda at, frames: self._fetch(numbers[at], frames),
        )

    def from_anywhere(self, features: Floats | None = None) -> Floats:
        """Frames of an unknown camera, or else the sightings, less what tells cameras apart."""
        points = self._means if features is None else features @ self._space.basis
        points = (points - self._means.mean(0)) @ self._whitening
        offsets = (self._centres - self._centres.mean(0)) @ self._whitening
        _, sizes, directions = np.linalg.svd(offsets, full_matrices=False)
        directions = directions[sizes > 1e-3 * sizes.max()][: points.shape[1] // 4]
        points = unit(points - points @ directions.T @ directions)
        if features is None:
            return points
        # What is new about a stranger lies outside the metric, and must not be scaled away.
        centred = features - self._mean
        held = np.linalg.norm(centred @ self._space.basis, axis=1, keepdims=True)
        return np.asarray(points * held / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))

    def frames(self, places: Ints) -> Job[Floats]:
        """Returns the first that an episode would read of each."""
        middles = [_order(self._features.tracklets[at].length)[0] for at in self.numbers[places]]
        return (yield from self._fetch(self.numbers[places], np.array(middles)))

    def _fetch(self, numbers: Ints, frames: Ints) -> Job[Floats]:
        """A tracklet whose files have gone looks like nobody, and does not stop the rest."""
        try:
            return (yield from self._features.fetch(numbers, frames))
        except FramesGone:
            rows = np.tile(self._mean, (len(numbers), 1))
        for number in np.unique(numbers):
            with suppress(FramesGone):
                theirs = numbers == number
                rows[theirs] = yield from self._features.fetch(numbers[theirs], frames[theirs])
        return rows


def _first_frames(features: Features, numbers: Ints) -> Job[list[Floats | None]]:
    """Returns None for a tracklet whose files have gone or changed."""
    found: list[Floats | None] = []
    for done, number in enumerate(numbers.tolist()):
        frames = _order(features.tracklets[number].length)[:FRAMES]
        fetching = features.fetch(np.full_like(frames, number), frames)
        try:
            found.append(
                (yield from reported_as(Progress("Encoding frames", done / len(numbers)), fetching))
            )
        except FramesGone:
            found.append(None)
    return found
