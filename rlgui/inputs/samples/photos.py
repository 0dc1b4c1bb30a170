"""The photo that a door may send with a claim, for the operator to look at."""

import base64
import io

import numpy as np
from PIL import Image

from rlgui.arrays import Pixels
from rlgui.errors import ArgumentError
from rlgui.protocol.calls import MOST_PHOTO_PIXELS

_FORMATS = "JPEG", "PNG"
_SHOWN = 320, 320


def checked_photo(text: str) -> bytes:
    try:
        with Image.open(io.BytesIO(content := base64.b64decode(text)), formats=_FORMATS) as image:
            if image.width * image.height > MOST_PHOTO_PIXELS:
                raise ValueError("too large")
            image.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        limit = f"of at most {MOST_PHOTO_PIXELS // 10**6} megapixels"
        raise ArgumentError(f"photo must be a JPEG or PNG file {limit}, in base 64.") from None
    return content


def small_photo(content: bytes) -> Pixels:
    with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        image.thumbnail(_SHOWN)
        return np.array(image.convert("RGB"))
