"""Tells of a stream's bad rows, flagged samples and unknown names, without telling too often."""

from collections import Counter
from collections.abc import Callable

from rlgui.engine.verify.session import ScoredSample
from rlgui.names import counted
from rlgui.protocol.records import Decision
from rlgui.protocol.verify.flags import Flag

_BAD_ROWS_SHOWN = 10


class Problems:
    def __init__(self, warn: Callable[[str], object]) -> None:
        self._warn, self._bad_rows = warn, 0
        self._strangers: Counter[str] = Counter()
        self._flags: Counter[Flag] = Counter()

    def note(self, scored: ScoredSample) -> None:
        sample, cause = scored.arrival, None
        if scored.flag:
            self._flags[scored.flag] += 1
        elif scored.decision == Decision.NOT_ENROLLED:
            self._strangers[sample.claimed] += 1
            whom = f"'{sample.claimed}' is not" if sample.claimed else "nobody is"
            cause = f"{whom} enrolled" if self._strangers.total() == 1 else None
        elif scored.decision == Decision.INVALID:
            self._bad_rows += 1
            cause = sample.problem if self._bad_rows <= _BAD_ROWS_SHOWN else None
        if cause:
            self._warn(f"{sample.file}, row {sample.row}: {cause}; not scored")

    def sum_up(self) -> None:
        """Of those since the last time."""
        if (more := self._bad_rows - _BAD_ROWS_SHOWN) > 0:
            self._warn(f"{more:,} more bad rows; the 'note' column gives each cause")
        for flag, count in self._flags.items():
            self._warn(f"{counted(count, 'sample')} flagged, and not learned: {flag.note}")
        if self._strangers:
            names = ", ".join(f"'{name}' ({n})" for name, n in self._strangers.most_common(6))
            self._warn(f"claims for people who are not enrolled were not scored: {names}")
        self._bad_rows, self._strangers, self._flags = 0, Counter(), Counter()
