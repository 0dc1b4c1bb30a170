"""Cuts a video into a folder of tracklets: by a file of tracks, or by finding the people in it."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.files import new_folder, refuse_to_overwrite, replacing
from rlgui.inputs.cameras.folders import SIMULATED_MARKER
from rlgui.inputs.video.detecting import Search, look_at, open_detector, settle, slot_of
from rlgui.inputs.video.reading import TICK, Frame, Video
from rlgui.inputs.video.tracking import Found, follow
from rlgui.inputs.video.tracks import Box, read_tracks
from rlgui.inputs.video.writing import TrackletWriter, corners_of, stretched
from rlgui.jobs import Job, Progress, reported_as
from rlgui.notices import Warn
from rlgui.protocol.dqn import Device
from rlgui.protocol.models import FAST_DETECTOR
from rlgui.protocol.reid.footage import AUTO_DETECTOR, HUB_DETECTOR, DetectorSettings, TracksForm

_MANY_STRETCHES = 2


class Cutting(NamedTuple):
    video: Path
    out: Path
    tracks: Path | None = None
    form: TracksForm = TracksForm()
    save_tracks: Path | None = None
    unread: Path | None = None  # in which to note what could not be read


def cut_videos(
    cuttings: Sequence[Cutting], detection: DetectorSettings, device: Device, warn: Warn
) -> Job[tuple[list[int], list[str]]]:
    """Each gets `<track>/<frame>.jpg`. Returns the numbers of tracklets, and warnings.

    `warn` is told at once what the user could act on before the search ends.
    """
    is_chosen, detection = detection.detector != AUTO_DETECTOR, settle(detection, device)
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
        if not is_chosen:
            _advise(list(searches.values()), detection, device, warn)
        yield from search(list(searches.values()), detection, device, warn)
        for each, writing, draft in zip(cuttings, writers, drafts, strict=True):
            counts.append((yield from _cut(each, searches.get(each), detection, draft, warnings)))
            writing.close()
            shutil.rmtree(resume_folder(each.out), ignore_errors=True)
    return counts, warnings


def _advise(
    searches: list[Search], detection: DetectorSettings, device: Device, warn: Warn
) -> None:
    left = sum(not stretch.saved.exists() for each in searches for stretch in each.stretches)
    if left > _MANY_STRETCHES and detection.detector == HUB_DETECTOR and not detection.cluster:
        from rlgui.dqn.device import choose_device

        if choose_device(device).type == "cpu":
            warn(
                "On a CPU this detector can take several times as long as the video lasts. For a "
                f"far faster one, stop and run 'rlgui models get {FAST_DETECTOR.name}', or choose "
                "Get the fast detector in the console."
            )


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
    detection: DetectorSettings,
    draft: tuple[Path, TextIO | None],
    warnings: list[str],
) -> Job[int]:
    yield Progress(f"Reading {(cutting.tracks or cutting.video).name}")
    given = read_tracks(cutting.tracks, cutting.form) if cutting.tracks else None
    with Video(cutting.video) as video:
        writer = TrackletWriter(video, *draft, detection.looks)
        if given and given.tracks:
            yield from writer.cut_given(given.tracks)
        elif given:
            yield from follow(video, _listed(given.untracked, video, detection.looks), writer.take)
        elif searched:
            yield from follow(video, _searched(searched), writer.take)
        warnings += [f"{video.path} {each}." for each in video.problems()]
        if cutting.unread and video.problems():
            cutting.unread.write_text("; ".join(video.problems()), encoding="utf-8")
    if writer.count and cutting.video.with_name(SIMULATED_MARKER).exists():
        (draft[0] / SIMULATED_MARKER).touch()
    if given and not writer.count:
        raise InputError(str(cutting.tracks), f"has no track that lies within {cutting.video}")
    warnings += given.warnings if given else []
    about = cutting.tracks or cutting.video
    warnings += [f"{about}: {what}: {count:,}" for what, count in writer.notes.items() if count]
    if not writer.count:
        warnings.append(f"{cutting.video}: nobody was found in it")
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


def _listed(detections: list[tuple[Box, float]], video: Video, looks: float) -> Found:
    by_frame, slot = defaultdict(list), -1
    # Older detectors score on scales of their own, and then every box is believed.
    scaled = all(0 <= score <= 1 for _, score in detections)
    for box, score in detections:
        by_frame[box.frame].append(
            [*corners_of(stretched(box, video.stretch)), score if scaled else 1]
        )

    def found(number: int, frame: Frame) -> Floats | None:
        nonlocal slot
        if number not in by_frame or slot_of(frame.seconds, looks) <= slot:
            return None
        slot = slot_of(frame.seconds, looks)
        return np.array(by_frame[number])

    return found


def search(
    searches: list[Search], detection: DetectorSettings, device: Device, warn: Warn
) -> Job[None]:
    """Fills in the stretches that are not saved yet."""
    total = sum(len(each.stretches) for each in searches)
    left = [s for each in searches for s in each.stretches if not s.saved.exists()]
    if left and detection.cluster:
        from rlgui.inputs.video.cluster import spread

        yield from spread(left, total, detection, warn)
    elif left:
        detector, done = (yield from open_detector(detection, device)), total - len(left)
        for path, stretches in groupby(left, key=lambda each: each.video):
            with Video(path) as video:
                for stretch in stretches:
                    progress = Progress("Finding people", done / total)
                    looking = look_at(video, stretch, detector, detection.looks)
                    stretch.save((yield from reported_as(progress, looking)))
                    done += 1
