"""Notices when one and the same source keeps failing as a person.

That is an impostor who persists, or the person after a change of habit. Only an answer can tell.
"""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats

REJECTS = 16
_LOOK_EVERY = 4
# As multiples of one person's usual squared distance from their centre.
_ONE_SOURCE, _BELONGS = 1.25, 2.5
# This many claims in a row that are unlike the source end the alarm.
_QUIET_CLAIMS = 40


@dataclass
class ImpostorAlarm:
    """On one person's claims."""

    rejects: Floats  # a ring of the latest rejected points
    source: Floats  # their centre
    count: int = 0
    alarm: int = 0  # the claims that it will last for, unless the source comes again

    @classmethod
    def new(cls, width: int) -> "ImpostorAlarm":
        return cls(np.zeros((REJECTS, width), np.float32), np.zeros(width, np.float32))

    def from_source(self, point: Floats, own_centre: Floats, spread: float) -> bool:
        if not self.alarm:
            return False
        to_source, to_own = point - self.source, point - own_centre
        return float(to_source @ to_source) < min(float(to_own @ to_own), _BELONGS * spread)

    @property
    def wants_answer(self) -> bool:
        return self.count % REJECTS == 0

    def observe(self, point: Floats, rejected: bool, from_source: bool, spread: float) -> None:
        self.alarm = _QUIET_CLAIMS if from_source and rejected else max(self.alarm - 1, 0)
        if not rejected:
            return
        self.rejects[self.count % REJECTS] = point
        self.count += 1
        if self.count >= REJECTS and self.count % _LOOK_EVERY == 0:
            centre = np.sort(self.rejects, 0)[REJECTS // 2]
            scatter = np.sort(((self.rejects - centre) ** 2).sum(1))[REJECTS // 2]
            if scatter < _ONE_SOURCE * spread:
                self.source, self.alarm = centre, _QUIET_CLAIMS

    def clear(self) -> None:
        self.count = self.alarm = 0
