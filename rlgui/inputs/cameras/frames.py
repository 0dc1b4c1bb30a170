"""Reads one frame's file, or one tracklet's array of features."""

import hashlib
import io
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError
from rlgui.protocol.reid.settings import MAX_FEATURES

MAX_IMAGE_BYTES = 50_000_000
MAX_PIXELS = 50_000_000

_LARGEST = 1e12
_BACKDROP = 128

# A damaged file is reported by name, so OpenCV's own complaint would only be noise.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class FramesGone(InputError):
    """They are no longer what, or where, they were when they were logged."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def read_frame(path: Path, expected: str | None = None) -> tuple[Pixels, str]:
    """The image as 8-bit RGB, and the digest of its file, which must be `expected` if given."""
    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise InputError(path, f"is over the limit of {MAX_IMAGE_BYTES // 10**6} MB a frame")
        # OpenCV cannot open every path on Windows, so it is handed the bytes.
        content = path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error, logged=expected is not None) from error
    digest = _checked(path, content, expected)
    if expected is None and _too_large(content):
        raise InputError(path, f"is over the limit of {MAX_PIXELS // 10**6} megapixels a frame")
    try:
        image = _decode(content)
    except cv2.error:
        image = None
    if image is None:
        raise InputError(path, "is damaged, or is not an image")
    return image, digest


def resized(image: Pixels, height: int, width: int) -> Pixels:
    method = cv2.INTER_AREA if len(image) > height else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)


def read_array(path: Path, expected: str | None = None) -> tuple[Floats, str]:
    """Returns a row of features for each frame, and the digest of those numbers."""
    try:
        array = np.atleast_2d(np.lib.format.open_memmap(path, "r"))
    except OSError as error:
        raise _unreadable(path, error, logged=expected is not None) from error
    # NumPy parses the header as Python, and passes on whatever that raises.
    except Exception as error:
        raise InputError(path, "is not an array of numbers saved by numpy.save") from error
    if array.ndim > 2 or not array.size or array.dtype.kind not in "fiub":
        found = f"{array.dtype} of shape {array.shape}"
        raise InputError(path, f"holds {found}; it needs numbers of shape (frames, features)")
    if array.shape[1] > MAX_FEATURES:
        raise InputError(path, f"has {array.shape[1]:,} features; the limit is {MAX_FEATURES:,}")
    if len(bad := np.flatnonzero(~(np.abs(array, dtype=float) <= _LARGEST).all(1))):
        raise InputError(path, f"has NaN, or a number beyond ±{_LARGEST:g}", int(bad[0]) + 1)
    features = np.array(array, np.float32, order="C")
    return features, _checked(path, features.tobytes(), expected)


def _too_large(content: bytes) -> bool:
    """Pillow reads the size from the header, where OpenCV would first decode it all."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content)) as image:
            return image.width * image.height > MAX_PIXELS
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError, SyntaxError):
        return False


def _decode(content: bytes) -> Pixels | None:
    encoded = np.frombuffer(content, np.uint8)
    image = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
    # Only JPEG, the commonest, is sure to have no transparency.
    if image is not None and not content.startswith(b"\xff\xd8"):
        raw = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)
        if raw is not None and raw.shape == (*image.shape[:2], 4) and raw.dtype.kind == "u":
            opacity = raw[..., 3:] / np.iinfo(raw.dtype.name).max
            image = np.rint(opacity * image + (1 - opacity) * _BACKDROP)
    return None if image is None else np.asarray(image, np.uint8)


def _checked(path: Path, content: bytes, expected: str | None) -> str:
    digest = digest_of(content)
    if expected not in (None, digest):
        raise FramesGone(path, "has changed since it was logged")
    return digest


def _unreadable(path: Path, error: OSError, logged: bool) -> InputError:
    if logged and isinstance(error, FileNotFoundError | NotADirectoryError):
        return FramesGone(path, "has been moved or deleted since it was logged")
    return InputError(path, f"cannot be read: {error.strerror}")


def shrunk(picture: Pixels, most: int) -> Pixels:
    scale = min(most / max(picture.shape[:2]), 1)
    return resized(picture, *(max(round(side * scale), 1) for side in picture.shape[:2]))


def as_jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()
