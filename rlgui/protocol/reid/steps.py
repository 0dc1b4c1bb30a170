"""An episode's actions, and the record of its steps."""

from enum import IntEnum
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rlgui.arrays import AsText


class Action(IntEnum):
    SAME = 0
    DIFFERENT = 1
    UNSURE = 2

    @property
    def label(self) -> str:
        return self.name.lower()


# The log stores these bytes, so a change here is a change of format.
STEP = np.dtype(
    [
        ("query_frame", "<u4"),
        ("gallery_frame", "<u4"),
        ("q", "<f4", len(Action)),
        ("action", "u1"),
        ("weight", "<f4"),  # of this pair in the history
        ("score", "<f4"),  # had the episode ended here
    ]
)

FRAME_FIELDS = "query_frame", "gallery_frame"

Steps: TypeAlias = Annotated[NDArray[np.void], AsText()]


def images_read(steps: Steps) -> int:
    """Distinct frames, both sides together."""
    return sum(len(set(steps[side].tolist())) for side in FRAME_FIELDS)
