"""Gait, as a kind of sample."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from rlgui.errors import ArgumentError
from rlgui.inputs.columns import Layout
from rlgui.inputs.feature_table import FeatureTable
from rlgui.inputs.gait.features import RATE, WINDOW_SECONDS, Motion, gait_windows
from rlgui.inputs.gait.motion import is_recording, motions_of
from rlgui.inputs.gait.walks import gait_table
from rlgui.inputs.modality import Modality, RawFile
from rlgui.inputs.tables.text import Text
from rlgui.jobs import finish
from rlgui.protocol.file_options import Units
from rlgui.protocol.requests.claims import Readings
from rlgui.protocol.sources import Walk

_RECORDINGS = TypeAdapter(list[Readings])
_GAIT = re.compile(r"(acc|gyro)(?:_(vertical|major|minor))?_(.+)")
_SENSORS = {"acc": "movement", "gyro": "turning"}
_AXES = {None: "Overall", "vertical": "Vertical", "major": "Main level", "minor": "Cross level"}
_MEASURES = {
    "spread": "strength",
    "jerk": "jerkiness",
    "skew": "lopsidedness",
    "peakedness": "sharpness of peaks",
    "rise": "steepness of rises",
    "step_symmetry": "likeness of left and right steps",
    "treble": "fine shaking",
    "with_vertical": "timing with the bounce",
}


class Gait(Modality):
    name = "gait"

    def __init__(self) -> None:
        noise = np.random.default_rng(0).normal(size=(round(WINDOW_SECONDS * RATE), 3))
        self.features = tuple(next(gait_windows(Motion(RATE, noise, False))).features)

    def read(self, file: RawFile) -> FeatureTable | None:
        if file.roles or not is_walk(file.text):
            return None
        return finish(gait_table([Walk(file.text.file, "")], None, Units.AUTO))

    def extract(self, recordings: list[Any], features: Sequence[str]) -> list[dict[str, float]]:
        try:
            checked = _RECORDINGS.validate_python(recordings)
        except ValueError:
            raise ArgumentError("This session takes `motion`: rows of seconds, x, y, z.") from None
        samples = []
        for readings in map(np.array, checked):
            readings = readings[readings[:, 0].argsort(kind="stable")]
            for motion in motions_of(readings[:, 0], readings[:, 1:]):
                samples += [window.features for window in gait_windows(motion)]
        if not samples:
            raise ArgumentError(
                f"The readings hold no {WINDOW_SECONDS:g} s of movement without a gap."
            )
        return samples

    def label(self, feature: str) -> str:
        """Gives 'Vertical movement: jerkiness' for 'acc_vertical_jerk'."""
        if not (parts := _GAIT.fullmatch(feature)):
            return "Seconds a stride" if feature == "stride_seconds" else feature
        measure = re.sub(r"^p(\d+)$", r"\1th percentile", _MEASURES.get(parts[3], parts[3]))
        measure = re.sub(r"^harmonic(\d+)$", r"rhythm at \1 a stride", measure)
        return f"{_AXES[parts[2]]} {_SENSORS[parts[1]]}: {measure}"

    def describes(self, features: Sequence[str]) -> bool:
        return "stride_seconds" in features


def is_walk(text: Text) -> bool:
    """A table of features may have columns x, y and z too, but it names people."""
    if not is_recording(text):
        return False
    layout = Layout(text, {})
    return layout.person is None and layout.claim is None
