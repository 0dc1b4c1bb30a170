"""A verification session's unanswered prompts, in the order in which to ask them."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator


class OpenPrompts(Collection[int]):
    """Those about people with an open alert go first. Otherwise the oldest does."""

    def __init__(
        self, prompts: Iterable[tuple[int, int]], alerted: Callable[[], Collection[int]]
    ) -> None:
        """Each prompt is a sample's id and its person's, oldest first."""
        self.oldest_first: dict[int, int] = {}
        self._theirs: dict[int, dict[int, None]] = defaultdict(dict)
        self._alerted = alerted
        for sample, person in prompts:
            self.add(sample, person)

    def add(self, sample: int, person: int) -> None:
        self.oldest_first[sample], self._theirs[person][sample] = person, None

    def discard(self, sample: int) -> None:
        if (person := self.oldest_first.pop(sample, None)) is not None:
            del self._theirs[person][sample]

    def about(self, person: int) -> Collection[int]:
        return self._theirs.get(person, ())

    def __iter__(self) -> Iterator[int]:
        alerted = self._alerted()
        yield from heapq.merge(*map(self.about, alerted))
        yield from (sample for sample, who in self.oldest_first.items() if who not in alerted)

    def __contains__(self, sample: object) -> bool:
        return sample in self.oldest_first

    def __len__(self) -> int:
        return len(self.oldest_first)
