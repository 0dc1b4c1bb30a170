"""Turns a run of keys of any text into features. None of them says in which order keys came.

Most are how much longer or shorter one kind of key or pair is than the run's own mean, drawn
towards nothing where the run has few of that kind.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.features.keystrokes import BACKSPACE, Stroke, phrase_features

KEYS, LEAST_KEYS, ENROLMENT_HOP = 100, 50, 20
ENROLMENT_KEYS = 400  # that the typing page asks for
FREE_TEXT = "(any text)"  # in place of a phrase

_PAUSE_SECONDS, _SHORTEST_SECONDS, _LONGEST_HOLD = 1.0, 0.01, 0.6
_SHRINKAGE = 2.0
_PERCENTS = 10, 25, 50, 75, 90
# As on a QWERTY keyboard. On another they are still the same groups of keys for one typist.
_FINGERS = {
    "left little": "qaz1",
    "left ring": "wsx2",
    "left middle": "edc3",
    "left index": "rfvtgb45",
    "right index": "yhnujm67",
    "right middle": "ik,8",
    "right ring": "ol.9",
    "right little": "p;'/0",
}
_RUSSIAN = str.maketrans("йцукенгшщзфывапролджячсмитьбю", "qwertyuiopasdfghjkl;zxcvbnm,.")
_HANDS = "left", "right", "space"
_LETTERS = "etaoinsrhldcumwyfgp"
_FINGER_OF = {key: finger for finger, keys in _FINGERS.items() for key in keys} | {"space": "space"}


def text_features(strokes: Sequence[Stroke], unit: float) -> dict[str, float]:
    """`unit` is that of the times, in seconds. The strokes are in the order pressed."""
    keys = np.array([stroke.key.translate(_RUSSIAN) for stroke in strokes])
    down = np.array([stroke.down for stroke in strokes], float) * unit
    up = np.array([np.nan if s.up is None else s.up for s in strokes], float) * unit
    return {name: round(float(value), 4) for name, value in _features(keys, down, up)}


def windows(count: int, keys: int, hop: int) -> list[slice]:
    return [slice(start, start + keys) for start in range(0, count - keys + 1, hop)]


def _features(keys: np.ndarray, down: Floats, up: Floats) -> Iterator[tuple[str, float]]:
    fingers = np.array([_FINGER_OF.get(key, "") for key in keys.tolist()])
    hands = np.array([finger.partition(" ")[0] for finger in fingers.tolist()])
    held, gaps, flights = up - down, np.diff(down), down[1:] - up[:-1]
    flowing = (gaps >= 0) & (gaps < _PAUSE_SECONDS)
    holds = np.log(
        np.where((held >= 0) & (held < _LONGEST_HOLD), held, np.nan).clip(_SHORTEST_SECONDS)
    )
    gaps = np.log(np.where(flowing, gaps, np.nan).clip(0) + 3 * _SHORTEST_SECONDS)
    flights = np.where(flowing, flights, np.nan).clip(-_LONGEST_HOLD)
    for name, values in (("hold", holds), ("gap", gaps), ("flight", flights)):
        known = _known(values)
        for percent, value in zip(_PERCENTS, np.percentile(known, _PERCENTS), strict=True):
            yield f"text {name} p{percent}", value
        yield f"text {name} spread", known.std()
    yield "text overlaps", np.sqrt(np.mean(_known(flights) < 0))
    yield "text backspaces", np.sqrt(np.mean(keys == BACKSPACE))
    yield "text pauses", np.sqrt(1 - flowing.mean())
    for hand in _HANDS:
        yield f"text hold {hand}", _offset(holds, hands == hand)
        yield f"text hold {hand} spread", _known(holds[hands == hand]).std()
    for finger in _FINGERS:
        yield f"text hold {finger}", _offset(holds, fingers == finger)
        yield f"text gap to {finger}", _offset(gaps, fingers[1:] == finger)
        yield f"text gap from {finger}", _offset(gaps, fingers[:-1] == finger)
    for letter in _LETTERS:
        yield f"text hold {letter}", _offset(holds, keys == letter)
    for first, second in list(product(_HANDS, repeat=2))[:-1]:
        pair = (hands[:-1] == first) & (hands[1:] == second)
        yield f"text gap {first} to {second}", _offset(gaps, pair)
        yield f"text hold {first} before {second}", _offset(holds[:-1], pair)
        yield f"text overlaps {first} to {second}", _offset(np.sign(-flights), pair)
    repeated = (fingers[:-1] == fingers[1:]) & (fingers[1:] != "")
    yield "text gap with one finger", _offset(gaps, repeated)


def _known(values: Floats) -> Floats:
    known = values[np.isfinite(values)]
    return known if len(known) else np.zeros(1)


def _offset(values: Floats, chosen: Bools) -> float:
    theirs = values[chosen & np.isfinite(values)]
    return float((theirs - _known(values).mean()).sum() / (len(theirs) + _SHRINKAGE))


TEXT_FEATURES = tuple(text_features([Stroke("a", 0, 1), Stroke("b", 1, 2)], 0.1))


def typed_features(phrase: str) -> tuple[str, ...]:
    return TEXT_FEATURES if phrase == FREE_TEXT else phrase_features(phrase)
