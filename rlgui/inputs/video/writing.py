"""Writes each track's crops into a folder, with where in the video they came from."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypeVar

import numpy as np

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import MAX_TRACKLETS
from rlgui.inputs.cameras.frames import as_jpeg
from rlgui.inputs.video.boxes import areas, crop, intersections
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.scenes import TrackMetadata
from rlgui.inputs.video.tracking import Track
from rlgui.inputs.video.tracks import Box
from rlgui.jobs import Job, Progress

FRAMES_KEPT = 300
LEAST_HEIGHT = 40  # pixels, below which nobody can be recognised
_OVERSIZED = (
    "boxes that are too large for the picture, so that they may be for another size of it, or give "
    "far corners (--column right=5 --column bottom=6)"
)
_CLEAR, _LEAST_CROPS = 0.3, 3

Item = TypeVar("Item")


class Origin(NamedTuple):
    """It is the video that a track was cut from, as `TrackMetadata` has it."""

    video: str
    digest: str | None


class TrackletWriter:
    def __init__(self, video: Video, folder: Path, saved: TextIO | None, looks: float) -> None:
        self._video, self._folder, self._saved = video, folder, saved
        self._origin = Origin(str(video.path.absolute()), video.digest())
        # Someone was there for about half the time to the look before, and to the next.
        self._margin = int((video.rate / looks - 1) / 2 + 0.01)
        self.count, self.notes = 0, Counter[str]()

    def take(self, track: Track, frames_read: int) -> None:
        if is_too_small(track):
            self.notes[f"tracks left out because they are under {LEAST_HEIGHT} pixels high"] += 1
            return
        if self.count == MAX_TRACKLETS:
            cause = f"has more than the limit of {MAX_TRACKLETS:,} tracks; cut it into parts"
            raise InputError(self._video.path, cause)
        self.count += 1
        write_track(self._folder / f"{self.count:04}", track, self._origin)
        detections = track.detections
        looked = [detection.frame for detection in detections]
        first, last = max(looked[0] - self._margin, 1), min(looked[-1] + self._margin, frames_read)
        frames = np.arange(first, last + 1)
        edges = [
            np.interp(frames, looked, edge) for edge in np.transpose([s.box for s in detections])
        ]
        self._save(self.count, list(map(_box, frames.tolist(), np.transpose(edges))))

    def cut_given(self, tracks: dict[int, list[Box]]) -> Job[None]:
        wanted: dict[int, list[tuple[int, Box]]] = defaultdict(list)
        everyone: dict[int, dict[int, Box]] = defaultdict(dict)  # by frame, and then by track
        for track, given in tracks.items():
            boxes = [stretched(box, self._video.stretch) for box in given]
            self._save(track, boxes)
            for box in boxes:
                everyone[box.frame][track] = box
            if len(boxes) > FRAMES_KEPT:
                self.notes[f"tracks thinned to {FRAMES_KEPT} frames"] += 1
            for box in _thinned(boxes):
                wanted[box.frame].append((track, box))
        cut: dict[int, list[tuple[Box, float]]] = defaultdict(list)
        last = max(wanted)
        for number, frame in zip(range(1, last + 1), self._video.frames(), strict=False):
            yield Progress("Cutting tracklets", number / last)
            picture = frame.picture() if number in wanted else None
            for track, box in wanted.pop(number, ()):
                self.notes[_OVERSIZED] += picture is not None and _is_oversized(box, picture)
                if picture is None or (image := crop(picture, np.array(corners_of(box)))) is None:
                    self.notes[
                        "boxes left out because they lie outside the picture, or are tiny"
                    ] += 1
                else:
                    _write_crop(self._folder / f"{track:04}", number, as_jpeg(image))
                    cut[track].append((box, frame.seconds))
        late = f"boxes left out because {self._video.path.name} ends before them"
        self.notes[late], self.count = sum(map(len, wanted.values())), len(cut)
        for track, shown in cut.items():
            beside = [
                (seconds, *corners_of(other))
                for box, seconds in shown
                for theirs, other in everyone[box.frame].items()
                if theirs != track
            ]
            searched = shown[0][1], shown[-1][1]
            _write_cut(self._folder / f"{track:04}", self._origin, shown, shown, beside, searched)

    def _save(self, track: int, boxes: list[Box]) -> None:
        """The file has the video's own pixels, as a tracker's would."""
        across, down = self._video.stretch
        for box in boxes if self._saved else ():
            frame, *place = stretched(box, (1 / across, 1 / down))
            print(frame, track, *place, 1, -1, -1, -1, sep=",", file=self._saved)


def _is_oversized(box: Box, picture: Pixels) -> bool:
    """A small box may well lie partly outside, and a large one inside."""
    corners, whole = np.array([corners_of(box)]), np.array([[0, 0, *picture.shape[1::-1]]])
    is_large = box.width > picture.shape[1] / 2 or box.height > len(picture)
    return bool(is_large and intersections(corners, whole) < 0.7 * areas(corners))


def is_too_small(track: Track) -> bool:
    return bool(np.median([each.box[3] - each.box[1] for each in track.detections]) < LEAST_HEIGHT)


def write_track(folder: Path, track: Track, origin: Origin, frames: int = FRAMES_KEPT) -> None:
    """It leaves out the crops in which others hide much of them."""
    detections = track.detections
    most = max(_CLEAR, sorted(detection.hidden for detection in detections)[:_LEAST_CROPS][-1])
    kept = _thinned([detection for detection in detections if detection.hidden <= most], frames)
    for detection in kept:
        _write_crop(folder, detection.frame, detection.crop)
    shown, path = ([(_box(d.frame, d.box), d.seconds) for d in some] for some in (kept, detections))
    beside = [(seconds, *box) for seconds, boxes in track.others for box in boxes.round().tolist()]
    _write_cut(folder, origin, shown, path, beside, (track.others[0][0], track.others[-1][0]))


def _write_crop(folder: Path, frame: int, jpeg: bytes) -> None:
    folder.mkdir(exist_ok=True)
    (folder / f"{frame:06}.jpg").write_bytes(jpeg)


def _write_cut(
    folder: Path,
    origin: Origin,
    shown: list[tuple[Box, float]],
    path: list[tuple[Box, float]],
    beside: list[Any],
    searched: tuple[float, float],
) -> None:
    TrackMetadata(
        boxes={f"{box.frame:06}.jpg": box for box, _ in shown},
        times={f"{box.frame:06}.jpg": seconds for box, seconds in shown},
        path=[(seconds, *corners_of(box)) for box, seconds in path],
        video=origin.video,
        digest=origin.digest,
        beside=beside,
        searched=searched,
    ).write(folder)


def _thinned(items: list[Item], most: int = FRAMES_KEPT) -> list[Item]:
    places = np.linspace(0, len(items) - 1, min(len(items), most)).round()
    return [items[int(at)] for at in places]


def stretched(box: Box, stretch: tuple[float, float]) -> Box:
    if stretch == (1, 1):
        return box
    return _box(box.frame, np.array(corners_of(box)) * np.tile(stretch, 2))


def corners_of(box: Box) -> tuple[float, float, float, float]:
    left, top = box.left - 1, box.top - 1
    return round(left, 2), round(top, 2), round(left + box.width, 2), round(top + box.height, 2)


def _box(frame: int, corners: Floats) -> Box:
    left, top, right, bottom = corners.tolist()
    return Box(frame, *(round(side, 1) for side in (left + 1, top + 1, right - left, bottom - top)))
