"""The default lockout without a log, so that every contender can have the same one."""

import math
from dataclasses import dataclass, field

from rlgui.benchmark.verify.logins.firm import DAY
from rlgui.protocol.controls import DEFAULT_LOCKOUT, FAILURE_SECONDS, MOST_FAILURES


@dataclass
class PeerLockout:
    """That of one name. Each hold within a day of the last is twice as long."""

    refusals: list[float] = field(default_factory=list)  # the times of those in a row
    counted: int = 0  # of them, which have led to a hold already
    ends: float = -math.inf
    seconds: float = DEFAULT_LOCKOUT.seconds

    def holds(self, time: float) -> bool:
        return time < self.ends

    def failures(self, time: float) -> int:
        """The latest refusals in a row, as an episode is told them."""
        return min(sum(each > time - FAILURE_SECONDS for each in self.refusals), MOST_FAILURES)

    def note_refusal(self, time: float) -> None:
        self.refusals.append(time)
        if (
            sum(each > time - DAY for each in self.refusals[self.counted :])
            >= DEFAULT_LOCKOUT.rejects
        ):
            self.seconds = 2 * self.seconds if time < self.ends + DAY else DEFAULT_LOCKOUT.seconds
            self.ends, self.counted = time + self.seconds, len(self.refusals)

    def note_entry(self, time: float) -> None:
        """By an accept, or by a Yes, which also ends a hold."""
        self.refusals, self.counted, self.ends = [], 0, min(self.ends, time)
