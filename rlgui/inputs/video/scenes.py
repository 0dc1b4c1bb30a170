"""Where in its video a tracklet was cut from. A hidden file in its folder says so."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from json import dumps
from os.path import normpath
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Interval
from pydantic import TypeAdapter

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError
from rlgui.inputs.video.boxes import boxes_at
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.recording import NOT_KEPT, open_footage
from rlgui.inputs.video.segments import is_live_recording
from rlgui.inputs.video.tracks import Box

SCENE_FILE = ".scene.json"
_Number = Annotated[float, Interval(ge=-1e9, le=1e9)]
_Five = tuple[_Number, _Number, _Number, _Number, _Number]


@dataclass(frozen=True)
class TrackMetadata:
    """Those of the first release have only `video` and `boxes`, and of the second no `beside`."""

    video: str
    boxes: dict[str, _Five]  # each crop's, as a `Box`
    times: dict[str, _Number] = field(default_factory=dict)  # each crop's, in the video
    path: list[_Five] = field(default_factory=list)  # seconds, left, top, right, bottom
    digest: str | None = None  # of the video
    # The boxes of everyone else who was found, as in `path`. No erasure of another takes these.
    beside: list[_Five] | None = None
    searched: tuple[_Number, _Number] | None = None  # from when to when `beside` has everyone

    def write(self, folder: Path) -> None:
        (folder / SCENE_FILE).write_text(dumps(asdict(self)), encoding="utf-8")

    def box_at(self, seconds: float) -> Floats | None:
        """Returns None while the person is not in view."""
        path = np.array(self.path).reshape(-1, 5)
        if not (len(path) and path[0, 0] - 0.1 <= seconds <= path[-1, 0] + 0.1):
            return None
        return np.asarray(boxes_at(path, np.array([seconds]))[0])


class Scene(NamedTuple):
    image: Pixels
    box: Box
    video: str


_CUT = TypeAdapter(TrackMetadata)


def read_cut(tracklet: Path) -> TrackMetadata | None:
    with suppress(OSError, ValueError):
        cut = _CUT.validate_json((tracklet / SCENE_FILE).read_bytes())
        # A recording lies in the workspace, and its path is from here so that both can be moved.
        return (
            replace(cut, video=normpath(tracklet / cut.video))
            if is_live_recording(cut.video)
            else cut
        )
    return None


def open_video(cut: TrackMetadata) -> Video:
    video = open_footage(Path(cut.video), cut.digest)
    if cut.beside is None and cut.times and not video.is_plain:
        video.close()
        cause = "was cut by an earlier rlgui, which could mistake its frames. Add it again"
        raise InputError(cut.video, cause)
    return video


def scene_of(crop: Path) -> Scene:
    if (cut := read_cut(crop.parent)) is None or crop.name not in cut.boxes:
        raise InputError(crop, "was not cut from a video by rlgui, so it has no full frame")
    number, *place = cut.boxes[crop.name]
    box = Box(max(int(number), 1), *place)
    with open_video(cut) as video:
        timed = crop.name in cut.times
        if timed and not video.covers(cut.times[crop.name]):
            raise InputError(video.path.name, NOT_KEPT)
        frames = video.frames(cut.times[crop.name]) if timed else video.frames()
        if (frame := next(islice(frames, 0 if timed else box.frame - 1, None), None)) is None:
            raise InputError(cut.video, f"has no frame {box.frame:,} any more")
        return Scene(frame.picture(), box, video.path.name)
