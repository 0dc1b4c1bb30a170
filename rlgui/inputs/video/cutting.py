"""Cuts tracklets out of a video, and finds a crop's full frame again."""

import json
import os
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from rlgui.arrays import Pixels
from rlgui.errors import InputError
from rlgui.files import new_folder
from rlgui.inputs.cameras.frames import MAX_PIXELS, read_frame
from rlgui.inputs.video.tracks import Box, read_tracks
from rlgui.jobs import Job, Progress
from rlgui.names import natural

FRAMES_KEPT = 300
SCENE_FILE = ".scene.json"
_IMAGES = (".jpg", ".jpeg", ".png", ".bmp")
_LEAST_SIDE = 4
_LONGEST_SKIP = 250

# A video that cannot be read is reported by name, so FFmpeg's own complaint would only be noise.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


class Scene(NamedTuple):
    image: Pixels
    box: Box
    video: str


class _Video:
    """A video file, or a folder of its frames."""

    def __init__(self, path: Path) -> None:
        self._path, self._at = path, 0
        self._capture = cv2.VideoCapture()
        self._files = sorted(
            (
                file
                for file in path.glob("*")
                if file.suffix.lower() in _IMAGES and file.name[0] != "."
            ),
            key=lambda file: natural(file.name),
        )
        if self._files:
            return
        if not path.is_file():
            raise InputError(path, "there is no such video, or folder of frames")
        if not self._capture.open(str(path.absolute())):
            raise InputError(path, "is damaged, or is not a video that OpenCV can read")
        sides = map(self._capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        if np.prod(list(sides)) > MAX_PIXELS:
            raise InputError(path, f"is over the limit of {MAX_PIXELS // 10**6} megapixels a frame")

    def frame(self, number: int, seek: bool = False) -> Pixels | None:
        """None past the end. Numbers must rise. Seeking is quick, but in some formats inexact."""
        if self._files:
            return read_frame(self._files[number - 1])[0] if number <= len(self._files) else None
        if seek and number > _LONGEST_SKIP:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, number - 1)
            self._at = number - 1
        while self._at < number:
            if not self._capture.grab():
                return None
            self._at += 1
        read, image = self._capture.retrieve()
        return np.asarray(image[..., ::-1], np.uint8) if read else None

    def close(self) -> None:
        self._capture.release()


def cut_video(video: Path, tracks: Path, out: Path) -> Job[tuple[int, list[str]]]:
    """Writes `<track>/<frame>.jpg`. Returns the number of tracklets, and warnings."""
    yield Progress(f"Reading {tracks.name}")
    boxes_of, ignored = read_tracks(tracks)
    wanted: dict[int, list[tuple[int, Box]]] = defaultdict(list)
    for track, boxes in boxes_of.items():
        for at in np.linspace(0, len(boxes) - 1, min(len(boxes), FRAMES_KEPT)).round():
            wanted[boxes[int(at)].frame].append((track, boxes[int(at)]))
    cut: dict[int, dict[str, Box]] = defaultdict(dict)
    outside, frames = 0, sorted(wanted)
    with closing(_Video(video)) as opened, new_folder(out) as draft:
        for done, number in enumerate(frames):
            yield Progress("Cutting tracklets", done / len(frames))
            if (image := opened.frame(number)) is None:
                break
            for track, box in wanted.pop(number):
                if (crop := _crop(image, box)) is None:
                    outside += 1
                    continue
                path = draft / f"{track:04}" / f"{number:06}.jpg"
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(cv2.imencode(".jpg", crop[..., ::-1])[1].data)
                cut[track][path.name] = box
        if not cut:
            raise InputError(tracks, f"has no box that lies within {video}")
        for track, held in cut.items():
            scenes = {"video": str(video.absolute()), "boxes": held}
            (draft / f"{track:04}" / SCENE_FILE).write_text(json.dumps(scenes), encoding="utf-8")
    counts = {
        "boxes left out because their 'conf' is 0": ignored,
        "boxes left out because they lie outside the picture, or are tiny": outside,
        f"boxes left out because {video.name} ends before them": sum(map(len, wanted.values())),
        f"tracks thinned to {FRAMES_KEPT} frames": sum(
            len(b) > FRAMES_KEPT for b in boxes_of.values()
        ),
    }
    return len(cut), [f"{tracks}: {what}: {count:,}" for what, count in counts.items() if count]


def scene_of(crop: Path) -> Scene:
    try:
        scenes = json.loads((crop.parent / SCENE_FILE).read_bytes())
        frame, *place = scenes["boxes"][crop.name]
        video, box = Path(scenes["video"]), Box(max(int(frame), 1), *map(float, place))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            crop, "was not cut from a video by rlgui, so it has no full frame"
        ) from error
    with closing(_Video(video)) as opened:
        if (image := opened.frame(box.frame, seek=True)) is None:
            raise InputError(video, f"has no frame {box.frame:,} any more")
    return Scene(image, box, video.name)


def _crop(image: Pixels, box: Box) -> Pixels | None:
    # The form counts pixels from 1, as it does frames.
    left, top = box.left - 1, box.top - 1
    rows = slice(max(round(top), 0), max(round(top + box.height), 0))
    crop = image[rows, max(round(left), 0) : max(round(left + box.width), 0)]
    return crop if min(crop.shape[:2]) >= _LEAST_SIDE else None
