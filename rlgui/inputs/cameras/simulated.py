"""Draws simulated walkers as two cameras would see them, for the demo."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import SIMULATED_MARKER
from rlgui.protocol.reid.settings import FRAME_HEIGHT, FRAME_WIDTH

CAMERAS = "entrance", "corridor"

# Few colours, so that some walkers are dressed alike.
_TOPS = [(190, 50, 50), (50, 90, 180), (60, 140, 80), (225, 225, 220), (45, 45, 50), (220, 180, 60)]
_TROUSERS = [(40, 50, 90), (35, 35, 38), (150, 135, 105), (110, 115, 125)]
_HAIR = [(30, 25, 22), (110, 70, 35), (205, 175, 110), (165, 165, 165)]
_SKIN = [(235, 195, 165), (190, 140, 100), (115, 78, 55)]
_WALLS = (172, 180, 170), (150, 145, 155)
_LIGHTS = (1.04, 1.0, 0.94), (0.88, 0.92, 1.0)
_PASSERS_BY = 3


def draw_cameras(folder: Path, people: int = 40, seed: int = 0) -> Iterator[float]:
    """Writes `<camera>/<tracklet>/<frames>`, the same every time, and yields the share done.

    A tracklet is named after its walker. The first and last few pass one camera only.
    """
    rng = np.random.default_rng(seed)
    try:
        for person in range(people + _PASSERS_BY):
            yield person / (people + _PASSERS_BY)
            colours, build = _new_walker(rng)
            for camera in ([0] if person < people else []) + ([1] if person >= _PASSERS_BY else []):
                tracklet = folder / CAMERAS[camera] / f"{CAMERAS[camera][0]}{person + 1:02}"
                tracklet.mkdir(parents=True, exist_ok=True)
                (tracklet.parent / SIMULATED_MARKER).touch()
                for frame in range(rng.integers(12, 25)):
                    image = _walker(colours, build, camera, frame, rng)[..., ::-1]
                    (tracklet / f"{frame + 1}.jpg").write_bytes(cv2.imencode(".jpg", image)[1].data)
    except OSError as error:
        raise InputError(folder, f"cannot be written: {error.strerror}") from error


def _new_walker(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Returns their colours and their build."""
    palettes = _TOPS, _TOPS, _TROUSERS, _HAIR, _SKIN, _TOPS
    return np.array([rng.choice(each) + rng.normal(0, 12, 3) for each in palettes]), rng.random(4)


def draw_walker(
    image: Pixels, place: tuple[int, int], colours: Floats, build: Floats, camera: int, frame: int
) -> None:
    """`place` is the top of their middle."""
    top, band, trousers, hair, skin, bag = colours.clip(0, 255).tolist()
    x, y = place
    half, swing = int(9 + 4 * build[0]), int(9 * np.sin(frame * 0.8))

    def stroke(
        start: tuple[int, int], end: tuple[int, int], colour: list[float], size: int
    ) -> None:
        ends = [(x + across, y + down) for across, down in (start, end)]
        cv2.line(image, ends[0], ends[1], colour, size, cv2.LINE_AA)

    for side in (-1, 1):
        stroke((side * 5, 70), (side * (4 + swing), 116), trousers, 9)
        stroke((side * half, 33), (side * (half + 3) - swing // 2, 66), top, 6)
    cv2.rectangle(image, (x - half, y + 28), (x + half, y + 70), top, -1)
    if build[1] < 0.5:
        level = int(36 + 50 * build[1])
        cv2.rectangle(image, (x - half, y + level), (x + half, y + level + 8), band, -1)
    if build[2] < 0.35:
        side = 1 - 2 * camera
        stroke((side * (half + 4), 66), (side * (half + 4), 76), bag, 12)
    stroke((0, 13), (0, 15 + int(8 * build[3])), hair, 17)
    stroke((0, 18), (0, 20), skin, 12)


def _walker(
    colours: Floats, build: Floats, camera: int, frame: int, rng: np.random.Generator
) -> Pixels:
    image = np.full((FRAME_HEIGHT, FRAME_WIDTH, 3), _WALLS[camera], np.uint8)
    image[100:] = np.multiply(_WALLS[camera], 0.75)
    x, y = (int(value) for value in np.array([32, 0]) + rng.normal(0, 2, 2))
    draw_walker(image, (x, y), colours, build, camera, frame)
    if rng.random() < 0.15:
        corner = int(rng.integers(-10, 35)), int(rng.integers(20, 80))
        cv2.rectangle(image, corner, (corner[0] + 40, FRAME_HEIGHT), rng.choice(_TOPS).tolist(), -1)
    light = np.multiply(_LIGHTS[camera], rng.normal(1, 0.08))
    lit = cv2.GaussianBlur(image, (3, 3), 0) * light + rng.normal(0, 7, image.shape)
    return np.asarray(lit.clip(0, 255), np.uint8)
