"""A verification session's unanswered prompts, in the order in which to ask them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from rlgui.protocol.controls import Deadline


class OpenPrompts(Collection[int]):
    """Those about people with an open alert go first. Otherwise the oldest does."""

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
