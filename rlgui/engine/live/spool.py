"""Holds each live tracklet on disk until the engine has logged it, so that no crash loses one.

A tracklet lies in `open` while it is followed and encoded, and then moves to `ready`.
"""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from rlgui.arrays import Floats
from rlgui.engine.cameras.features import Features
from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.video.tracking import Track
from rlgui.inputs.video.writing import Origin, write_track
from rlgui.jobs import Progress, finish
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.settings import FRAMES
from rlgui.reid.frame_points import reading_order
from rlgui.store.reid.cache import PRECISION
from rlgui.store.workspace import LIVE, READY, SPOOL

_OPEN, _CROPS, _ARRIVAL, _FEATURES = "open", "crops", "arrival.json", "features.npy"
_CROPS_KEPT = 2 * FRAMES
# From footage/CASE/CAMERA/TRACKLET, where the tracklet will lie.
_TO_THE_WORKSPACE = "../../../.."


@dataclass(frozen=True)
class Arrival:
    camera: str
    recording: str  # its path from the workspace
    began: float  # the recording, in seconds since 1970
    began_from: str
    detector: str
    span: tuple[float, float] = 0, 0  # in the recording
    tracklet: Tracklet | None = None  # once it is ready


class Damaged(Exception):
    """A power cut or an erasure has taken part of a tracklet in the spool."""


_AS_JSON = TypeAdapter(Arrival)


@dataclass(frozen=True)
class Spooled:
    """It is one tracklet in the spool."""

    path: Path

    @classmethod
    def write(cls, case: Path, name: str, track: Track, arrival: Arrival) -> "Spooled":
        """It takes the place of an earlier state of the same track."""
        spooled = cls(case / SPOOL / _OPEN / name)
        shutil.rmtree(draft := spooled.path.with_name(f".{name}"), ignore_errors=True)
        draft.mkdir(0o700, parents=True)
        origin = Origin(f"{_TO_THE_WORKSPACE}/{arrival.recording}", None)
        write_track(draft / _CROPS, track, origin, _CROPS_KEPT)
        span = track.detections[0].seconds, track.detections[-1].seconds
        (draft / _ARRIVAL).write_bytes(_AS_JSON.dump_json(replace(arrival, span=span)))
        spooled.delete()
        draft.rename(spooled.path)
        return spooled

    @classmethod
    def left_open(cls, case: Path) -> list["Spooled"]:
        """Returns those that a watcher was following when it was killed."""
        return [cls(path) for path in sorted((case / SPOOL / _OPEN).glob("[!.]*"))]

    @property
    def crops(self) -> Path:
        return self.path / _CROPS

    def arrival(self) -> Arrival:
        return _AS_JSON.validate_json((self.path / _ARRIVAL).read_bytes())

    def make_ready(self, features: Features) -> None:
        """Encodes the frames that linking reads, so that the engine need not."""
        try:
            tracklet = finish(Scan().tracklet(self.path, _CROPS, Progress("")))
            arrival = replace(self.arrival(), tracklet=tracklet)
        except (InputError, FileNotFoundError, ValueError) as error:
            raise Damaged from error
        frames, features.tracklets = reading_order(tracklet.length)[:FRAMES], [tracklet]
        vectors = finish(features.fetch(np.zeros_like(frames), frames))
        np.save(self.path / _FEATURES, vectors.astype(PRECISION))
        (self.path / _ARRIVAL).write_bytes(_AS_JSON.dump_json(arrival))
        (ready := self.path.parent.with_name(READY)).mkdir(exist_ok=True)
        self.path.rename(ready / self.path.name)

    def features(self, tracklet: Tracklet) -> dict[str, Floats]:
        """Returns them by their frames' digests."""
        digests = (tracklet.digests[at] for at in reading_order(tracklet.length)[:FRAMES])
        return dict(zip(digests, np.load(self.path / _FEATURES), strict=True))

    def delete(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def recording_path(case: Path, name: str) -> str:
    return f"{LIVE}/{case.name}/{name}"
