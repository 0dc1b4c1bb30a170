"""Simulated typists and walkers for the demos and the example files. No real person is in them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from rlgui.arrays import Floats
from rlgui.inputs.columns import SIMULATED, SOURCE, START, SUBJECT, Layout
from rlgui.inputs.feature_table import FeatureTable, Record
from rlgui.inputs.gait.features import RATE, Motion, gait_windows
from rlgui.inputs.photos import photo_bytes
from rlgui.inputs.signals import Signals, signal_key
from rlgui.inputs.tables.table import Row
from rlgui.protocol.sources import KEYSTROKE_DEMO

_SKINS = "#f3d2b6", "#8d5a3b", "#d9a577", "#5e3a26"
_HAIRS = "#1f1a17", "#c9a23f", "#a8401f", "#c4c6cc", "#5a3a22"
_SHIRTS = "#2f6db3", "#3f8f63", "#b3473d", "#7a56a8", "#4b5563", "#d28b26"
_WALLS = "#cfd8e3", "#dcd5c4", "#c3d3c8", "#d8cbd2"
_DARK, _SIDE = "#20242b", 160
_PHRASE = "lamp-choir"
_DOORS = ("A1", "A2", "B1", "B2")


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
    return photo_bytes(posed)


class DemoLayout(Layout):
    def photo_of(self, row: Row) -> bytes:
        return portrait(int(self.name_in(row, self.person).removeprefix("sim-")), row.number)


def demo_table(name: str, title: str) -> tuple[Layout, Signals]:
    table = FeatureTable(list(typists())) if name == KEYSTROKE_DEMO else walkers()
    return DemoLayout(table.as_text(title), {}), table.signals


def typists(
    people: int = 10, visits: int = 8, entries: int = 30, seed: int = 0
) -> Iterator[Record]:
    """Hold and flight times in seconds. Each person's rhythm wanders from visit to visit."""
    rng = np.random.default_rng(seed)
    holds = [f"hold {key}" for key in _PHRASE.replace("-", "␣")]
    flights = [f"flight {a}→{b}" for a, b in pairwise(_PHRASE.replace("-", "␣"))]
    typical = np.log([0.09] * len(holds) + [0.16] * len(flights))
    spread = np.array([0.14] * len(holds) + [0.26] * len(flights))
    for person in range(people):
        rhythm = typical + rng.normal(0, 0.9 * spread)
        for visit in range(visits):
            for _ in range(entries):
                seconds = np.exp(
                    rhythm + spread * rng.standard_t(6, len(spread)) + rng.normal(0, 0.05)
                )
                features = dict(zip(holds + flights, seconds.tolist(), strict=True))
                yield _record(person, visit, features, rng)
            rhythm += rng.normal(0, 0.4 * spread)


def walkers(people: int = 8, visits: int = 5, seconds: int = 55, seed: int = 0) -> FeatureTable:
    """Windows of gait features, taken from simulated accelerometer signals."""
    rng, table = np.random.default_rng(seed), FeatureTable([])
    for person in range(people):
        style = rng.normal(0, 1, (3, 6, 2))
        for visit in range(visits):
            readings = walk(style + rng.normal(0, 0.25, style.shape), seconds, rng)
            for start, features, signal in gait_windows(Motion(RATE, readings, has_gravity=True)):
                source = f"walk {person}.{visit}"
                record = _record(person, visit, features, rng)
                table.records.append({SOURCE: source, START: start} | record)
                table.signals[signal_key(source, start)] = signal
    return table


def walk(style: Floats, seconds: float, rng: np.random.Generator, rate: float = RATE) -> Floats:
    """Acceleration in g. `style` (axes, harmonics, 2) varies each harmonic's strength and phase."""
    harmonic = np.arange(1, style.shape[1] + 1)
    strength = np.outer([0.5, 0.7, 1.0], np.where(harmonic % 2, 0.12, 0.5) / harmonic)
    strides_per_second = 0.92 * np.exp(0.03 * style[0, 0, 0])
    phase = 2 * np.pi * strides_per_second * np.arange(round(seconds * rate)) / rate
    phase += np.cumsum(rng.normal(0, 0.12 / np.sqrt(rate), len(phase)))
    waves = np.sin(phase[:, None, None] * harmonic + 0.4 * style[..., 1])
    signal = (waves * strength * np.exp(0.2 * style[..., 0])).sum(-1)
    return np.asarray(signal + rng.normal(0, 0.1, signal.shape) + np.array([0, 0, 1]))


def _record(
    person: int, visit: int, features: dict[str, float], rng: np.random.Generator
) -> Record:
    door = _DOORS[rng.integers(len(_DOORS))]
    labels = {SUBJECT: f"sim-{person + 1:02}", SIMULATED: "yes", "session": visit + 1, "door": door}
    return labels | {name: round(value, 4) for name, value in features.items()}
