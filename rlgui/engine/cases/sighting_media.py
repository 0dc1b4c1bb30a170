"""Makes the stills and clips of one sighting that are handed on: redacted, boxed and captioned."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rlgui.arrays import Pixels
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.video import excerpts
from rlgui.inputs.video.boxes import areas, intersections
from rlgui.inputs.video.reading import Frame, Video
from rlgui.inputs.video.recording import NOT_KEPT
from rlgui.inputs.video.redaction import Redactor
from rlgui.inputs.video.scenes import TrackMetadata, open_video, read_cut
from rlgui.inputs.video.segments import Segment, is_live_recording, segments_of
from rlgui.inputs.video.tracking import MARGIN_SECONDS
from rlgui.jobs import Job, Progress
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.case import FootageRecord, Sighting
from rlgui.protocol.requests.evidence import Redaction
from rlgui.store.reid.footage_log import get_footage
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.sessions import get_cameras
from rlgui.store.workspace import Workspace

_LOOKS_TRIED = 50


@dataclass(frozen=True)
class SightingMedia:
    """It needs no log, so any thread may use it."""

    seen: Sighting
    tracklet: Tracklet
    footage: FootageRecord
    redaction: Redaction
    simulated: bool

    @cached_property
    def cut(self) -> TrackMetadata:
        if self.seen.start is None or not (cut := read_cut(self.tracklet.path)) or not cut.path:
            raise InputError(self.tracklet.path, "was not cut from a video, or has been moved")
        return replace(cut, video=self.footage.source)

    @property
    def span(self) -> tuple[float, float]:
        """Returns its clip's. That ends where it is no longer known whom to hide."""
        cut = self.cut
        since, until = max(cut.path[0][0] - MARGIN_SECONDS, 0), cut.path[-1][0] + MARGIN_SECONDS
        if self.redaction.hides_others and cut.searched:
            return max(since, cut.searched[0]), min(until, cut.searched[1])
        return since, until

    @property
    def clearest(self) -> float:
        """Returns the time of a look near the middle in which others cover least of them."""
        path, others = np.array(self.cut.path), np.array(self.cut.beside or ()).reshape(-1, 5)
        looks = path[:: len(path) // _LOOKS_TRIED + 1]
        then = np.abs(looks[:, :1] - others[:, 0]) < MARGIN_SECONDS / 2
        covered = (intersections(looks[:, 1:], others[:, 1:]) * then).max(1, initial=0)
        off_middle = np.abs(np.linspace(-0.2, 0.2, len(looks)))
        return float(looks[(covered / areas(looks[:, 1:]).clip(1) + off_middle).argmin(), 0])

    @cached_property
    def segments(self) -> list[Segment]:
        """Returns those of a live camera's recording that its clip is made from."""
        held = (
            segments_of(Path(self.footage.source)) if is_live_recording(self.footage.source) else []
        )
        return [each for each in held if each.overlaps(*self.span)]

    @property
    def has_video(self) -> bool:
        """A live camera's sighting can outlast its recording."""
        if not is_live_recording(self.footage.source):
            return self.seen.start is not None
        return any(each.overlaps(self.clearest, self.clearest) for each in self.segments)

    def still(self, seconds: float) -> tuple[float, Pixels]:
        with open_video(self.cut) as video:
            if (frame := excerpts.frame_at(video, seconds)) is None:
                is_kept = video.covers(seconds)
                raise InputError(
                    self.cut.video, "ends before this sighting" if is_kept else NOT_KEPT
                )
            return frame.seconds, self._finished(frame, self._redactor(video))

    def save_clip(self, path: Path) -> Job[None]:
        since, until = self.span
        if not self.has_video:
            raise InputError(self.footage.name, NOT_KEPT)
        for seconds in excerpts.save_clip(path, self._pictures()):
            yield Progress("Saving a clip", (seconds - since) / max(until - since, 1e-3))

    def _pictures(self) -> Iterator[tuple[float, Pixels]]:
        with open_video(self.cut) as video:
            redactor = self._redactor(video)
            for frame in excerpts.frames_between(video, *self.span):
                yield frame.seconds, self._finished(frame, redactor)

    def _redactor(self, video: Video) -> Redactor:
        masks = [each.corners for each in self.redaction.masks if each.footage == self.footage.id]
        if masks and (frame := next(video.frames(self.span[0]), None)):
            height, width = frame.picture().shape[:2]
            boxes = np.sort(np.reshape(masks, (-1, 2, 2)), 1).reshape(-1, 4)
            if not intersections(boxes, np.array([[0, 0, width, height]])).all():
                raise RlguiError(f"A mask lies outside the picture, which is {width} by {height}.")
        return Redactor.of(video, self.cut, self.redaction.hides_others, masks)

    def _finished(self, frame: Frame, redactor: Redactor) -> Pixels:
        picture = redactor.redacted(frame.picture(), frame.seconds)
        picture = excerpts.boxed(picture, self.cut.box_at(frame.seconds))
        return with_caption(picture, self.footage, frame.seconds, self.simulated)


def with_caption(
    picture: Pixels, footage: FootageRecord, seconds: float, simulated: bool
) -> Pixels:
    return excerpts.captioned(picture, footage.time_at(seconds), camera_words(footage, simulated))


def camera_words(footage: FootageRecord, simulated: bool) -> str:
    return f"Simulated · {footage.camera}" if simulated else footage.camera


def media_of(
    workspace: Workspace, session: int, number: int, redaction: Redaction
) -> SightingMedia:
    seen = SiteLog(workspace, session).sighting(number)
    return SightingMedia(
        seen=seen,
        tracklet=ReidLog(workspace, session).tracklets(number)[0],
        footage=get_footage(workspace, seen.footage)[1],
        redaction=redaction,
        simulated=get_cameras(workspace, session).simulated,
    )
