"""Turns the presses and releases of one typed phrase into hold and flight times."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rlgui.errors import RlguiError

PHRASE_LENGTHS = 4, 200
BACKSPACE = "backspace"


@dataclass
class Stroke:
    key: str
    down: float
    up: float | None = None


def key_name(character: str) -> str:
    return "space" if character.isspace() else character.lower()


def feature_names(keys: Sequence[str], releases: bool = True) -> tuple[str, ...]:
    """Numbered, because a phrase may have a letter twice."""
    pairs = [f"{at} {first}→{second}" for at, (first, second) in enumerate(pairwise(keys), 1)]
    if not releases:
        return tuple(f"interval {pair}" for pair in pairs)
    holds = (f"hold {at} {key}" for at, key in enumerate(keys, 1))
    return *holds, *(f"flight {pair}" for pair in pairs)


def timings(strokes: Sequence[Stroke], unit: float) -> list[float]:
    """Returns the times in seconds, and in the order of `feature_names`.

    Overlapping keys give a negative flight.
    """
    ups = [stroke.up for stroke in strokes if stroke.up is not None]
    if ups:
        spans = [up - stroke.down for stroke, up in zip(strokes, ups, strict=True)]
        spans += [stroke.down - up for stroke, up in zip(strokes[1:], ups, strict=False)]
    else:
        spans = [second.down - first.down for first, second in pairwise(strokes)]
    return [round(span * unit, 5) for span in spans]


def phrase_features(phrase: str) -> tuple[str, ...]:
    least, most = PHRASE_LENGTHS
    if not least <= len(phrase) <= most or not phrase.isprintable():
        raise RlguiError(f"A phrase needs {least} to {most} characters, on one line.")
    return feature_names([key_name(character) for character in phrase])
