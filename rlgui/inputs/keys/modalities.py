"""The two kinds of typing: one phrase, and any text. No message repeats the keys."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from rlgui.errors import ArgumentError
from rlgui.features.free_text import (
    ENROLMENT_HOP,
    KEYS,
    LEAST_KEYS,
    TEXT_FEATURES,
    text_features,
    windows,
)
from rlgui.features.keystrokes import Stroke, feature_names, timings
from rlgui.inputs.feature_table import FeatureTable
from rlgui.inputs.keys.key_names import ENTER
from rlgui.inputs.keys.logs import NoPhrase, is_key_log, key_table
from rlgui.inputs.keys.strokes import strokes_of
from rlgui.inputs.keys.text import text_table
from rlgui.inputs.modality import Modality, RawFile
from rlgui.jobs import finish
from rlgui.protocol.requests.claims import Keys

_MILLISECOND = 1e-3
_ENTRIES = TypeAdapter(list[Keys])
_KEYS = {"period": ".", "five": "5", "␣": "space", "Shift.r": "R"}
# As in the CMU set, and then as rlgui names them.
_CMU = re.compile(r"(H|DD|UD)\.(Shift\.\w|[^.]+)(?:\.(.+))?")
_OWN = re.compile(r"(hold|flight|interval) (?:(\d+) )?(.+?)(?:→(.+))?")
_TIMINGS = {
    **dict.fromkeys(("H", "hold"), "Holding {}"),
    **dict.fromkeys(("UD", "flight"), "Gap from {} to {}"),
    **dict.fromkeys(("DD", "interval"), "Press of {} to press of {}"),
}


class Phrase(Modality):
    name, in_entries = "typing", True

    def read(self, file: RawFile) -> FeatureTable | None:
        with suppress(NoPhrase):
            if is_key_log(file.text, file.roles):
                return key_table([file.text], roles=file.roles)
        return None

    def extract(self, recordings: list[Any], features: Sequence[str]) -> list[dict[str, float]]:
        return [_phrase_sample(strokes, features) for strokes in entries_of(recordings)]

    def label(self, feature: str) -> str:
        """Gives 'Holding “i” (key 3)' for 'hold 3 i'."""
        if cmu := _CMU.fullmatch(feature):
            return _timing(cmu[1], cmu[2], cmu[3]) or feature
        if own := _OWN.fullmatch(feature):
            label = _timing(own[1], own[3], own[4]) or feature
            return f"{label} (key {own[2]})" if own[2] else label
        return feature

    def describes(self, features: Sequence[str]) -> bool:
        return all(_CMU.fullmatch(name) or _OWN.fullmatch(name) for name in features)


class FreeText(Modality):
    name, features = "text", TEXT_FEATURES

    def read(self, file: RawFile) -> FeatureTable | None:
        if not is_key_log(file.text, file.roles):
            return None
        hop = ENROLMENT_HOP if file.enrols else KEYS
        table = finish(text_table([file.text], hop=hop, roles=file.roles))
        taken = f"{file.text.file}: taken as free text, in windows of {KEYS} keys, {hop} apart"
        table.warnings.insert(0, taken)
        return table

    def extract(self, recordings: list[Any], features: Sequence[str]) -> list[dict[str, float]]:
        strokes = _one_after_another(entries_of(recordings))
        if (released := sum(stroke.up is not None for stroke in strokes)) < LEAST_KEYS:
            raise ArgumentError(
                f"Free text needs {LEAST_KEYS} released keys, and this has {released}."
            )
        strokes = strokes[max(len(strokes) - KEYS, 0) % ENROLMENT_HOP :]
        parts = windows(len(strokes), min(KEYS, len(strokes)), ENROLMENT_HOP)
        return [text_features(strokes[part], _MILLISECOND) for part in parts]


def entries_of(recordings: list[Any]) -> list[list[Stroke]]:
    try:
        entries = _ENTRIES.validate_python(recordings)
    except ValueError:
        raise ArgumentError("This session takes `keys`, each with its key, down and up.") from None
    return [strokes_of((each.key, each.down, each.up) for each in keys) for keys in entries]


def _one_after_another(runs: list[list[Stroke]]) -> list[Stroke]:
    """Each entry may have a clock of its own, so a pause is put between them."""
    joined: list[Stroke] = []
    for run in filter(None, runs):
        shift = (joined[-1].down + 10 / _MILLISECOND if joined else 0) - run[0].down
        joined += [
            Stroke(s.key, s.down + shift, None if s.up is None else s.up + shift) for s in run
        ]
    return joined


def _phrase_sample(strokes: list[Stroke], features: Sequence[str]) -> dict[str, float]:
    # Enter sends the form, and is part of the phrase only if the session has it so.
    for typed in (strokes, [stroke for stroke in strokes if stroke.key != ENTER]):
        if set(names := feature_names([stroke.key for stroke in typed])) == set(features):
            if any(stroke.up is None or stroke.up < stroke.down for stroke in typed):
                raise ArgumentError("Every key of a phrase needs an `up` that follows its `down`.")
            return dict(zip(names, timings(typed, _MILLISECOND), strict=True))
    raise ArgumentError("These keys are not the session's phrase, typed straight through.")


def _timing(kind: str, *keys: str | None) -> str | None:
    named = [f"“{_KEYS.get(key, key)}”" for key in keys if key]
    return _TIMINGS[kind].format(*named) if _TIMINGS[kind].count("{}") == len(named) else None
