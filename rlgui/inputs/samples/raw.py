"""Makes samples of the raw keys and readings that a program sends. No message repeats the keys."""

from collections.abc import Mapping, Sequence

import numpy as np

from rlgui.errors import ArgumentError
from rlgui.inputs.gait.features import RATE, WINDOW_SECONDS, Motion, gait_windows
from rlgui.inputs.gait.motion import motions_of
from rlgui.inputs.keys.strokes import ENTER, strokes_of
from rlgui.names import listed
from rlgui.protocol.free_text import (
    ENROLMENT_HOP,
    KEYS,
    LEAST_KEYS,
    TEXT_FEATURES,
    is_free_text,
    text_features,
    windows,
)
from rlgui.protocol.keystrokes import Stroke, feature_names, phrase_features, timings
from rlgui.protocol.requests.claims import KeyPress

_MILLISECOND = 1e-3
_Rows = list[list[float]]


def features_for(phrase: str | None, raw: str | None) -> tuple[str, ...]:
    if phrase is not None:
        return phrase_features(phrase)
    if raw == "text":
        return TEXT_FEATURES
    noise = np.random.default_rng(0).normal(size=(round(WINDOW_SECONDS * RATE), 3))
    return tuple(next(gait_windows(Motion(RATE, noise, False))).features)


def typed_rows(entries: Sequence[Sequence[KeyPress]], features: Sequence[str]) -> _Rows:
    """A row for each entry of a phrase. Free text is cut into windows, the latest last."""
    runs = [strokes_of((each.key, each.down, each.up) for each in keys) for keys in entries]
    if not is_free_text(features):
        return [_phrase_row(strokes, features) for strokes in runs]
    strokes = _one_after_another(runs)
    if (released := sum(stroke.up is not None for stroke in strokes)) < LEAST_KEYS:
        raise ArgumentError(f"Free text needs {LEAST_KEYS} released keys, and this has {released}.")
    strokes = strokes[max(len(strokes) - KEYS, 0) % ENROLMENT_HOP :]
    parts = windows(len(strokes), min(KEYS, len(strokes)), ENROLMENT_HOP)
    return [_in_order(text_features(strokes[part], _MILLISECOND), features) for part in parts]


def walked_rows(recordings: Sequence[_Rows], features: Sequence[str]) -> _Rows:
    rows = []
    for readings in map(np.array, recordings):
        readings = readings[readings[:, 0].argsort(kind="stable")]
        for motion in motions_of(readings[:, 0], readings[:, 1:]):
            rows += [_in_order(window.features, features) for window in gait_windows(motion)]
    if not rows:
        raise ArgumentError(f"The readings hold no {WINDOW_SECONDS:g} s of movement without a gap.")
    return rows


def _one_after_another(runs: list[list[Stroke]]) -> list[Stroke]:
    """Each entry may have a clock of its own, so a pause is put between them."""
    joined: list[Stroke] = []
    for run in filter(None, runs):
        shift = (joined[-1].down + 10 / _MILLISECOND if joined else 0) - run[0].down
        joined += [
            Stroke(s.key, s.down + shift, None if s.up is None else s.up + shift) for s in run
        ]
    return joined


def _phrase_row(strokes: list[Stroke], features: Sequence[str]) -> list[float]:
    # Enter sends the form, and is part of the phrase only if the session has it so.
    for typed in (strokes, [stroke for stroke in strokes if stroke.key != ENTER]):
        if set(names := feature_names([stroke.key for stroke in typed])) == set(features):
            if any(stroke.up is None or stroke.up < stroke.down for stroke in typed):
                raise ArgumentError("Every key of a phrase needs an `up` that follows its `down`.")
            return _in_order(dict(zip(names, timings(typed, _MILLISECOND), strict=True)), features)
    raise ArgumentError("These keys are not the session's phrase, typed straight through.")


def _in_order(made: Mapping[str, float], features: Sequence[str]) -> list[float]:
    if lacking := [name for name in features if name not in made]:
        raise ArgumentError(
            f"This session needs features that these do not give: {listed(lacking)}."
        )
    return [made[name] for name in features]
