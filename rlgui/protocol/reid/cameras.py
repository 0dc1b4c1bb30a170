"""Names a tracklet's files, and where a session's tracklets come from. Free of OpenCV."""

from dataclasses import dataclass
from pathlib import Path


def label_of(tracklet: Path | str) -> str:
    """With its camera, because two cameras often use the same names."""
    return "/".join(Path(tracklet).parts[-2:])


@dataclass(frozen=True)
class Tracklet:
    """A folder of frames, a file of their features, or both under one name."""

    folder: str  # that holds it: the camera's, or in training the person's
    name: str
    length: int
    files: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()
    array_digest: str | None = None
    array_width: int = 0

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)

    @property
    def label(self) -> str:
        return label_of(self.path)

    @property
    def array_path(self) -> Path:
        return Path(self.folder, f"{self.name}.npy")


@dataclass(frozen=True)
class Cameras:
    """Two folders of tracklets, or with neither the demo. None leaves the encoder to the model."""

    query: Path | None = None
    gallery: Path | None = None
    model: Path | None = None
    encoder: str | None = None
    follow: bool = False  # whether to take in tracklets as they are added
    title: str | None = None  # if not the folders' names


@dataclass(frozen=True)
class TrackedVideo:
    """A video, and its tracker's boxes."""

    video: Path
    tracks: Path | None


@dataclass(frozen=True)
class Benchmark:
    """A folder that holds one of the public camera data sets."""

    folder: Path
