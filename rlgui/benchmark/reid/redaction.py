"""How many other people's heads a redaction hides, and how much of the scene it keeps."""

from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.benchmark.trial import Trial
from rlgui.engine.compute import all_cores
from rlgui.inputs.cameras.frames import resized
from rlgui.inputs.video.boxes import areas, intersections, overlaps
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.redaction import Redactor, empty_scene
from rlgui.inputs.video.scenes import read_cut
from rlgui.inputs.video.tracks import read_tracks
from rlgui.inputs.video.writing import corners_of
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

_EVERY, _SAME_PERSON = 3, 0.5  # frames; the overlap of a found box with a true one
_HEAD = np.array([0.35, 0.04, 0.65, 0.16])  # as shares of a true box


def measure(trial: Trial) -> Job[None]:
    """Each sighting is the subject in turn. The true boxes lie beside the video, in the MOT form.

    The peer hides only the detector's boxes.
    """
    out = trial.scratch.path / f"cut-{trial.seed}"
    with all_cores():
        detection, device = DetectorSettings(trial.detector), Device(trial.device.type)
        yield from cut_videos([Cutting(trial.data, out)], detection, device, print)
    for name, figures in (yield from rate(trial.data, out)).items():
        trial.results.add("Redaction", name, figures)


def rate(path: Path, out: Path) -> Job[dict[str, dict[str, float]]]:
    truth = defaultdict(list)
    for true in chain(*read_tracks(path.with_suffix(".txt")).tracks.values()):
        truth[true.frame].append(corners_of(true))
    outcomes: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with Video(path) as video:
        scene = empty_scene(video, video.seconds / 2)
        cuts = [cut for folder in sorted(out.iterdir()) if (cut := read_cut(folder))]
        for number, frame in enumerate(video.frames(), 1):
            yield Progress("Redacting", min(frame.seconds / video.seconds, 1))
            if number % _EVERY or not truth[number]:
                continue
            picture, people = frame.picture(), np.array(truth[number])
            heads, visible = _heads(people, picture.shape[:2])
            ways = {"rlgui": scene, "The detector's boxes alone": None}
            for cut in cuts:
                if (box := cut.box_at(frame.seconds)) is None or not cut.searched:
                    continue
                shared = overlaps(box[None], people)[0]
                if (
                    shared.max() < _SAME_PERSON
                    or not cut.searched[0] <= frame.seconds <= cut.searched[1]
                ):
                    continue
                for name, empty in ways.items():
                    redactor = Redactor(cut, scene, ())
                    # A picture that is the empty scene leaves only the boxes to go by.
                    shown = picture if empty is not None else resized(scene, *picture.shape[:2])
                    hidden, found = redactor.hidden(shown, frame.seconds), outcomes[name]
                    found["Share of the picture kept"].append(1 - hidden.mean())
                    for at in np.flatnonzero(visible):
                        whose = "The subject's head" if at == shared.argmax() else "Others' heads"
                        found[f"{whose} hidden"].append(_share(hidden, heads[at]) > 0.5)
    return {
        name: {figure: float(np.mean(values)) for figure, values in sorted(found.items())}
        for name, found in outcomes.items()
    }


def _heads(people: Floats, size: tuple[int, ...]) -> tuple[Floats, Bools]:
    """A head is visible if most of it is in the picture, and no nearer person's box covers half."""
    sides = np.tile(people[:, 2:] - people[:, :2], 2)
    heads = np.tile(people[:, :2], 2) + _HEAD * sides
    inside = intersections(heads, np.array([[0, 0, size[1], size[0]]]))[:, 0] / areas(heads)
    covered = intersections(heads, people) / areas(heads)[:, None]
    nearer = people[:, 3] > people[:, 3:]
    return heads, (inside > 0.5) & ((covered * nearer).max(1) < 0.5)


def _share(hidden: Bools, head: Floats) -> float:
    left, top, right, bottom = head.round().astype(int).clip(0).tolist()
    return float(hidden[top : bottom + 1, left : right + 1].mean())
