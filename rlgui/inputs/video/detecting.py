"""Shows a detector a few frames of each second. A stretch at a time is saved, so it can resume."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from math import ceil, inf
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from rlgui.arrays import Bools, Floats, Pixels
from rlgui.files import replacing, sha256_of
from rlgui.inputs.cameras.weights import find_detector, hub_version
from rlgui.inputs.video.motion import changes, small_grey
from rlgui.inputs.video.reading import TICK, Video
from rlgui.inputs.video.tiles import find_people
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

if TYPE_CHECKING:
    from rlgui.inputs.video.detectors import Detector

STRETCH_SECONDS = 20.0
_NOBODY = np.zeros((1, 5))
# It takes and returns what `find_people` does, with some detector.
Find: TypeAlias = Callable[[Pixels, Bools, Floats], Floats]


class Stretch(NamedTuple):
    video: Path
    digest: str
    since: float
    until: float
    saved: Path

    def save(self, rows: Floats) -> None:
        with replacing(self.saved) as draft, draft.open("wb") as file:
            np.save(file, rows)


@dataclass(frozen=True)
class Search:
    """This is the search of one video."""

    stretches: list[Stretch]

    @classmethod
    def of(cls, path: Path, detection: DetectorSettings, folder: Path) -> "Search":
        """`folder` holds what has been found so far."""
        with Video(path) as video:
            digest, count = video.digest(), max(ceil(video.seconds / STRETCH_SECONDS), 1)
        model = Path(detection.detector)
        changed = model.stat().st_mtime_ns if model.exists() else None
        method = digest, detection.detector, changed, detection.looks, detection.height
        key = hashlib.sha256(ascii(method).encode()).hexdigest()[:16]
        starts = [at * STRETCH_SECONDS for at in range(count)]
        return cls(
            [
                Stretch(path.absolute(), digest, since, until, folder / f"{key}-{at}.npy")
                for at, (since, until) in enumerate(pairwise([*starts, inf]))
            ]
        )

    def looks(self) -> Iterator[tuple[float, Floats]]:
        """Yields each one's time, and the people that were found then."""
        for stretch in self.stretches:
            for seconds, found in groupby(np.load(stretch.saved), key=lambda row: row[0]):
                rows = np.array(list(found))[:, 1:]
                yield float(seconds), rows[rows[:, 4] > 0]


def settle(detection: DetectorSettings, device: Device) -> DetectorSettings:
    """Chooses the detector where the user has not. It loads torch only if the choice needs that."""
    if device == Device.AUTO and detection.settled(True) != detection.settled(False):
        from rlgui.dqn.device import choose_device

        device = Device(choose_device(device).type)
    return detection.settled(on_a_cpu=device == Device.CPU)


def detector_version(detection: DetectorSettings) -> str:
    """Says which detector settled settings mean, exactly enough to find it again."""
    if (path := Path(detection.detector)).exists():
        model = f"{path.name} (SHA-256 {sha256_of(path)})"
    else:
        model = hub_version(detection.detector)
    return f"{model}, at {detection.looks:g} looks a second"


def open_detector(detection: DetectorSettings, device: Device) -> Job["Detector"]:
    path = yield from find_detector(settle(detection, device).detector)
    yield Progress("Loading the detector")
    from rlgui.dqn.device import choose_device
    from rlgui.inputs.video.detectors import load_detector

    return load_detector(path, detection.height, choose_device(device))


class Looker:
    """Shows the detector a picture only if it has changed since the last that it saw."""

    def __init__(self, find: Find) -> None:
        self._find = find
        self._found: Floats = np.zeros((0, 5))
        self._shown: Pixels | None = None

    def people_in(self, picture: Pixels) -> Floats:
        grey = small_grey(picture)
        if (changed := changes(self._shown, grey)) is not None:
            self._shown, self._found = grey, self._find(picture, changed, self._found)
        return self._found


def look_at(video: Video, stretch: Stretch, detector: "Detector", looks: float) -> Job[Floats]:
    """Returns a row for each person in each look: its time, their box and their score.

    Each look also has a row with a score of 0, so that one with nobody in it is known of.
    """
    rows, slot, looker = [np.zeros((0, 6))], -1, Looker(partial(find_people, detector))
    for frame in video.frames(stretch.since):
        if frame.seconds >= stretch.until - TICK:
            break
        if (now := slot_of(frame.seconds, looks)) > slot:
            yield Progress("Finding people")
            slot, found = now, looker.people_in(frame.picture())
            rows.append(np.insert(np.vstack([_NOBODY, found]), 0, frame.seconds, 1))
    return np.vstack(rows)


def slot_of(seconds: float, looks: float) -> int:
    """The first frame of each is looked at."""
    return int((seconds + TICK) * looks)
