"""A password as a login sends it: every key is "•", and its text never arrives."""

from collections.abc import Sequence
from typing import Any

from rlgui.errors import ArgumentError
from rlgui.features.passwords import (
    HIDDEN_KEY,
    LEAST_PASSWORD_KEYS,
    PASSWORD,
    PASSWORD_FEATURES,
    password_timings,
)
from rlgui.inputs.feature_table import FeatureTable
from rlgui.inputs.keys.key_names import ENTER
from rlgui.inputs.keys.modalities import entries_of
from rlgui.inputs.modality import Modality, RawFile

_CAUSES = {
    "paste": "it was pasted, or filled in by a password manager",
    "unidentified": "it came from a phone's keyboard or an input method, which give no timings",
    **dict.fromkeys(("backspace", "delete"), "it was corrected while it was typed"),
}


class Unusable(ArgumentError):
    """Nobody is at fault, but these keys have no rhythm that could be checked."""


class Password(Modality):
    name, features, in_entries = PASSWORD, PASSWORD_FEATURES, True

    def read(self, file: RawFile) -> FeatureTable | None:
        return None

    def extract(self, recordings: list[Any], features: Sequence[str]) -> list[dict[str, float]]:
        samples = []
        for entry in entries_of(recordings):
            strokes = [each for each in entry if each.key != ENTER]
            if causes := [_CAUSES[each.key] for each in strokes if each.key in _CAUSES]:
                raise Unusable(causes[0])
            if any(each.key != HIDDEN_KEY for each in strokes):
                raise ArgumentError(f'Send every key of a password as "{HIDDEN_KEY}".')
            if not strokes:
                raise Unusable(_CAUSES["paste"])
            if len(strokes) < LEAST_PASSWORD_KEYS:
                raise Unusable(f"it has fewer than {LEAST_PASSWORD_KEYS} keys")
            if any(each.up is None or each.up < each.down for each in strokes):
                raise Unusable("the release of a key is missing")
            samples.append(dict(zip(PASSWORD_FEATURES, password_timings(strokes), strict=True)))
        return samples

    def label(self, feature: str) -> str:
        _, kind, at = feature.split()
        return f"Holding key {at}, ms" if kind == "hold" else f"Key {at} to {int(at) + 1}, ms"

    def describes(self, features: Sequence[str]) -> bool:
        return tuple(features) == PASSWORD_FEATURES
