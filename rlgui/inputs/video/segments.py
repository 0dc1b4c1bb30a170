"""How a live camera's recording lies on disk: a folder with a short video for each busy moment.

A segment is named by the millisecond of its first picture, and ends with that ten seconds' slot.
"""

from pathlib import Path
from typing import NamedTuple

RECORDING_SUFFIX = ".recording"
SEGMENT_SECONDS = 10


class Segment(NamedTuple):
    since: float  # seconds into its recording
    path: Path

    @classmethod
    def beginning(cls, recording: Path, seconds: float) -> "Segment":
        return cls(seconds, recording / f"{round(1000 * seconds):08}.ts")

    @property
    def until(self) -> float:
        return (self.since // SEGMENT_SECONDS + 1) * SEGMENT_SECONDS

    def overlaps(self, since: float, until: float) -> bool:
        return self.since <= until and since < self.until


def is_live_recording(path: Path | str) -> bool:
    return str(path).endswith(RECORDING_SUFFIX)


def segments_of(recording: Path) -> list[Segment]:
    found = (path for path in recording.glob("*.ts") if path.stem.isdecimal())
    return sorted(Segment(int(path.stem) / 1000, path) for path in found)
