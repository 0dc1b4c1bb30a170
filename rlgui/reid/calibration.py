"""Fits the metric to the footage at hand, from a few frames of some of its tracklets."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.jobs import Job, Progress
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import FRAMES, GALLERY, QUERY, ReidSettings
from rlgui.reid.frame_points import Fetch, reading_order
from rlgui.reid.model import Model, Weights, new_space
from rlgui.reid.space import Metric

_TRACKLETS_PER_CAMERA = 256


@dataclass(frozen=True)
class CameraCalibration:
    """All that a session knows before its first answer."""

    space: Metric
    weights: Weights  # none for the default agent as it ships

    def state(self) -> State:
        return {"space": vars(self.space), "weights": self.weights}

    @classmethod
    def from_state(cls, state: State) -> "CameraCalibration":
        return cls(Metric(**state["space"]), state["weights"])


def reading_orders(lengths: list[int], settings: ReidSettings) -> list[Ints]:
    rng = np.random.default_rng(settings.seed) if settings.profile == Profile.PAPER else None
    return [reading_order(length, rng) for length in lengths]


def calibration_tracklets(cameras: Ints) -> tuple[Ints, Ints]:
    """Picks some of the query camera's and of the gallery's, evenly spread through each."""

    def spread(camera: int) -> Ints:
        seen = np.flatnonzero(cameras == camera)
        count = min(len(seen), _TRACKLETS_PER_CAMERA)
        return seen[np.arange(count) * len(seen) // count]

    return spread(QUERY), spread(GALLERY)


def first_frames(tracklets: Ints, orders: list[Ints], fetch: Fetch) -> Job[list[Floats]]:
    frames = [orders[tracklet][:FRAMES] for tracklet in tracklets]
    counts = [len(each) for each in frames]
    features = yield from fetch(np.repeat(tracklets, counts), np.concatenate(frames))
    return np.split(features, np.cumsum(counts)[:-1])


def calibrate(
    orders: list[Ints], cameras: Ints, fetch: Fetch, settings: ReidSettings, model: Model | None
) -> Job[CameraCalibration]:
    chosen = np.concatenate(calibration_tracklets(cameras))
    features = yield from first_frames(chosen, orders, fetch)
    yield Progress("Calibrating")
    space = new_space(settings.profile, features, cameras[chosen], model.scatter if model else None)
    return CameraCalibration(space, model.weights if model else {})
