"""Names a tracklet's files, and where a session's tracklets come from. Free of OpenCV."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from rlgui.protocol.reid.settings import COLOUR_ENCODER


def label_of(tracklet: Path | str) -> str:
    """Names a tracklet with its camera, because two cameras often use the same names."""
    return "/".join(Path(tracklet).parts[-2:])


def content_key(digests: Iterable[str], array_digest: str | None) -> str:
    return sha256(("".join(digests) or array_digest or "").encode()).hexdigest()[:32]


def absolute_model(name: str) -> str:
    """Returns an encoder or a detector, for an engine that has another working folder."""
    return str(Path(name).resolve()) if name != COLOUR_ENCODER and Path(name).exists() else name


@dataclass(frozen=True)
class Tracklet:
    """This is a folder of frames, a file of their features, or both under one name."""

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

    @cached_property
    def key(self) -> str:
        """Returns the same for the same frames, wherever they lie and whatever they are called."""
        return content_key(self.digests, self.array_digest)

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

    def absolute(self) -> "Cameras":
        """For an engine that has another working folder."""
        query, gallery, model = (p and p.absolute() for p in (self.query, self.gallery, self.model))
        encoder = self.encoder and absolute_model(self.encoder)
        return replace(self, query=query, gallery=gallery, model=model, encoder=encoder)


@dataclass(frozen=True)
class Benchmark:
    """A folder that holds one of the public camera data sets."""

    folder: Path
