"""Drawn faces for the demos' simulated people. No real person is in them."""

import numpy as np
from PIL import Image, ImageDraw

from rlgui.inputs.photos import as_jpeg

_SKINS = "#f3d2b6", "#8d5a3b", "#d9a577", "#5e3a26"
_HAIRS = "#1f1a17", "#c9a23f", "#a8401f", "#c4c6cc", "#5a3a22"
_SHIRTS = "#2f6db3", "#3f8f63", "#b3473d", "#7a56a8", "#4b5563", "#d28b26"
_WALLS = "#cfd8e3", "#dcd5c4", "#c3d3c8", "#d8cbd2"
_DARK, _SIDE = "#20242b", 160


def portrait(person: int, moment: int) -> bytes:
    """Skin, hair and glasses are the person's. Clothes, wall and pose change with the moment."""
    rng = np.random.default_rng([person, moment])
    skin, hair = _SKINS[person % len(_SKINS)], _HAIRS[person % len(_HAIRS)]
    wall = _WALLS[rng.integers(len(_WALLS))]
    image = Image.new("RGB", (2 * _SIDE, 2 * _SIDE), wall)
    draw, gaze = ImageDraw.Draw(image), int(rng.integers(-9, 10))
    if person % 3 == 1:
        draw.rounded_rectangle((78, 50, 242, 255), 70, hair)
    draw.ellipse((40, 240, 280, 440), _SHIRTS[rng.integers(len(_SHIRTS))])
    draw.rounded_rectangle((138, 200, 182, 268), 18, skin)
    if person % 3 == 2:
        draw.ellipse((130, 14, 190, 70), hair)
    draw.ellipse((94, 56, 226, 230), skin)
    draw.chord((90, 44, 230, 170), 180, 360, hair)
    if person % 6 == 0:
        draw.chord((98, 110, 222, 238), 5, 175, hair)
    for eye in (134 + gaze, 186 + gaze):
        draw.ellipse((eye - 10, 130, eye + 10, 144), "white")
        draw.ellipse((eye - 5, 131, eye + 5, 143), _DARK)
        if person % 2:
            draw.ellipse((eye - 25, 116, eye + 25, 158), outline=_DARK, width=5)
    draw.arc((138 + gaze, 186 - int(rng.integers(18)), 182 + gaze, 202), 15, 165, "#a33", 5)
    shift = int(rng.integers(-18, 19)), int(rng.integers(0, 14))
    posed = image.rotate(rng.uniform(-7, 7), translate=shift, fillcolor=wall).reduce(2)
    ImageDraw.Draw(posed).text((4, 2), "simulated", _DARK)
    return as_jpeg(posed)
