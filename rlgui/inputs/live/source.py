"""What every source of live pictures has in common."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rlgui.arrays import Pixels
from rlgui.inputs.video.detecting import slot_of


class Break(NamedTuple):
    number: int
    cause: str  # in words that quote no address


class Look(NamedTuple):
    """It is a frame that is to be searched."""

    at: float  # in seconds since 1970
    picture: Callable[[], Pixels]
    after: Break  # the latest. Each look has it, since any look may be dropped


class LiveSource(ABC):
    can_wait = False  # for a slow reader, and lose nothing
    patience = 3.0  # seconds without a look, after which those in view are taken to have gone
    silence = "it sends nothing"  # the cause of a gap that had no break
    stall_seconds = 3.0  # without a look, after which the camera is down
    clock = "this machine's clock"  # from which the looks' times come

    def __init__(self, looks: float) -> None:
        self.stopping = threading.Event()
        self.problem: str | None = None
        self.skipped = 0  # looks, so as to catch up
        self._looks, self._slot, self._break = looks, 0, Break(0, "it was not being watched")

    @abstractmethod
    def looks(self) -> Iterator[Look]:
        """Yields them until it is stopped, and tries again after any failure."""

    def _would_be_due(self, at: float) -> bool:
        return slot_of(at, self._looks) != self._slot

    def _is_due(self, at: float) -> bool:
        before, self._slot = self._slot, slot_of(at, self._looks)
        return self._slot != before

    def note_searched(self, at: float) -> None:
        """Hears that the look of that time is being searched, so that no later watch needs it."""
        return

    def _note_break(self, cause: str) -> None:
        self._break = Break(self._break.number + 1, cause)
