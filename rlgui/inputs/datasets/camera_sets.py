"""Reads the layouts of the public re-identification benchmarks, each with its protocol."""

import csv
import hashlib
import re
import shutil
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Ints
from rlgui.errors import InputError
from rlgui.files import new_folder
from rlgui.jobs import Job, Progress
from rlgui.names import natural

JUNK = -1
_PRID_SHARED = 200
_MARS_INFO = "query_IDX.mat"
TRAIN_FOLDER, QUERY_FOLDER, GALLERY_FOLDER, TRUTH_FILE = "train", "query", "gallery", "truth.csv"


class Clip(NamedTuple):
    name: str
    person: int
    camera: int
    frames: tuple[Path, ...]


class Split(NamedTuple):
    """A match between two clips of one person in one camera is neither right nor wrong."""

    train: list[Clip]
    query: list[Clip]
    gallery: list[Clip]


class CameraSet(NamedTuple):
    name: str
    folder: Path
    clips: list[Clip]  # to be split at random
    fixed: Split | None = None

    def split(self, number: int = 0, cameras: tuple[int, int] = (1, 2)) -> Split:
        """Half of the people seen by both cameras train, and the other half are tested."""
        if self.fixed:
            if number or cameras != (1, 2):
                raise InputError(self.folder, f"{self.name} has one fixed split over all cameras")
            return self.fixed
        seen = [{clip.person for clip in self.clips if clip.camera == at} for at in cameras]
        people = np.random.default_rng(number).permutation(sorted(seen[0] & seen[1])).tolist()
        if len(people) < 2 or cameras[0] == cameras[1]:
            raise InputError(self.folder, f"has no two people in both of the cameras {cameras}")
        training, tested = set(people[: len(people) // 2]), set(people[len(people) // 2 :])
        query, gallery = (
            [clip for clip in self.clips if clip.camera == at and clip.person in tested]
            for at in cameras
        )
        return Split([clip for clip in self.clips if clip.person in training], query, gallery)


def find_camera_set(folder: Path) -> Callable[[], CameraSet] | None:
    """Returns the reader for the benchmark in this folder, or up to two levels below it."""
    for depth in ("", "*/", "*/*/"):
        for mark, reader in _MARKS.items():
            if found := next(folder.glob(depth + mark), None):
                root = found.parents[mark.count("/")]
                return partial(reader, root)
    return None


def read_camera_set(folder: Path) -> CameraSet:
    if (reader := find_camera_set(folder)) is None:
        cause = "is not laid out as WARD, PRID2011, iLIDS-VID, MARS or Market-1501"
        raise InputError(folder, cause if folder.is_dir() else "there is no such folder")
    return reader()


def _grouped(root: Path, files: str, pattern: str) -> list[Clip]:
    """Returns a clip for each person and camera that the pattern finds in a path."""
    frames: dict[tuple[int, int], list[Path]] = defaultdict(list)
    for path in sorted(root.glob(files), key=lambda path: natural(path.name)):
        if (found := re.search(pattern, path.as_posix())) and path.name[0] != ".":
            camera = {"a": "1", "b": "2"}.get(found["camera"], found["camera"])
            frames[int(found["person"]), int(camera)].append(path)
    return [
        Clip(f"p{person:04}c{camera}", person, camera, tuple(paths))
        for (person, camera), paths in sorted(frames.items())
    ]


def _ward(root: Path) -> CameraSet:
    pattern = r"/(?P<person>\d{4})(?P<camera>\d{4})\d{4}\.png$"
    return CameraSet("WARD", root, _grouped(root.absolute(), "*.png", pattern))


def _prid(root: Path) -> CameraSet:
    pattern = r"cam_(?P<camera>[ab])/person_(?P<person>\d+)/[^/]+$"
    clips = _grouped(root, "cam_?/person_*/*.png", pattern)
    # Past this number, the two cameras' folders hold unrelated people.
    return CameraSet("PRID2011", root, [clip for clip in clips if clip.person <= _PRID_SHARED])


def _ilids(root: Path) -> CameraSet:
    pattern = r"cam(?P<camera>[12])/person(?P<person>\d+)/[^/]+$"
    return CameraSet("iLIDS-VID", root, _grouped(root, "sequences/cam?/person*/*.png", pattern))


def _market(root: Path) -> CameraSet:
    def stills(name: str) -> list[Clip]:
        named = (
            (re.fullmatch(r"((\d+)_c(\d)\w+)(\.jpg)+", path.name), path)
            for path in sorted((root / name).glob("*.jpg"))
        )
        clips = [
            Clip(found[1], int(found[2]), int(found[3]), (path,)) for found, path in named if found
        ]
        if not clips:
            raise InputError(root / name, "has no images named as in Market-1501")
        return clips

    # The pattern leaves out person −1, who is junk.
    parts = map(stills, ("bounding_box_train", "query", "bounding_box_test"))
    return CameraSet("Market-1501", root, [], Split(*parts))


def _mars(root: Path) -> CameraSet:
    test = _mars_clips(root, "test")
    queries = _mars_matrix(root / "info" / _MARS_INFO, "query_IDX", 1).ravel()
    if not all(1 <= index <= len(test) for index in queries):
        raise InputError(root / "info" / _MARS_INFO, f"names tracklets outside 1 to {len(test):,}")
    parts = _mars_clips(root, "train"), [test[index - 1] for index in queries], test
    kept = ([clip for clip in part if clip.person != JUNK] for part in parts)
    return CameraSet("MARS", root, [], Split(*kept))


def _mars_clips(root: Path, part: str) -> list[Clip]:
    listing, info = root / "info" / f"{part}_name.txt", root / "info" / f"tracks_{part}_info.mat"
    try:
        names = listing.read_text(encoding="utf-8-sig", errors="replace").split()
    except OSError as error:
        raise InputError(listing, f"cannot be read: {error.strerror}") from error
    clips = []
    for row, (first, last, person, camera) in enumerate(
        _mars_matrix(info, f"track_{part}_info", 4).tolist(), 1
    ):
        # Counted from 1, and both ends belong.
        own = [Path(name).name for name in names[first - 1 : last]]
        if not 1 <= first <= last <= len(names):
            raise InputError(
                info, f"names frames outside the {len(names):,} of {listing.name}", row
            )
        frames = tuple(root / f"bbox_{part}" / name[:4] / name for name in own)
        clips.append(Clip(f"p{person:04}c{camera}t{row}", person, camera, frames))
    return clips


def _mars_matrix(path: Path, key: str, width: int) -> Ints:
    from scipy.io import loadmat

    try:
        with path.open("rb") as file:
            return np.asarray(loadmat(file)[key], int).reshape(-1, width)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}") from error
    # scipy raises many kinds of error for a damaged file.
    except Exception as error:
        raise InputError(path, f"is damaged, or has no matrix '{key}'") from error


_MARKS: dict[str, Callable[[Path], CameraSet]] = {
    "bbox_test": _mars,
    "bounding_box_test": _market,
    "cam_a/person_*/*.png": _prid,
    "sequences/cam1": _ilids,
    "00[0-9][0-9]000[1-3]0[0-9][0-9][0-9].png": _ward,
}


def lay_out(split: Split, out: Path) -> Job[None]:
    places = [(f"{TRAIN_FOLDER}/p{clip.person:04}", clip) for clip in split.train]
    places += [(QUERY_FOLDER, clip) for clip in split.query] + [
        (GALLERY_FOLDER, clip) for clip in split.gallery
    ]
    with new_folder(out) as draft:
        for done, (place, clip) in enumerate(places):
            yield Progress("Laying out tracklets", done / len(places))
            folder = draft / place / _name(clip)
            folder.mkdir(parents=True, exist_ok=True)
            for number, frame in enumerate(clip.frames, 1):
                copy = folder / f"{number:04}{frame.suffix}"
                if not frame.is_file():
                    raise InputError(frame, "is listed in the data set, but is not there")
                try:
                    copy.hardlink_to(frame.resolve())
                except OSError:
                    shutil.copyfile(frame, copy)
        with (draft / TRUTH_FILE).open("w", newline="", encoding="utf-8") as file:
            rows = dict.fromkeys((_name(clip), *clip[1:3]) for clip in split.query + split.gallery)
            csv.writer(file).writerows([("tracklet", "person", "camera"), *rows])


def _name(clip: Clip) -> str:
    """The set's own names hold the person's number, and would give each answer away."""
    return f"c{clip.camera}-{hashlib.sha256(clip.name.encode()).hexdigest()[:8]}"
