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

    def take(self, holder: str) -> int | None:
        """The one that they have, if it still waits, or else the first that nobody has."""
        item = self.held_by(holder)
        item = item if item in self._waiting() else self.first_free(holder)
        self.hold(holder, item)
        return item

    def hold(self, holder: str, item: int | None) -> None:
        """In place of the one that they had. One that another has, or None, leaves them none."""
        self._lent.pop(holder, None)
        if item is not None and item in self._waiting() and item not in self._others(holder):
            self._lent = {who: loan for who, loan in self._lent.items() if loan[0] != item}
            self._lent[holder] = item, time.monotonic() + LEND_SECONDS

    def held_by(self, holder: str) -> int | None:
        """An overdue one stays theirs until someone else wants it."""
        return self._lent[holder][0] if holder in self._lent else None

    def _others(self, holder: str) -> set[int]:
        now = time.monotonic()
        return {item for who, (item, due) in self._lent.items() if who != holder and due > now}
