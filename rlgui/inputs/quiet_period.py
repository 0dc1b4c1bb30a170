"""Tells when a file or folder that is being written has been left alone long enough."""

import time
from collections.abc import Hashable

SETTLE_SECONDS = 4.0


class QuietPeriod:
    """It goes by this machine's clock alone, because a share's file times may be skewed."""

    def __init__(self) -> None:
        self._state: Hashable = None
        self._since = time.monotonic()

    def note(self, state: Hashable) -> bool:
        """Says whether the state has changed."""
        changed, self._state = state != self._state, state
        if changed:
            self._since = time.monotonic()
        return changed

    def settled(self, patience: float = 1.0) -> bool:
        return time.monotonic() - self._since >= patience * SETTLE_SECONDS
