"""Lays one split of a benchmark out as tracklet folders."""

import csv
import hashlib
import shutil
from pathlib import Path

from rlgui.errors import InputError
from rlgui.files import new_folder
from rlgui.inputs.datasets.camera_sets import Clip, Split
from rlgui.jobs import Job, Progress

TRAIN, QUERY, GALLERY, TRUTH = "train", "query", "gallery", "truth.csv"


def lay_out(split: Split, out: Path) -> Job[None]:
    places = [(f"{TRAIN}/p{clip.person:04}", clip) for clip in split.train]
    places += [(QUERY, clip) for clip in split.query] + [(GALLERY, clip) for clip in split.gallery]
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
        with (draft / TRUTH).open("w", newline="", encoding="utf-8") as file:
            rows = dict.fromkeys((_name(clip), *clip[1:3]) for clip in split.query + split.gallery)
            csv.writer(file).writerows([("tracklet", "person", "camera"), *rows])


def _name(clip: Clip) -> str:
    """The set's own names hold the person's number, and would give each answer away."""
    return f"c{clip.camera}-{hashlib.sha256(clip.name.encode()).hexdigest()[:8]}"
