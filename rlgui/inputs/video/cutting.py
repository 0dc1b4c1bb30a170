"""Cuts a video into a folder of tracklets: by a file of tracks, or by finding the people in it."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.files import new_folder, refuse_to_overwrite, replacing
from rlgui.inputs.cameras.folders import MAX_TRACKLETS
from rlgui.inputs.video.boxes import as_jpeg, crop
from rlgui.inputs.video.detecting import Search, search, slot_of
from rlgui.inputs.video.following import Found, follow
from rlgui.inputs.video.reading import TICK, Frame, Video
from rlgui.inputs.video.scenes import Cut
from rlgui.inputs.video.tracking import Track
from rlgui.inputs.video.tracks import Box, read_tracks
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.detection import Detection, TracksForm

FRAMES_KEPT = 300
LEAST_HEIGHT = 40  # pixels, below which nobody can be recognised
_CLEAR, _LEAST_CROPS = 0.3, 3

Item = TypeVar("Item")


class Cutting(NamedTuple):
    video: Path
    out: Path
    tracks: Path | None = None
    form: TracksForm = TracksForm()
    save_tracks: Path | None = None


def cut_videos(
    cuttings: Sequence[Cutting], detection: Detection, device: Device
) -> Job[tuple[list[int], list[str]]]:
    """Each gets `<track>/<frame>.jpg`. Returns the numbers of tracklets, and warnings."""
    counts, warnings, searches = [], list[str](), {}
    with ExitStack() as opened:
        # All are opened first, so that a bad one is refused before hours of work on another.
        writers = [opened.enter_context(ExitStack()) for _ in cuttings]
        drafts = [
            w.enter_context(_writing(each)) for w, each in zip(writers, cuttings, strict=True)
        ]
        for each in (each for each in cuttings if not each.tracks):
            yield Progress(f"Opening {each.video.name}")
            searches[each] = Search.of(each.video, detection, resume_folder(each.out))
        yield from search(list(searches.values()), detection, device)
        for each, writing, draft in zip(cuttings, writers, drafts, strict=True):
            counts.append((yield from _cut(each, searches.get(each), detection, draft, warnings)))
            writing.close()
            shutil.rmtree(resume_folder(each.out), ignore_errors=True)
    return counts, warnings


def resume_folder(out: Path) -> Path:
    return out.absolute().with_name(f".{out.resolve().name}.resume")


@contextmanager
def _writing(cutting: Cutting) -> Iterator[tuple[Path, TextIO | None]]:
    with ExitStack() as opened:
        saved = None
        if path := cutting.save_tracks:
            refuse_to_overwrite(path, cutting.video, cutting.tracks or cutting.video)
            if path.resolve().is_relative_to(cutting.out.resolve()):
                raise InputError(path, f"cannot lie within {cutting.out}, which is for tracklets")
            saved = opened.enter_context(opened.enter_context(replacing(path)).open("w"))
        yield opened.enter_context(new_folder(cutting.out)), saved


def _cut(
    cutting: Cutting,
    searched: Search | None,
    detection: Detection,
    draft: tuple[Path, TextIO | None],
    warnings: list[str],
) -> Job[int]:
    yield Progress(f"Reading {(cutting.tracks or cutting.video).name}")
    given = read_tracks(cutting.tracks, cutting.form) if cutting.tracks else None
    with Video(cutting.video) as video:
        writer = _Writer(video, *draft, detection.looks)
        if given and given.tracks:
            yield from writer.cut_given(given.tracks)
        elif given:
            yield from follow(video, _listed(given.untracked, detection.looks), writer.take)
        elif searched:
            yield from follow(video, _searched(searched), writer.take)
        writer.notes["damaged parts of the video, which were passed over"] = video.damaged
    if given and not writer.count:
        raise InputError(str(cutting.tracks), f"has no track that lies within {cutting.video}")
    warnings += given.warnings if given else []
    about = cutting.tracks or cutting.video
    warnings += [f"{about}: {what}: {count:,}" for what, count in writer.notes.items() if count]
    warnings += [f"{cutting.video}: nobody was found in it"] * (not writer.count)
    return writer.count


def _searched(searched: Search) -> Found:
    looks = searched.looks()
    ahead = next(looks, None)

    def found(_: int, frame: Frame) -> Floats | None:
        nonlocal ahead
        people = None
        while ahead and ahead[0] <= frame.seconds + TICK:
            people, ahead = ahead[1], next(looks, None)
        return people

    return found


def _listed(detections: list[tuple[Box, float]], looks: float) -> Found:
    by_frame, slot = defaultdict(list), -1
    # Older detectors score on scales of their own, and then every box is believed.
    scaled = all(0 <= score <= 1 for _, score in detections)
    for box, score in detections:
        by_frame[box.frame].append([*_corners(box), score if scaled else 1])

    def found(number: int, frame: Frame) -> Floats | None:
        nonlocal slot
        if number not in by_frame or slot_of(frame.seconds, looks) <= slot:
            return None
        slot = slot_of(frame.seconds, looks)
        return np.array(by_frame[number])

    return found


class _Writer:
    def __init__(self, video: Video, folder: Path, saved: TextIO | None, looks: float) -> None:
        self._video, self._folder, self._saved = video, folder, saved
        self._digest = video.digest()
        # Someone was there for about half the time to the look before, and to the next.
        self._margin = int((video.rate / looks - 1) / 2 + 0.01)
        self.count, self.notes = 0, Counter[str]()

    def take(self, track: Track, frames_read: int) -> None:
        spots = track.spots
        if np.median([spot.box[3] - spot.box[1] for spot in spots]) < LEAST_HEIGHT:
            self.notes[f"tracks left out because they are under {LEAST_HEIGHT} pixels high"] += 1
            return
        if self.count == MAX_TRACKLETS:
            cause = f"has more than the limit of {MAX_TRACKLETS:,} tracks; cut it into parts"
            raise InputError(self._video.path, cause)
        self.count += 1
        most = max(_CLEAR, sorted(spot.hidden for spot in spots)[:_LEAST_CROPS][-1])
        kept = _thinned([spot for spot in spots if spot.hidden <= most])
        shown = [(_box(spot.frame, spot.box), spot.seconds) for spot in kept]
        for spot in kept:
            self._write_crop(self.count, spot.frame, spot.crop)
        self._write_cut(self.count, shown, [(_box(s.frame, s.box), s.seconds) for s in spots])
        looked = [spot.frame for spot in spots]
        first, last = max(looked[0] - self._margin, 1), min(looked[-1] + self._margin, frames_read)
        frames = np.arange(first, last + 1)
        edges = [np.interp(frames, looked, edge) for edge in np.transpose([s.box for s in spots])]
        self._save(self.count, list(map(_box, frames.tolist(), np.transpose(edges))))

    def cut_given(self, tracks: dict[int, list[Box]]) -> Job[None]:
        wanted: dict[int, list[tuple[int, Box]]] = defaultdict(list)
        for track, boxes in tracks.items():
            self._save(track, boxes)
            self.notes[f"tracks thinned to {FRAMES_KEPT} frames"] += len(boxes) > FRAMES_KEPT
            for box in _thinned(boxes):
                wanted[box.frame].append((track, box))
        cut: dict[int, list[tuple[Box, float]]] = defaultdict(list)
        last = max(wanted)
        for number, frame in zip(range(1, last + 1), self._video.frames(), strict=False):
            yield Progress("Cutting tracklets", number / last)
            picture = frame.picture() if number in wanted else None
            for track, box in wanted.pop(number, ()):
                if picture is None or (image := crop(picture, np.array(_corners(box)))) is None:
                    self.notes[
                        "boxes left out because they lie outside the picture, or are tiny"
                    ] += 1
                else:
                    self._write_crop(track, number, as_jpeg(image))
                    cut[track].append((box, frame.seconds))
        late = f"boxes left out because {self._video.path.name} ends before them"
        self.notes[late], self.count = sum(map(len, wanted.values())), len(cut)
        for track, shown in cut.items():
            self._write_cut(track, shown, shown)

    def _write_crop(self, track: int, frame: int, jpeg: bytes) -> None:
        (folder := self._folder / f"{track:04}").mkdir(exist_ok=True)
        (folder / f"{frame:06}.jpg").write_bytes(jpeg)

    def _write_cut(
        self, track: int, shown: list[tuple[Box, float]], path: list[tuple[Box, float]]
    ) -> None:
        Cut(
            boxes={f"{box.frame:06}.jpg": box for box, _ in shown},
            times={f"{box.frame:06}.jpg": seconds for box, seconds in shown},
            path=[(seconds, *_corners(box)) for box, seconds in path],
            video=str(self._video.path.absolute()),
            digest=self._digest,
        ).write(self._folder / f"{track:04}")

    def _save(self, track: int, boxes: list[Box]) -> None:
        for frame, *place in boxes if self._saved else ():
            print(frame, track, *place, 1, -1, -1, -1, sep=",", file=self._saved)


def _thinned(items: list[Item]) -> list[Item]:
    places = np.linspace(0, len(items) - 1, min(len(items), FRAMES_KEPT)).round()
    return [items[int(at)] for at in places]


def _corners(box: Box) -> tuple[float, float, float, float]:
    left, top = box.left - 1, box.top - 1
    return round(left, 2), round(top, 2), round(left + box.width, 2), round(top + box.height, 2)


def _box(frame: int, corners: Floats) -> Box:
    left, top, right, bottom = corners.tolist()
    return Box(frame, *(round(side, 1) for side in (left + 1, top + 1, right - left, bottom - top)))
