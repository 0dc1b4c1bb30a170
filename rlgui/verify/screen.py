"""Looks at a sample's raw numbers, for what no score should be trusted with."""

import hashlib
from collections import deque
from collections.abc import Iterable

import numpy as np

from rlgui.arrays import Floats, State
from rlgui.verify.ranges import Ranges

_REMEMBERED = 50_000


class Screen:
    """Knows the range of every feature, and a digest of each of the latest samples."""

    def __init__(self, width: int) -> None:
        self.ranges = Ranges.empty(width)
        self._order: deque[int] = deque()
        self._digests: set[int] = set()

    def enrol(self, people: Iterable[Floats]) -> None:
        for samples in people:
            self.ranges = self.ranges.including(samples)
            for values in samples:
                self.seen_before(values)

    def seen_before(self, values: Floats) -> bool:
        """From now on it has been."""
        # Adding zero makes −0 and 0 the same bytes.
        content = (values.astype("<f8") + 0.0).tobytes()
        digest = int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())
        if digest in self._digests:
            return True
        self._order.append(digest)
        self._digests.add(digest)
        if len(self._order) > _REMEMBERED:
            self._digests.remove(self._order.popleft())
        return False

    def state(self) -> State:
        return {"ranges": self.ranges.state(), "digests": np.array(self._order, np.uint64)}

    def restore(self, state: State) -> None:
        self.ranges = Ranges(**state["ranges"])
        self._order = deque(state["digests"].tolist())
        self._digests = set(self._order)
