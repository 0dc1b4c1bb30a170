"""Cuts one live camera's looks into tracklets and a recording, and notes the gaps between them."""

import secrets
import shutil
from collections import deque
from collections.abc import Callable
from datetime import datetime
from math import inf
from pathlib import Path

import numpy as np

from rlgui.arrays import Pixels
from rlgui.engine.live.spool import Arrival, Spooled, recording_path
from rlgui.inputs.live.source import Look
from rlgui.inputs.video.detecting import Find, Looker
from rlgui.inputs.video.reading import TICK, Frame
from rlgui.inputs.video.recording import Recorder
from rlgui.inputs.video.segments import RECORDING_SUFFIX, SEGMENT_SECONDS
from rlgui.inputs.video.tracking import MARGIN_SECONDS, Follower, Track
from rlgui.inputs.video.writing import is_too_small
from rlgui.protocol.reid.live import Gap, LiveCamera, Mask

LEAST_FREE_TO_RECORD = 500_000_000
_GAP_SECONDS, _LONGEST_TRACK, _LONGEST_RECORDING = 3.0, 60.0, 3600.0


class Take:
    """It is a run of looks of one size, which makes one recording."""

    def __init__(
        self, case: Path, arrival: Arrival, find: Find, hand_in: Callable[[Spooled], object]
    ) -> None:
        self._case, self.arrival, self._hand_in = case, arrival, hand_in
        self._recorder = Recorder(case / Path(arrival.recording).name)
        self._looker, self._follower = Looker(find), Follower(_LONGEST_TRACK)
        self._saved: dict[Track, Spooled] = {}  # those that are still followed
        self._count, self._saved_at = 0, 0.0

    def see(self, at: float, picture: Pixels) -> None:
        self._count, seconds = self._count + 1, round(at - self.arrival.began, 3)
        people = self._looker.people_in(picture)
        ended = self._follower.see(self._count, Frame(seconds, lambda: picture), people)
        tracks = self._follower.tracker.tracks
        self._recorder.add(seconds, picture, is_wanted=bool(tracks))
        if seconds >= self._saved_at + SEGMENT_SECONDS:
            self._saved_at = seconds
            self._saved |= {each: self._save(each) for each in tracks if _is_sighting(each)}
        begun = min((track.detections[0].seconds for track in tracks), default=seconds)
        self._settle(ended, begun - MARGIN_SECONDS)

    def end_tracks(self) -> None:
        self._recorder.pause()
        self._settle(self._follower.tracker.finish(), inf)

    def _settle(self, ended: list[Track], before: float) -> None:
        for track in filter(_is_sighting, ended):
            spooled = self._save(track)
            self._saved.pop(track, None)
            self._hand_in(spooled)
        # What seemed a person at first may have turned out to be a thing.
        for track in set(self._saved) - set(self._follower.tracker.tracks):
            self._saved.pop(track).delete()
        self._recorder.delete_empty(before)

    def _save(self, track: Track) -> Spooled:
        since, until = track.detections[0].seconds, track.detections[-1].seconds
        if track not in self._follower.tracker.tracks:
            self._recorder.keep(since, until)
        earlier = self._saved.get(track)
        name = earlier.path.name if earlier else _name_for(self.arrival.began + since)
        return Spooled.write(self._case, name, track, self.arrival)


class LiveCutter:
    """It begins a new take after each break, and each hour."""

    def __init__(
        self, camera: LiveCamera, case: Path, began_from: str, hand_in: Callable[[Spooled], object]
    ) -> None:
        self._name, self._case, self._began_from, self._hand_in = (
            camera.name,
            case,
            began_from,
            hand_in,
        )
        self.masks, self.seen_at = camera.masks, camera.seen_at
        self.picture: Pixels | None = None  # the latest
        self.gaps: deque[Gap] = deque()
        self.is_recording = True
        self._take: Take | None = None
        self._break = 0  # the source's latest
        self._cause: str | None = None  # of the gap that the next look ends

    def see(self, look: Look, find: Find, detector: str, silence: str) -> None:
        """`silence` is the cause of a gap before it, if the source has had no break."""
        before, self.picture = self.picture, masked(look.picture(), self.masks)
        self.is_recording = shutil.disk_usage(self._case.parent).free >= LEAST_FREE_TO_RECORD
        if not self.is_recording:
            self.interrupt("the disk was nearly full")
            return
        if before is not None and before.shape != self.picture.shape:
            self.interrupt("it changed the size of its picture")
        if look.after.number != self._break:
            self._break = look.after.number
            self.interrupt(look.after.cause)
        if self.seen_at is not None:
            if look.at - self.seen_at > _GAP_SECONDS:
                self._cause = self._cause or (look.after.cause if before is None else silence)
                self.end_tracks()
            if self._cause:
                self.gaps.append(
                    Gap(self._name, self.seen_at, max(look.at, self.seen_at), self._cause)
                )
        if not (self._take and self._goes_on(self._take, look.at)):
            self.end_tracks()
            name = _name_for(look.at) + RECORDING_SUFFIX
            recording = recording_path(self._case, name)
            arrival = Arrival(self._name, recording, look.at, self._began_from, detector)
            self._take = Take(self._case, arrival, find, self._hand_in)
        self._cause = None
        self._take.see(look.at, self.picture)
        self.seen_at = look.at

    def end_tracks(self) -> None:
        if self._take:
            self._take.end_tracks()

    def interrupt(self, cause: str) -> None:
        """The next look will end a gap of this cause."""
        take, self._take, self._cause = self._take, None, self._cause or cause
        if take:
            take.end_tracks()

    def _goes_on(self, take: Take, at: float) -> bool:
        return (self.seen_at or 0) + TICK < at < take.arrival.began + _LONGEST_RECORDING


def masked(picture: Pixels, masks: tuple[Mask, ...]) -> Pixels:
    picture, sides = picture.copy() if masks else picture, picture.shape[1::-1]
    for corners in np.sort(np.reshape(masks, (-1, 2, 2)), 1) * sides:
        (left, top), (right, bottom) = np.floor(corners[0]), np.ceil(corners[1])
        picture[int(top) : int(bottom), int(left) : int(right)] = 0
    return picture


def _is_sighting(track: Track) -> bool:
    return track.is_person and not is_too_small(track)


def _name_for(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
