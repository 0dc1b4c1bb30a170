"""Shares a session's open prompts among operators, so that no two are given the same one."""

import time
from collections.abc import Callable, Collection

LEND_SECONDS = 120.0


class PromptQueue:
    """A prompt is lent to one holder, until they let go of it or have sat on it for too long."""

    def __init__(self, waiting: Callable[[], Collection[int]]) -> None:
        """`waiting` gives the open prompts, in the order in which to ask them."""
        self._waiting = waiting
        self._lent: dict[str, tuple[int, float]] = {}  # by holder, with the time it is due back

    def first_free(self, holder: str) -> int | None:
        taken = self._others(holder)
        return next((item for item in self._waiting() if item not in taken), None)

    def next_for(self, holder: str) -> int | None:
        """Returns the one that they have, if it still waits, or else the first that nobody has."""
        item = self.held_by(holder)
        return item if item in self._waiting() else self.first_free(holder)

    def hold(self, holder: str, item: int) -> str | None:
        """Lends it, unless another has it. Returns whoever loses it for being overdue."""
        self.give_back(holder)
        if item not in self._waiting() or item in self._others(holder):
            return None
        loser = next((who for who, (theirs, _) in self._lent.items() if theirs == item), None)
        self.give_back(loser or holder)
        self._lent[holder] = item, time.monotonic() + LEND_SECONDS
        return loser

    def give_back(self, holder: str) -> None:
        self._lent.pop(holder, None)

    def held_by(self, holder: str) -> int | None:
        """An overdue one stays theirs until someone else wants it."""
        return self._lent[holder][0] if holder in self._lent else None

    def _others(self, holder: str) -> set[int]:
        now = time.monotonic()
        return {item for who, (item, due) in self._lent.items() if who != holder and due > now}
