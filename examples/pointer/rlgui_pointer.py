"""Mouse strokes as a kind of sample. Its features are an illustration, and have not been measured.

Install it with `pip install ./examples/pointer`. A file has the columns `subject`, `stroke`,
`seconds`, `px` and `py`, and a stream has `claimed` too. A door starts its session with
`"raw": "pointer"`, and sends a stroke as `"raw": [[seconds, px, py], ...]`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlgui.inputs.feature_table import FeatureTable
from rlgui.inputs.modality import Modality, RawFile
from rlgui.protocol.controls import Controls, Lockout

_LABELS = {
    "pointer_speed": "Usual speed",
    "pointer_top_speed": "Top speed",
    "pointer_straightness": "Straightness",
    "pointer_turning": "Turning",
}
_POINT = "seconds", "px", "py"


class Pointer(Modality):
    name = "pointer"
    features = tuple(_LABELS)
    # One stroke says little, so an owner is given more tries than usual.
    controls = Controls(hold=Lockout(rejects=10, seconds=300))

    def read(self, file: RawFile) -> FeatureTable | None:
        return file.measure_each("stroke", _POINT, _measure)

    def extract(self, recordings: list[Any], features: Sequence[str]) -> list[dict[str, float]]:
        return [_measure(points) for points in recordings]

    def label(self, feature: str) -> str:
        return _LABELS[feature]


def _measure(points: Any) -> dict[str, float]:
    points = np.array(points, float)
    if points.ndim != 2 or points.shape[1] != len(_POINT) or len(points) < 4:
        raise ValueError("a stroke needs four points or more, each of seconds, px and py")
    seconds, steps = np.diff(points[:, 0]), np.diff(points[:, 1] + 1j * points[:, 2])
    if (seconds <= 0).any() or not steps.any():
        raise ValueError("a stroke's times must rise, and its pointer must move")
    speeds = np.abs(steps) / seconds
    return {
        "pointer_speed": float(np.median(speeds)),
        "pointer_top_speed": float(speeds.max()),
        "pointer_straightness": float(abs(steps.sum()) / np.abs(steps).sum()),
        "pointer_turning": float(np.abs(np.angle(steps[1:] * steps[:-1].conj())).mean()),
    }
