"""Keeps a session's open prompts in order, and lends each to one operator at a time."""

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from rlgui.protocol.controls import Deadline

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


class OpenPrompts(Collection[int]):
    """It orders the open prompts.

    Those about people with an open alert go first. Otherwise the oldest does.
    """

    def __init__(
        self, alerted: Callable[[], Collection[int]], asked_at: Callable[[int], datetime]
    ) -> None:
        self.oldest_first: dict[int, int] = {}  # each sample's person
        self._theirs: dict[int, dict[int, None]] = defaultdict(dict)
        self._alerted, self._asked_at = alerted, lru_cache(1)(asked_at)
        self._reopened: dict[int, datetime] = {}  # by an undo, from which the deadline counts
        self.awaited: Counter[int] = Counter()  # by so many callers

    def load(self, prompts: Iterable[tuple[int, int]]) -> None:
        """Each prompt is a sample's id and its person's, oldest first."""
        self.oldest_first.clear()
        self._theirs.clear()
        for sample, person in prompts:
            self.add(sample, person)

    def add(self, sample: int, person: int) -> None:
        self.oldest_first[sample], self._theirs[person][sample] = person, None

    def discard(self, sample: int) -> None:
        if (person := self.oldest_first.pop(sample, None)) is not None:
            del self._theirs[person][sample]

    def about(self, person: int) -> Collection[int]:
        return self._theirs.get(person, ())

    def note_reopened(self, sample: int) -> None:
        self._reopened[sample] = datetime.now(UTC)

    def first_overdue(self, deadline: Deadline) -> int | None:
        since = datetime.now(UTC) - timedelta(seconds=deadline.seconds)
        self._reopened = {sample: at for sample, at in self._reopened.items() if at > since}
        oldest = next((each for each in self.oldest_first if each not in self._reopened), None)
        return oldest if oldest and self._asked_at(oldest) <= since else None

    def is_at_the_door(self, sample: int, deadline: Deadline) -> bool:
        """Otherwise the model's decision took effect when it was made."""
        if self.awaited[sample]:
            return True
        if not deadline.seconds or sample in self._reopened:
            return False
        waited = datetime.now(UTC) - self._asked_at(sample)
        return deadline.then == "reject" or waited < timedelta(seconds=deadline.seconds)

    def __iter__(self) -> Iterator[int]:
        alerted = self._alerted()
        yield from heapq.merge(*map(self.about, alerted))
        yield from (sample for sample, who in self.oldest_first.items() if who not in alerted)

    def __contains__(self, sample: object) -> bool:
        return sample in self.oldest_first

    def __len__(self) -> int:
        return len(self.oldest_first)
