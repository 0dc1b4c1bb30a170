"""Photos for the operator to look at. Each is kept as a small JPEG file with no metadata."""

import base64
import io
import os
from collections.abc import Callable
from pathlib import Path

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from rlgui.errors import ArgumentError, InputError
from rlgui.protocol.message import KEPT_PHOTO_SIDE, MOST_PHOTO_PIXELS

SUFFIXES = ".jpg", ".jpeg", ".png", ".heic", ".heif"
MOST_FILE_BYTES, MOST_FILE_PIXELS = 25_000_000, 64_000_000
_SENT_FORMATS = "JPEG", "PNG"
_UNREADABLE = Exception  # Pillow's parsers raise errors of many kinds on a damaged file
_WARNED = 3

register_heif_opener()


def sent_photo(text: str) -> bytes:
    try:
        return _shrunk(io.BytesIO(base64.b64decode(text)), MOST_PHOTO_PIXELS, _SENT_FORMATS)
    except _UNREADABLE:
        limit = f"of at most {MOST_PHOTO_PIXELS // 10**6} megapixels"
        raise ArgumentError(f"photo must be a JPEG or PNG file {limit}, in base 64.") from None


def read_photo(path: Path) -> bytes:
    if not os.path.isfile(path):  # noqa: PTH113  (Path's own raises on too long a name)
        raise InputError(path, "there is no such file")
    try:
        if path.stat().st_size > MOST_FILE_BYTES:
            raise ValueError("too large")
        return _shrunk(path, MOST_FILE_PIXELS, (*_SENT_FORMATS, "HEIF"))
    except _UNREADABLE:
        limit = f"{MOST_FILE_BYTES // 10**6} MB and {MOST_FILE_PIXELS // 10**6} megapixels"
        raise InputError(
            path, f"is not a readable JPEG, PNG or HEIC file of at most {limit}"
        ) from None


def photo_path(table: str, cell: str) -> Path:
    """Finds a photo from the table's own folder.

    A table written on Windows parts folders with backslashes.
    """
    return Path(table).parent / cell.replace("\\", "/")


def as_text(photo: bytes | None) -> str | None:
    return base64.b64encode(photo).decode() if photo else None


class TablePhotos:
    """Reads the photos that a table names. A row whose photo is unusable goes on without it."""

    def __init__(self, table: str, warn: Callable[[str], object]) -> None:
        self._table, self._warn, self._failures = table, warn, 0

    def read(self, cell: str, row: int) -> bytes | None:
        try:
            return read_photo(photo_path(self._table, cell)) if cell else None
        except InputError as error:
            self._failures += 1
            if self._failures <= _WARNED:
                more = " Further ones are not reported." if self._failures == _WARNED else ""
                self._warn(f"{self._table}, row {row}: its photo is left out. {error}.{more}")
            return None


def photo_bytes(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def _shrunk(file: Path | io.BytesIO, most_pixels: int, formats: tuple[str, ...]) -> bytes:
    with Image.open(file, formats=formats) as image:
        if image.width * image.height > most_pixels:
            raise ValueError("too large")
        # Pillow would clip 16 bits of grey to white.
        deep = image.mode.startswith("I")
        picture = image.convert("I").point(lambda value: value / 256) if deep else image
        picture.thumbnail((KEPT_PHOTO_SIDE, KEPT_PHOTO_SIDE))
        upright = ImageOps.exif_transpose(picture).convert("RGB")
    upright.info.clear()
    return photo_bytes(upright)
